"""Reading cards."""

import os
from collections.abc import Callable
from typing import Any

from ome_hooks.api import finding
from ome_hooks.clock import modified
from ome_hooks.errors import OmeError
from ome_hooks.index.reader import Index
from ome_hooks.library.folders import STATUSES, Library, cards_folder
from ome_hooks.text import unit
from ome_hooks.workspace import Workspace

SECTIONS = {"summary": "summary", "rule": "rule", "triggers": "triggers", "negative-triggers": "negativeTriggers"}
_SEARCHED = (
    ("id", "title"),
    ("triggers", "aliases", "topics", "category"),
    ("summary", "situations", "examples", "paths"),
    ("body", "observation", "decision", "action", "evidence"),
)


def indexes(workspace: Workspace, scope: str) -> list[Index]:
    """The indexes of the draft, active and archived cards in a scope."""
    folders = [(library, cards_folder(status)) for library in workspace.libraries_in(scope) for status in STATUSES]
    return [index for library, folder in folders if (index := workspace.index(library, folder))]


def check_status(status: str | None) -> None:
    if status not in (None, *STATUSES):
        raise OmeError(f"A status is draft, active or archived, not {status!r}.")


def public(card: dict[str, Any]) -> dict[str, Any]:
    """A card from an index, without what only the assembler needs."""
    return {key: value for key, value in card.items() if key != "cited"}


def list_cards(workspace: Workspace, scope: str = "global", status: str | None = None) -> dict[str, Any]:
    check_status(status)

    def read() -> dict[str, Any]:
        opened = indexes(workspace, scope)
        cards = [public(card) | _of_file(path) for index in opened for path, card in index.cards()]
        return {
            "ok": True,
            "experiences": [card for card in cards if status in (None, card["status"])],
            "invalidCards": [
                {"status": os.path.basename(index.folder), "path": os.path.join(index.folder, name), "message": cause}
                for index in opened
                for name, cause, left_out in index.problems
                if left_out
            ],
            "warnings": warnings(workspace, opened, invalid_too=False),
        }

    return workspace.healed(read)


def show_card(
    workspace: Workspace, card_id: str, scope: str = "global", section: str | None = None, revision: int | None = None
) -> dict[str, Any]:
    """`text` is the whole file, and `digest` is what an edit of it passes as `expected`."""
    from ome_hooks.library.frontmatter import read_text
    from ome_hooks.library.history import History, fingerprint

    if section not in (None, *SECTIONS):
        raise OmeError(f"A section is one of {', '.join(SECTIONS)}, not {section!r}.")
    library, path, found = _find(workspace, card_id, scope)
    text, card = read_text(path, library.trusted), found | _of_file(path)
    if revision is not None:
        from ome_hooks.library.cardfile import parse_card

        if not (cited := History(workspace.data_dir, library, "experiences", card_id).find(revision, text)):
            raise OmeError(f"The card {card_id} has no revision {revision}. See `ome experience history`.", "not_found")
        text, card = cited, parse_card(cited).dump() | {"revision": revision} | _of_file(path)
    content = card[SECTIONS[section]] if section else None
    return {
        "ok": True,
        "card": card,
        "section": section,
        "content": "\n".join(content) if isinstance(content, list) else content,
        "text": text,
        "digest": fingerprint(text),
    }


def revisions(workspace: Workspace, card_id: str, scope: str = "global") -> dict[str, Any]:
    """The texts of a card that can still be read, oldest first. The last is its file as it is now."""
    from datetime import UTC, datetime

    from ome_hooks.library.frontmatter import read_text
    from ome_hooks.library.history import FIRST_DERIVED, History

    library, path, _ = _find(workspace, card_id, scope)
    history = History(workspace.data_dir, library, "experiences", card_id)
    current = history.cite(read_text(path, library.trusted))
    files = {number: history.path(number) for number in history.numbers() if number != current} | {current: path}
    listed = [
        {
            "revision": number,
            "writtenByOme": number < FIRST_DERIVED,
            "savedAt": datetime.fromtimestamp(os.path.getmtime(file), UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            "path": file,
        }
        for number, file in files.items()
    ]
    return {"ok": True, "id": card_id, "current": current, "revisions": listed}


def _find(workspace: Workspace, card_id: str, scope: str) -> tuple[Library, str, dict[str, Any]]:
    libraries = workspace.libraries_in(scope)
    if compiled := finding.compiled_card(workspace, libraries[0], card_id):
        return libraries[0], compiled[0], public(compiled[1])
    from ome_hooks.library.cardfile import find_card  # it brings pydantic, which doubles the time of reading

    with finding.scope_hint(workspace, scope, lambda others: find_card(others, card_id)):
        library, path, card = find_card(libraries, card_id)
    return library, path, card.dump() | {"status": card.status_in(os.path.basename(os.path.dirname(path)))}


def _of_file(path: str) -> dict[str, Any]:
    """With the keys that oh-my-experience gives each card. Its files hold no times either."""
    changed = modified(path)
    return {"path": path, "createdAt": changed, "updatedAt": changed, "staleAfter": None}


def search(workspace: Workspace, query: str, scope: str | None = None, status: str | None = None) -> dict[str, Any]:
    """The cards of any status that hold every word of `query`; first those with them in the title or a term.

    Without `scope`, in every library that is read here. A word matches inside a longer one, and by its stem.
    """
    if not query.split():
        raise OmeError("Give one or more words to search for.")
    found, faults, rank = [], [], ranking(query)
    for name in [scope] if scope else dict.fromkeys(library.scope for library in workspace.libraries):
        listing = list_cards(workspace, name, status)
        faults += listing["warnings"]
        for card in listing["experiences"]:
            if (place := rank(searched(card))) is not None:
                found.append((place, card | {"libraryScope": name}))
    found.sort(key=lambda one: (one[0], one[1]["status"] != "active"))
    cards = [card for _, card in found]
    return {
        "ok": True,
        "query": query,
        "experiences": cards,
        "invalidCards": [],
        "warnings": list(dict.fromkeys(faults)),
    }


def searched(card: dict[str, Any]) -> list[str]:
    """A card's text in parts, the most telling first."""
    return [_searched(card, keys) for keys in _SEARCHED]


def ranking(query: str) -> Callable[[list[str]], int | None]:
    """Gives `searched` parts a place, lower for a better match; None unless they hold every word."""
    words = [(word, unit(word) if word.isascii() and word.isalpha() else word) for word in query.casefold().split()]

    def rank(parts: list[str]) -> int | None:
        total = 0
        for word, stem in words:
            for at, part in enumerate(parts):
                if stem in part or word in part:
                    total += at
                    break
            else:
                return None
        return total

    return rank


def _searched(card: dict[str, Any], keys: tuple[str, ...]) -> str:
    values = [value for key in keys for value in (card[key].values() if key == "aliases" else [card[key]])]
    return "\n".join(value if isinstance(value, str) else "\n".join(value) for value in values).casefold()


def warnings(workspace: Workspace, opened: list[Index], invalid_too: bool = True, root: str | None = None) -> list[str]:
    """What is wrong in these indexes' files and elsewhere in the workspace; with `root`, in that library alone."""
    return [message for concerns, message in workspace.warnings if root in (None, concerns)] + [
        fault for index in opened if root in (None, index.library.root) for fault in index.faults(invalid_too)
    ]
