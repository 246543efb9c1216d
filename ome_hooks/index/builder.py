"""Bringing one folder's index up to date. Cold. Only the files that changed are read."""

from __future__ import annotations

import marshal
import os
import sqlite3
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from ome_hooks.errors import OmeError
from ome_hooks.files import Stamp, stamp
from ome_hooks.index.cache import DAMAGE, Cache
from ome_hooks.index.reader import Index, file_stamps
from ome_hooks.library.folders import Library, markdown_files
from ome_hooks.recall.language import Language

if TYPE_CHECKING:
    from ome_hooks.index.compiling import Compiled
    from ome_hooks.index.reader import ReadCard

MOST_CARDS = 100_000
_SAVING_COST = 0.25  # seconds that saving takes for each second of compiling
_SCHEMA = """
PRAGMA cache_size = -262144;
CREATE TABLE IF NOT EXISTS state (value BLOB);
CREATE TABLE IF NOT EXISTS files (
    number INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB, stamp TEXT, id TEXT, length INTEGER, tags BLOB, problem TEXT);
CREATE INDEX IF NOT EXISTS ids ON files (id);
CREATE TABLE IF NOT EXISTS cards (number INTEGER PRIMARY KEY, name BLOB, profile BLOB, card BLOB);
CREATE TABLE IF NOT EXISTS postings (word TEXT PRIMARY KEY, numbers BLOB, weights BLOB);
"""


def refresh(cache: Cache, path: str, locked: bool, updated: Callable[[sqlite3.Connection], Index]) -> Index:
    """Update the file at `path` where we may and can, else a copy of it in memory."""
    for _ in range(2 if locked else 0):
        try:
            return updated(sqlite3.connect(path))
        except sqlite3.OperationalError:  # a full or read-only disk
            break
        except DAMAGE:
            cache.discard(path)

    memory = sqlite3.connect(":memory:")
    try:
        with closing(cache.connect(path)) as on_disk:
            on_disk.execute("SELECT 1 FROM state").fetchall()  # `backup` would wait for ever on a locked file
            on_disk.backup(memory)
        return updated(memory)
    except DAMAGE:
        return updated(sqlite3.connect(":memory:"))


