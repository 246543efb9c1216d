"""From what a person or an agent gives to a valid card, and from there to a new file."""

import os
from collections.abc import Mapping
from typing import Any

import orjson

from ome_hooks.api.libraries import lay_out
from ome_hooks.curation import gate
from ome_hooks.curation.lint import advice, advise
from ome_hooks.curation.secrets import redact, refuse_secrets
from ome_hooks.errors import OmeError
from ome_hooks.library.card import Card, by_name, slug, unknown_keys
from ome_hooks.library.cardfile import find_card, parse_card
from ome_hooks.library.cardstore import CardFile, card_path
from ome_hooks.library.cardtext import render
from ome_hooks.library.folders import STATUSES, Library, cards_folder
from ome_hooks.library.history import fingerprint
from ome_hooks.library.store import Store, inside
from ome_hooks.text import one_line
from ome_hooks.workspace import Workspace

#: What the lifecycle decides, whatever the input says.
NOT_GIVEN = ("status", "revision", "body", "archived_reason")
_PROVENANCE = {"id", "sources", "origin", "source_refs", *NOT_GIVEN}
_ALSO_EXPECTED = {"schema", "digest", "conflicts", "mergeInto", "runId", "path", "staleAfter", "createdAt", "updatedAt"}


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


def checked(workspace: Workspace, fields: object, subject: str) -> Card:
    """A draft from card-shaped input. Without an `id`, it is named after its title."""
    if not isinstance(fields, Mapping):
        raise OmeError(f"{subject} must be an object with a title, a summary and a rule.")
    screen(fields, subject)
    given = {name: value for name, value in by_name(fields).items() if name not in NOT_GIVEN}
    if not str(given.get("title", given.get("id", ""))).strip():
        raise OmeError(f"{subject}: title: Field required")
    card = Card.parse({"id": slug(str(given.get("title")))} | given, subject)
    card.origin.project_key = card.origin.project_key or workspace.project.key
    bind_scope(workspace, card, subject)
    return card


def bind_scope(workspace: Workspace, card: Card, subject: str) -> None:
    """A scoped card without a key would never be recalled, so it gets this project's."""
    scope = card.applicability
    if scope.level != "global" and not scope.project_key:
        if not workspace.project.key:
            raise OmeError(f"{subject}: scope.project_key is needed, since {workspace.cwd} is in no project.")
        scope.project_key = workspace.project.key


def lesson_hash(card: Card) -> str:
    return fingerprint(card.model_dump_json(include=set(Card.model_fields) - _PROVENANCE))[:8]


def store_for(workspace: Workspace, library: Library) -> Store:
    return Store(workspace.data_dir, library, redact)


def prepare(library: Library) -> None:
    """Lay out a library that is about to get its first file."""
    if not os.path.isdir(library.path("experiences")):
        inside(library, library.path("experiences"))
        lay_out(library)


def holder(workspace: Workspace, library: Library, card_id: str) -> Card | None:
    """The card that has this id already. Only the indexes know of one in a renamed file."""
    named = any(os.path.lexists(card_path(library, status, card_id)) for status in STATUSES)
    indexes = (workspace.index(library, cards_folder(status)) for status in STATUSES)
    return find_card([library], card_id)[2] if named or any(found and found.has(card_id) for found in indexes) else None


def add(store: Store, card: Card, text: str | None = None) -> CardFile:
    """Write a card whose id is free."""
    text = text or render(card)
    parse_card(text)
    path = card_path(store.library, card.status, card.id)
    prepare(store.library)
    store.write(path, text)
    return CardFile(store, path)


def advice_on(workspace: Workspace, card: Card, library: Library, given: Mapping[str, Any]) -> list[dict[str, str]]:
    """The gate's and lint's advice, after a word on any key of `given` that was not understood."""
    unread = [key for key in unknown_keys(given) if key not in _ALSO_EXPECTED]
    notes = [
        advice("unknown-field", key, f"{one_line(key, 70)} is no field of a card, and is ignored.") for key in unread
    ]
    return [*notes, *gate.judge(workspace, card), *advise(workspace, card, library)]
