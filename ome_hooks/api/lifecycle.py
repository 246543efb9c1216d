"""Changing cards: draft, active, archived.

Each operation returns the card as `Card.dump()` gives it, with its `path`, its `digest` and `advice`. Repeating one
is harmless, and finishes the job if the first was killed.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from ome_hooks.api import drafting, finding
from ome_hooks.api.libraries import prepare
from ome_hooks.curation.lint import Advice, advise, on_merge
from ome_hooks.errors import OmeError
from ome_hooks.library.card import Applicability, Card
from ome_hooks.library.cardfile import find_card
from ome_hooks.library.cardstore import CardFile, card_path
from ome_hooks.library.cardtext import completed, merged, render, revised
from ome_hooks.library.editing import with_fields
from ome_hooks.library.history import Version
from ome_hooks.library.secrets import refuse_secrets
from ome_hooks.library.store import Store
from ome_hooks.workspace import Workspace


@contextmanager
def opened(workspace: Workspace, card_id: str, scope: str, expected: str | None = None) -> Iterator[CardFile]:
    with ExitStack() as stack:
        with finding.scope_hint(workspace, scope, lambda libraries: find_card(libraries, card_id)):
            file = stack.enter_context(drafting.opened(workspace, workspace.libraries_in(scope), card_id, expected))
        yield file


def create(
    workspace: Workspace,
    fields: Mapping[str, Any],
    scope: str = "global",
    activate: bool = False,
    advised: bool = True,
    text: str = "",
) -> dict[str, Any]:
    """Make a draft from card-shaped fields, nested or flat. `created` is false if this very card was there already.

    `text` is the file that the fields were read from; its comments and extra sections are kept.
    """
    card = drafting.checked(workspace, fields, "The card")
    card.status = "active" if activate else "draft"
    library = workspace.libraries_in(scope)[0]
    with Store(workspace.data_dir, library) as store:
        lesson = drafting.lesson_hash(card)
        names = [card.id] if fields.get("id") else [card.id, f"{card.id}-{lesson}"]
        for name in names:
            card.id = name
            taken = drafting.holder(workspace, library, card.id)
            if not taken or drafting.lesson_hash(taken) == lesson:
                break
        else:
            raise OmeError(f"There is a card {card.id} already. Edit it, or choose another id.", "conflict")
        if taken:
            with drafting.opened(workspace, [library], card.id) as file:
                if activate:
                    _shift(file, "active")
        else:
            file = drafting.add(store, card, completed(text, card) if text else render(card))
    advice = drafting.advice_on(workspace, file.card, library, fields) if advised else []
    return {"ok": True} | file.describe() | {"created": not taken, "advice": advice}


def edit(
    workspace: Workspace, card_id: str, changes: Mapping[str, Any], scope: str = "global", expected: str | None = None
) -> dict[str, Any]:
    """Replace some fields, nested or flat; an empty list empties one.

    `expected` is the `digest` of the card as the caller saw it. If it has changed since, nothing is saved: the error
    has the code `conflict`, and its details hold the `text` and `digest` now on disk.
    """
    named = drafting.changes_in(changes, "The change", fixed=("id", *drafting.NOT_GIVEN))
    with opened(workspace, card_id, scope, expected) as file:
        if "applicability" in named:
            named["applicability"] = _rescoped(workspace, file.card.applicability, named["applicability"])
        change(file, named)
    return _report(workspace, file)


def edit_text(
    workspace: Workspace, card_id: str, text: str, scope: str = "global", expected: str | None = None
) -> dict[str, Any]:
    """Replace a card's whole file, as an editor does. `expected` is as for `edit`."""
    text = drafting.version_of(text, "The edited card").text
    with opened(workspace, card_id, scope, expected) as file:
        card = drafting.parsed(text, "The edited card")
        if (card.id, card.status) != (file.card.id, file.card.status):
            raise OmeError(
                "An edit cannot change the id or the status. Use promote, archive or restore for the status."
            )
        _save_screened(file, text)
    return _report(workspace, file)


def promote(workspace: Workspace, card_id: str, scope: str = "global", advised: bool = True) -> dict[str, Any]:
    with opened(workspace, card_id, scope) as file:
        library = file.store.library
        if file.status == "archived":
            raise OmeError(f"{card_id} is archived. Run `ome experience restore {card_id}{library.flags}`.")
        _shift(file, "active")
    return _report(workspace, file, advised)


