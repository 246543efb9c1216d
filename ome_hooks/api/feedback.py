"""A person's or an agent's verdict on a card."""

import os
import sqlite3
from contextlib import suppress
from typing import Any

from ome_hooks.errors import OmeError
from ome_hooks.library.card import Card
from ome_hooks.library.cardfile import find_card
from ome_hooks.library.folders import Library
from ome_hooks.library.secrets import refuse_secrets
from ome_hooks.text import one_line
from ome_hooks.usage import folding, journal, tally
from ome_hooks.usage.conversation import Conversation
from ome_hooks.workspace import Workspace

RATINGS = tuple(tally.RATINGS)
LONGEST_NOTE = 1000
#: Where each host tells the commands that its agent runs which conversation they belong to.
_SESSION_VARIABLES = ("CODEX_THREAD_ID", "CLAUDE_CODE_SESSION_ID", "HERMES_SESSION_ID")


def give(
    workspace: Workspace,
    card_id: str,
    rating: str,
    scope: str | None = None,
    note: str | None = None,
    session: str | None = None,
) -> dict[str, Any]:
    """Record a rating. It belongs to the host's conversation if the card was shown there, and otherwise to none."""
    if rating not in RATINGS:
        raise OmeError(f"A rating is one of {', '.join(RATINGS)}, not {rating!r}.")
    if note and len(note) > LONGEST_NOTE:
        raise OmeError(f"A note holds at most {LONGEST_NOTE} characters.", "too_large")
    refuse_secrets({"note": note})
    library, card = located(workspace, card_id, scope)
    rated = journalled(workspace, library, card)
    entry: dict[str, Any] = {"kind": "feedback", "host": "unknown", "project": workspace.project.key, "rating": rating}
    for name in [session] if session else map(os.environ.get, _SESSION_VARIABLES):
        conversation = Conversation(workspace.data_dir, name)
        if shown := conversation.cards().get(rated["key"]):
            entry |= {"session": conversation.name, "host": shown["host"], "project": shown["project"]}
            rated["terms"] = shown["terms"]
    if note:
        entry["note"] = one_line(note, LONGEST_NOTE)
    record(workspace, entry | {"cards": [rated]})
    # The rating is safe by now. Folding only makes it count at the very next prompt.
    with suppress(OSError, sqlite3.OperationalError):
        folding.fold_all(workspace.data_dir).close()
    return {"ok": True, "id": card.id, "scope": library.scope, "rating": rating}


def located(workspace: Workspace, card_id: str, scope: str | None) -> tuple[Library, Card]:
    """Without `scope`, the card is looked for in every library that is recalled here, and must be in one only."""
    libraries = workspace.libraries_in(scope) if scope else workspace.libraries
    library, _, card = find_card(libraries, card_id)
    rest = [other for other in libraries[libraries.index(library) :] if other.scope != library.scope]
    try:
        twin, _, _ = find_card(rest, card_id)
    except OmeError:
        return library, card
    raise OmeError(f"There are two cards {card_id}. Say which: --scope {library.scope} or --scope {twin.scope}.")


def journalled(workspace: Workspace, library: Library, card: Card) -> dict[str, Any]:
    """A card as the journal names it. The digest is the one that the hook sees; an inactive card has none."""

    def digest() -> int:
        index = workspace.index(library)
        number = index.ids().get(card.id) if index else None
        return index.candidates([number])[0].digest if index and number else 0

    return {"key": f"{library.identity}/{card.id}", "digest": workspace.healed(digest)}


def record(workspace: Workspace, entry: dict[str, Any]) -> None:
    try:
        journal.append(workspace.data_dir, entry)
    except OSError as error:
        folder = journal.folder(workspace.data_dir)
        raise OmeError(f"Nothing was recorded: {folder} cannot be written ({error.strerror}).", "io_error") from None
