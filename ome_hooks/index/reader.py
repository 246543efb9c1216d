"""Reading one folder's index, after checking that its files have not changed. Warm."""

from __future__ import annotations

import json
import marshal
import os
from functools import partial
from operator import attrgetter

from ome_hooks.files import stamp
from ome_hooks.index.cache import DAMAGE, Cache
from ome_hooks.recall.candidate import Candidate

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    from ome_hooks.library.card import Card
    from ome_hooks.library.folders import Library
    from ome_hooks.recall.language import Language

    ReadCard = Callable[[Library, str], Card]


class Index:
    """Cards are known by numbers that are never reused, so reading needs no lock while a builder writes."""

    def __init__(self, library: Library, folder: str, db: sqlite3.Connection) -> None:
        self.library = library
        self.folder = folder
        self._db = db
        self._state: dict[str, Any] = marshal.loads(db.execute("SELECT value FROM state").fetchone()[0])
        #: False while the deadline has left files uncompiled.
        self.complete: bool = self._state["complete"]
        self.count: int = self._state["count"]
        #: Words in all cards together.
        self.length: int = self._state["length"]
        #: For each file with a fault: its name, the cause, and whether it was left out for it.
        self.problems: list[tuple[str, str, bool]] = self._state["problems"]
        #: The numbers of the cards under each tag: `("scope", level, key, module)`, `("signal", id)`, `("paths",)`,
        #: and `("silent",)` for those that are never recalled.
        self.tags: dict[tuple[Any, ...], list[int]] = self._state["tags"]
        #: Higher numbers were written after this reader's look at the tags.
        self.last: int = self._state["last"]

    def is_current(self) -> bool:
        """The folder's stamp shows files that came or went; an edit in place shows only in the file's own."""
        if not self.complete or stamp(self.folder) != self._state["folder"]:
            return False
        names = self._state["names"].split(b"/") if self._state["names"] else []
        try:
            return bool(hash(tuple(file_stamps(self.folder, names))) == self._state["files"])
        except OSError:
            return False

    def postings(self, words: Iterable[str]) -> Iterator[tuple[str, memoryview, bytes]]:
        """For each word that cards hold: their numbers, and how much the word says of each, from 0 to 255."""
        query = "SELECT word, numbers, weights FROM json_each(?) CROSS JOIN postings ON word = value"
        for word, numbers, weights in self._db.execute(query, [json.dumps(list(words))]).fetchall():
            yield word, memoryview(numbers).cast("I"), weights

    def candidates(self, numbers: Iterable[int]) -> list[Candidate]:
        query = "SELECT name, profile, card FROM json_each(?) CROSS JOIN cards ON number = value"
        return [
            Candidate(self.library, self._path(name), marshal.loads(profile), card)
            for name, profile, card in self._db.execute(query, [json.dumps(list(numbers))])
        ]

    def ids(self) -> dict[str, int]:
        """The number of every valid card, in the order of their ids."""
        shadowed = set(self.tags.get(("shadowed",), ()))
        rows = self._db.execute(
            "SELECT id, number FROM files WHERE id IS NOT NULL AND number <= ? ORDER BY id", [self.last]
        )
        return {card_id: number for card_id, number in rows if number not in shadowed}

    def numbers(self) -> list[int]:
        return list(self.ids().values())

    def faults(self, skipped_too: bool = True) -> list[str]:
        """The `problems`, as warnings."""
        return [
            f"{os.path.join(self.folder, name)}{' is skipped' if left_out else ''}: {cause}"
            for name, cause, left_out in self.problems
            if skipped_too or not left_out
        ]

    def cards(self) -> list[tuple[str, dict[str, Any]]]:
        """The path and `Card.dump()` of every valid card."""
        query = "SELECT name, card FROM json_each(?) CROSS JOIN cards ON number = value"
        rows = self._db.execute(query, [json.dumps(self.numbers())])
        return [(self._path(name), marshal.loads(card)) for name, card in rows]

    def has(self, card_id: str) -> bool:
        return self._db.execute("SELECT 1 FROM files WHERE id = ?", [card_id]).fetchone() is not None

    def _path(self, name: bytes) -> str:
        return os.path.join(self.folder, os.fsdecode(name))


def open_index(cache: Cache, language: Language, library: Library, folder: str, read: ReadCard) -> Index:
    path = cache.path_for(folder, ".db")
    checked: set[object] = set()

    def ready() -> Index | None:
        # Checking again costs a look at every card, and tells nothing new unless someone has written the index.
        last_write = os.path.exists(path) and stamp(path)  # `stamp` alone raises in a folder that we may not enter
        if last_write in checked:
            return None
        checked.add(last_write)
        try:
            index = Index(library, folder, cache.connect(path))
        except DAMAGE:
            return None
        return index if index.is_current() else None

    def build(locked: bool) -> Index:
        from ome_hooks.index.builder import Update, refresh

        return refresh(cache, path, locked, lambda db: Update(db, cache, language, library, folder, read).run())

    return cache.once(path, ready, build)


def unchanged_card(cache: Cache, path: str, card_id: str) -> dict[str, Any] | None:
    """One card as it was compiled, whatever has become of the others. Nothing is written."""
    folder, name = os.path.split(path)
    query = "SELECT card FROM files JOIN cards USING (number) WHERE id = ? AND files.name = ? AND stamp = ?"
    db = cache.connect(cache.path_for(folder, ".db"))
    row = db.execute(query, [card_id, os.fsencode(name), str(stamp(path))]).fetchone()
    return marshal.loads(row[0]) if row else None


def file_stamps(folder: str, names: list[bytes]) -> list[tuple[int, int, int]]:
    """`files.stamp` of many files. This is most of a large library's warm time, so no Python runs for each."""
    fields = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size")
    if os.stat not in os.supports_dir_fd:
        return [fields(os.stat(os.path.join(os.fsencode(folder), name))) for name in names]
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        return list(map(fields, map(partial(os.stat, dir_fd=descriptor), names)))
    finally:
        os.close(descriptor)