def archive(workspace: Workspace, card_id: str, scope: str = "global", reason: str | None = None) -> dict[str, Any]:
    refuse_secrets({"reason": reason})
    with opened(workspace, card_id, scope) as file:
        _shift(file, "archived", reason)
    return _report(workspace, file, advised=False)


def restore(workspace: Workspace, card_id: str, scope: str = "global") -> dict[str, Any]:
    """Undo `archive`. A card that was archived as a draft has never been approved, so it is a draft again."""
    with opened(workspace, card_id, scope) as file:
        was_draft = "draft" in (file.status, file.card.status, Version(file.text).fields.get("archived_from"))
        _shift(file, "draft" if was_draft else "active")
    return _report(workspace, file)


def move(workspace: Workspace, card_id: str, to: str, scope: str = "global") -> dict[str, Any]:
    """Move a card from the library of `scope` to that of `to`, with its status, its text and its history."""
    destination = workspace.libraries_in(to)[0]
    with opened(workspace, card_id, scope) as source:
        if source.store.library.root == destination.root:
            raise OmeError(f"{card_id} is in that library already.")
        drafting.screen_text(source.text)
        store = Store(workspace.data_dir, destination)
        path = card_path(destination, source.folder, card_id)
        if not drafting.holder(workspace, destination, card_id):
            prepare(destination)
            store.take_history(path, source.store, source.path)
            store.write(path, source.text, after=source.card.revision)
        elif not os.path.lexists(path) or _unnumbered(store.read(path)) != _unnumbered(source.text):
            raise OmeError(f"{destination.root} has another card {card_id}. Give one of them a new id.", "conflict")
        source.store.remove(source.path)
        file = CardFile(store, path)
    return _report(workspace, file)


def merge(workspace: Workspace, card_id: str, target_id: str, scope: str = "global") -> dict[str, Any]:
    """Add one card's lesson and terms to another, and archive the first. Returns the target."""
    if card_id == target_id:
        raise OmeError("A card cannot be merged into itself.")
    with opened(workspace, card_id, scope) as source, opened(workspace, target_id, scope) as target:
        absorb(target, source.card)
        _shift(source, "archived", f"Merged into {target_id}")
    return _report(workspace, target, also=on_merge(source.card, target.card))


def absorb(target: CardFile, card: Card) -> None:
    refuse_archived(target.card.id, target.status)
    change(target, merged(target.card, card))


def change(file: CardFile, named: Mapping[str, Any]) -> None:
    _save_screened(file, revised(file.text, named))


def refuse_archived(target_id: str, status: str) -> None:
    if status == "archived":
        raise OmeError(f"{target_id} is archived, so nothing merged into it would be recalled. Restore it first.")


def _shift(file: CardFile, status: str, reason: str | None = None) -> None:
    changes: dict[str, object] = {"status": status}
    if status == "archived":
        changes |= {"archived_reason": reason, "archivedReason": None} if reason else {}
        changes |= {"archived_from": "draft"} if file.status == "draft" else {}
    else:
        changes |= dict.fromkeys(["archived_reason", "archivedReason", "archived_from"])
        drafting.screen_text(file.text)
    settled = file.card.status == status and reason in (None, file.card.archived_reason)
    file.save(file.text if settled else with_fields(file.text, dict(changes.items())), status)


def _rescoped(workspace: Workspace, old: Applicability, given: object) -> Applicability:
    """A card that stays scoped keeps the parts of its scope that are not given."""
    new = Applicability.parse(given, "The change: scope")
    if old.level != "global" and (new.level != "global" or "level" not in new.model_fields_set):
        new = old.model_copy(update=new.model_dump(by_alias=False, exclude_unset=True))
    drafting.bind_scope(workspace, new, "The change")
    return new


def _save_screened(file: CardFile, text: str) -> None:
    drafting.screen_text(text)
    file.save(text)


def _unnumbered(text: str) -> str:
    return with_fields(text, {"revision": None, "digest": None})


def _report(workspace: Workspace, file: CardFile, advised: bool = True, also: Iterable[Advice] = ()) -> dict[str, Any]:
    advice = [*also, *advise(workspace, file.card, file.store.library)] if advised else []
    return {"ok": True} | file.describe() | {"advice": advice}
