"""From what a person or an agent gives to a valid card, and from there to a new file."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import orjson

from ome_hooks.api.finding import refuse_twins
from ome_hooks.api.libraries import prepare
from ome_hooks.curation import gate
from ome_hooks.curation.lint import advise
from ome_hooks.curation.slips import on_keys
from ome_hooks.errors import OmeError
from ome_hooks.library import cardstore
from ome_hooks.library.card import Applicability, Card, by_name, slug, unknown_keys
from ome_hooks.library.cardfile import find_card, parse_card
from ome_hooks.library.cardstore import CardFile, card_path
from ome_hooks.library.folders import STATUSES, Library, cards_folder
from ome_hooks.library.frontmatter import LARGEST_FILE
from ome_hooks.library.history import Version, fingerprint
from ome_hooks.library.secrets import refuse_secrets
from ome_hooks.library.store import Store
from ome_hooks.workspace import Workspace

#: What the lifecycle decides, whatever the input says.
NOT_GIVEN = ("status", "revision", "body", "archived_reason")
# oh-my-experience rejects a card or a run whose origin has any other value. The first stands in for those.
_ORIGINS = {
    "adapter": ("unknown", "codex-sessions", "spool", "manual", "ome-starter"),
    "agent": ("unknown", "codex", "claude", "cursor", "gemini", "opencode"),
    "created_by": ("manual", "retrospective", "starter", "import"),
}
_PROVENANCE = {"id", "sources", "origin", "source_refs", *NOT_GIVEN}


def screen(fields: Mapping[str, Any], subject: str) -> None:
    """Refuse what may never be stored, whoever gives it."""
    try:
        orjson.dumps(fields, default=str)
        refuse_secrets(fields)
        gate.refuse_echo(fields)
    except orjson.JSONEncodeError:
        raise OmeError(f"{subject}: it holds text that is not valid Unicode, or nests too deeply.") from None
    except OmeError as error:
        raise OmeError(f"{subject}: {error}", error.code, error.details) from None


def screen_text(text: str) -> None:
    """`screen` for a card's whole file, comments and extra sections too."""
    screen(Version(text).fields | {"rule": parsed(text, "The card").rule, "text": text}, "The card")


def version_of(text: str, subject: str) -> Version:
    check_size(text, subject)
    try:
        return Version(text.replace("\r\n", "\n"))
    except OmeError as error:
        raise OmeError(f"{subject} is not valid: {error}") from None


def parsed(text: str, subject: str) -> Card:
    try:
        return parse_card(text)
    except OmeError as error:
        raise OmeError(f"{subject} is not valid: {error}") from None


def check_size(text: str | bytes, subject: str) -> None:
    if len(text.encode(errors="replace") if isinstance(text, str) else text) > LARGEST_FILE:
        raise OmeError(f"{subject} is larger than {LARGEST_FILE // 1024} KB. Shorten it.", "too_large")


def changes_in(changes: Mapping[str, Any], subject: str, fixed: tuple[str, ...]) -> dict[str, Any]:
    """The fields to replace, under their Python names. A misspelled one is refused, since it would change nothing."""
    screen(changes, subject)
    named = by_name(changes)
    if refused := unknown_keys(changes) + [name for name in fixed if name in named]:
        raise OmeError(f"{subject}: {', '.join(refused)}: this is no field that can be changed")
    return named


def checked(workspace: Workspace, fields: object, subject: str) -> Card:
    """A draft from card-shaped input. Without an `id`, it is named after its title."""
    if not isinstance(fields, Mapping):
        raise OmeError(f"{subject} must be an object with a title, a summary and a rule.")
    check_size(json.dumps(fields, default=str, ensure_ascii=False), subject)
    screen(fields, subject)
    given = {name: value for name, value in by_name(fields).items() if name not in NOT_GIVEN}
    if not str(given.get("title", given.get("id", ""))).strip():
        raise OmeError(f"{subject}: title: Field required")
    card = Card.parse({"id": slug(str(given.get("title")))} | given, subject)
    card.origin.project_key = card.origin.project_key or workspace.project.key
    for name, known in _ORIGINS.items():
        if getattr(card.origin, name) not in known:
            setattr(card.origin, name, known[0])
    bind_scope(workspace, card.applicability, subject)
    return card


def bind_scope(workspace: Workspace, scope: Applicability, subject: str) -> None:
    """Fill in what a scope implies. Without a key it would never apply, so it gets this project's."""
    if "level" not in scope.model_fields_set and (scope.project_key or scope.module_path):
        scope.level = "project"
    if scope.level != "global" and not scope.project_key:
        if not workspace.project.key:
            raise OmeError(f"{subject}: scope.project_key is needed, since {workspace.cwd} is in no project.")
        scope.project_key = workspace.project.key


def lesson_hash(card: Card) -> str:
    return fingerprint(card.model_dump_json(include=set(Card.model_fields) - _PROVENANCE))[:8]


@contextmanager
def opened(
    workspace: Workspace, libraries: list[Library], card_id: str, expected: str | None = None
) -> Iterator[CardFile]:
    with cardstore.opened(workspace.data_dir, libraries, card_id, expected) as file:
        library, now = file.store.library, workspace.afresh()
        refuse_twins(now, card_id, file.path, lambda: [now.index(library, cards_folder(place)) for place in STATUSES])
        yield file


def holder(workspace: Workspace, library: Library, card_id: str) -> Card | None:
    """The card that has this id already. Only the indexes know of one in a renamed file."""
    named = any(os.path.lexists(card_path(library, status, card_id)) for status in STATUSES)

    def indexed() -> bool:
        indexes = (workspace.index(library, cards_folder(status)) for status in STATUSES)
        return any(index and index.has(card_id) for index in indexes)

    return find_card([library], card_id)[2] if named or workspace.healed(indexed) else None


def add(store: Store, card: Card, text: str) -> CardFile:
    """Write a card whose id is free."""
    screen_text(text)
    path = card_path(store.library, card.status, card.id)
    prepare(store.library)
    store.write(path, text)
    return CardFile(store, path)


def advice_on(workspace: Workspace, card: Card, library: Library, given: Mapping[str, Any]) -> list[dict[str, str]]:
    """The gate's and lint's advice, after a word on any key of `given` that was not understood."""
    return [*on_keys(given), *gate.judge(workspace, card), *advise(workspace, card, library)]
