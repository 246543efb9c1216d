"""Reading cards."""

import os
from typing import Any

from ome_hooks.errors import OmeError
from ome_hooks.index.reader import Index
from ome_hooks.library.folders import STATUSES, cards_folder
from ome_hooks.workspace import Workspace

SECTIONS = {"summary": "summary", "rule": "rule", "triggers": "triggers", "negative-triggers": "negativeTriggers"}


def indexes(workspace: Workspace, scope: str) -> list[Index]:
    """The indexes of the draft, active and archived cards in a scope."""
    folders = [(library, cards_folder(status)) for library in workspace.libraries_in(scope) for status in STATUSES]
    return [index for library, folder in folders if (index := workspace.index(library, folder))]


def list_cards(workspace: Workspace, scope: str = "global", status: str | None = None) -> dict[str, Any]:
    if status not in (None, *STATUSES):
        raise OmeError(f"A status is draft, active or archived, not {status!r}.")

    def read() -> dict[str, Any]:
        opened = indexes(workspace, scope)
        cards = [card | {"path": path} for index in opened for path, card in index.cards()]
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


def show_card(workspace: Workspace, card_id: str, scope: str = "global", section: str | None = None) -> dict[str, Any]:
    from ome_hooks.library.cardfile import find_card  # listing needs no pydantic, which would double its time

    if section not in (None, *SECTIONS):
        raise OmeError(f"A section is one of {', '.join(SECTIONS)}, not {section!r}.")
    _, path, found = find_card(workspace.libraries_in(scope), card_id)
    card = found.dump() | {"path": path}
    content = card[SECTIONS[section]] if section else None
    return {
        "ok": True,
        "card": card,
        "section": section,
        "content": "\n".join(content) if isinstance(content, list) else content,
    }


def warnings(workspace: Workspace, opened: list[Index], invalid_too: bool = True, root: str | None = None) -> list[str]:
    """What is wrong in these indexes' files and elsewhere in the workspace; with `root`, in that library alone."""
    return [message for concerns, message in workspace.warnings if root in (None, concerns)] + [
        f"{os.path.join(index.folder, name)}{' is skipped' if left_out else ''}: {cause}"
        for index in opened
        for name, cause, left_out in index.problems
        if root in (None, index.library.root) and (invalid_too or not left_out)
    ]