class Update:
    """One transaction, so a killed builder leaves the index as it was."""

    def __init__(
        self,
        db: sqlite3.Connection,
        cache: Cache,
        language: Language,
        library: Library,
        folder: str,
        read: ReadCard,
    ) -> None:
        self.db, self.cache, self.language = db, cache, language
        self.library, self.folder, self.read = library, folder, read
        self.added: dict[str, tuple[array[int], bytearray]] = defaultdict(lambda: (array("I"), bytearray()))
        self.removed: dict[str, list[int]] = defaultdict(list)

    def run(self) -> Index:
        folder_stamp, stamps = stamp(self.folder), self._survey()
        self.db.executescript(_SCHEMA)
        with self.db:
            pending = dict(stamps)
            for number, name, compiled_from in self.db.execute("SELECT number, name, stamp FROM files").fetchall():
                if name in stamps and str(stamps[name]) == compiled_from:
                    del pending[name]
                else:
                    self._remove(number)
            complete = not pending or self._add_until_deadline(pending)
            self._write_postings()
            watched = {name: found for name, found in stamps.items() if found}
            state = self._summary() | {
                "complete": complete,
                "folder": folder_stamp,
                "names": b"/".join(watched),
                "files": hash(tuple(watched.values())),
            }
            self.db.execute("DELETE FROM state")
            self.db.execute("INSERT INTO state VALUES (?)", [marshal.dumps(state)])
        return Index(self.library, self.folder, self.db)

    def _survey(self) -> dict[bytes, Stamp | None]:
        names = sorted(markdown_files(self.folder))
        if len(names) > MOST_CARDS:
            raise OmeError(f"{self.folder} holds {len(names):,} cards; the limit is {MOST_CARDS:,}.", "too_large")
        stamps: dict[bytes, Stamp | None] = dict.fromkeys(os.fsencode("/".join(names)).split(b"/") if names else ())
        with suppress(OSError):
            return dict(zip(stamps, file_stamps(self.folder, list(stamps)), strict=True))
        for name in names:
            with suppress(OSError):  # a link in a loop; reading it names the cause
                stamps[os.fsencode(name)] = stamp(f"{self.folder}/{name}")
        return stamps

    def _add_until_deadline(self, pending: dict[bytes, Stamp | None]) -> bool:
        # Imported here, since an editor's swap file brings us to this class with no card to read.
        from ome_hooks.index.compiling import compiled

        paths = [os.path.join(self.folder, os.fsdecode(name)) for name in pending]
        reserve = max(self.cache.seconds_left(), 0) * _SAVING_COST / (1 + _SAVING_COST)
        with compiled(paths, partial(self.read, self.library), self.language, self.cache.processes) as files:
            for done, (name, file) in enumerate(zip(pending, files, strict=True), 1):
                self._add(name, pending[name], file)
                if self.cache.progress:
                    self.cache.progress(done, len(pending))
                if self.cache.seconds_left() < reserve:
                    return done == len(pending)
        return True

    def _add(self, name: bytes, found: Stamp | None, file: Compiled) -> None:
        insert = "INSERT INTO files (name, stamp, id, length, tags, problem) VALUES (?, ?, ?, ?, ?, ?)"
        number = self.db.execute(
            insert, [name, str(found), file.id, len(file.words), file.tags, file.problem]
        ).lastrowid
        assert number
        if file.id:
            self.db.execute("INSERT INTO cards VALUES (?, ?, ?, ?)", [number, name, file.profile, file.card])
        for word, weight in zip(file.words, file.weights, strict=True):
            numbers, weights = self.added[word]
            numbers.append(number)
            weights.append(weight)

    def _remove(self, number: int) -> None:
        for (profile,) in self.db.execute("SELECT profile FROM cards WHERE number = ?", [number]).fetchall():
            for word in marshal.loads(profile)["about"]:
                self.removed[word].append(number)
        self.db.execute("DELETE FROM cards WHERE number = ?", [number])
        self.db.execute("DELETE FROM files WHERE number = ?", [number])

    def _write_postings(self) -> None:
        for word in sorted(self.added.keys() | self.removed.keys()):
            row = self.db.execute("SELECT numbers, weights FROM postings WHERE word = ?", [word]).fetchone()
            numbers, weights = array("I", row[0] if row else b""), bytearray(row[1] if row else b"")
            for number in sorted(self.removed[word], reverse=True):
                at = bisect_left(numbers, number)
                del numbers[at], weights[at]
            new_numbers, new_weights = self.added[word]
            row = [word, (numbers + new_numbers).tobytes(), weights + new_weights]
            self.db.execute("INSERT OR REPLACE INTO postings VALUES (?, ?, ?)", row)

    def _summary(self) -> dict[str, Any]:
        tags: dict[tuple[Any, ...], list[int]] = defaultdict(list)
        problems = []
        owners: dict[str, str] = {}
        length = last = 0
        query = "SELECT number, name, id, length, tags, problem FROM files"
        # Of two files with one id, the one named after it stands, else the first by name.
        order = " ORDER BY name != CAST(id || '.md' AS BLOB), name"
        for number, raw_name, card_id, words, own_tags, problem in self.db.execute(query + order):
            name, last = raw_name.decode(errors="replace"), max(last, number)
            if card_id in owners:
                problems.append((name, f"{owners[card_id]} has the same id, {card_id}; change or remove one", True))
                tags["silent",].append(number)
                tags["shadowed",].append(number)
                continue
            if problem:
                problems.append((name, problem, card_id is None))
            if card_id is not None:
                owners[card_id] = name
                length += words
                for tag in marshal.loads(own_tags) if own_tags else ():
                    tags[tag].append(number)
        return {"count": len(owners), "length": length, "last": last, "problems": problems, "tags": dict(tags)}
