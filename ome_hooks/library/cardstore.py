"""A card's file, opened for a change."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ome_hooks.errors import OmeError
from ome_hooks.library.cardfile import find_card, parse_card
from ome_hooks.library.folders import Library, cards_folder
from ome_hooks.library.history import fingerprint
from ome_hooks.library.lock import WriteLock
from ome_hooks.library.store import Store


class CardFile:
    """Valid while `store` is entered."""

    def __init__(self, store: Store, path: str, expected: str | None = None) -> None:
        self.store = store
        self._load(path, store.read(path, expected))

    @property
    def folder(self) -> str:
        return os.path.basename(os.path.dirname(self.path))

    @property
    def status(self) -> str:
        return self.card.status_in(self.folder)

    def save(self, text: str, status: str | None = None) -> None:
        """With `status`, the file also moves to that folder. Saving the same text in the same place does nothing."""
        parse_card(text)
        path = self.path if status in (None, self.folder) else card_path(self.store.library, str(status), self.card.id)
        if (text, path) != (self.text, self.path):
            self._load(path, self.store.write(path, text, replacing=self.path))

    def describe(self) -> dict[str, Any]:
        return self.card.dump() | {"status": self.status, "path": self.path, "digest": fingerprint(self.text)}

    def _load(self, path: str, text: str) -> None:
        self.path, self.text, self.card = path, text, parse_card(text)


def card_path(library: Library, status: str, card_id: str) -> str:
    return library.path(cards_folder(status), f"{card_id}.md")


@contextmanager
def opened(data_dir: str, libraries: list[Library], card_id: str, expected: str | None = None) -> Iterator[CardFile]:
    """The card is looked for under the lock, since another writer may be moving it."""
    lock = WriteLock(data_dir)
    if lock.is_unused:
        try:
            find_card(libraries, card_id)
        except OmeError:  # an unknown id must create nothing, not even the lock
            if lock.is_unused:
                raise
    with lock:
        library, path, _ = find_card(libraries, card_id)
        yield CardFile(Store(data_dir, library), path, expected)
