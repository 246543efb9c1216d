"""A library's folders, and the card files in them."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

STATUSES = ("draft", "active", "archived")
#: Where an id is looked for, first place first.
SEARCH_ORDER = ("active", "draft", "archived")
#: In the global library: former texts, and the writers' lock.
HISTORY = "history"


def cards_folder(status: str) -> str:
    return f"experiences/{status}"


ACTIVE = cards_folder("active")


class Library:
    def __init__(self, root: str, scope: str, project_root: str | None = None, identity: str | None = None) -> None:
        self.root = root
        #: `global` is the user's own library. Any other may come from a clone, and is not trusted.
        self.scope = scope
        self.project_root = project_root
        #: What usage is recorded under; the same in every worktree and clone.
        self.identity = identity or scope

    @property
    def trusted(self) -> bool:
        return self.scope == "global"

    @property
    def flags(self) -> str:
        """What an `ome` command needs in order to address this library."""
        return "" if self.trusted else f" --scope {self.scope}"

    def path(self, *parts: str) -> str:
        return os.path.normpath(os.path.join(self.root, *parts))

    def describe(self) -> dict[str, object]:
        exists = os.path.isdir(self.root)
        return {
            "scope": self.scope,
            "dataDir": self.root,
            "projectRoot": self.project_root,
            "exists": exists,
            "readable": exists and os.access(self.root, os.R_OK | os.X_OK),
        }


def markdown_files(folder: str) -> Iterator[str]:
    """The names that may be cards: not a README, a hidden file, an editor's backup or a subfolder's file."""
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return
    for name in names:
        lowered = name.lower()
        if lowered.endswith(".md") and not name.startswith((".", "~", "#")) and lowered != "readme.md":
            yield name
