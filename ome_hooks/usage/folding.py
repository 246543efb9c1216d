"""Folding the journal into the rollup, and dropping what has grown old. A prompt never waits for this.

The Stop hook folds a little at a time, so a reader finds next to nothing left to do.
"""

from __future__ import annotations

import json
import os
import sqlite3
import time

from ome_hooks import usage
from ome_hooks.usage import conversation, cooling, journal, rollup
from ome_hooks.usage.tally import Tally, well_formed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Loads = Callable[[bytes], Any]

#: A Stop with no verdict to pass on leaves this many bytes unfolded; any Stop folds at most twice as many.
_HOOK_BACKLOG = 8 << 10
_HOOK_WAIT, _LONGEST_WAIT = 0.05, 10
_BATCH = 32 << 20
_TAIL = 48
_VERDICTS_KEPT_DAYS = 3 * usage.KEPT_DAYS


def fold_a_little(data_dir: str, urgent: bool) -> None:
    """Gives up at once if another process is folding: that one, or the next, takes our entries along."""
    if os.path.isdir(journal.folder(data_dir)):
        _healed(data_dir, _HOOK_WAIT, json.loads, 1 if urgent else _HOOK_BACKLOG, 2 * _HOOK_BACKLOG).close()


def fold_all(data_dir: str) -> sqlite3.Connection:
    """Raises OSError or sqlite3.OperationalError if the rollup cannot be written."""
    from orjson import loads

    return _healed(data_dir, _LONGEST_WAIT, loads, 1, None)


def folded(data_dir: str) -> sqlite3.Connection:
    """The rollup with the whole journal in it. Where it cannot be written, a copy in memory."""
    from orjson import loads

    try:
        if os.path.isdir(usage.path(data_dir)):
            return fold_all(data_dir)
    except (OSError, sqlite3.OperationalError):
        pass
    memory = rollup.copy_in_memory(data_dir)
    _Folding(data_dir, memory, loads, on_disk=False).run(1, None)
    return memory


def is_damage(error: sqlite3.DatabaseError) -> bool:
    return error.sqlite_errorname in ("SQLITE_CORRUPT", "SQLITE_NOTADB")


def set_aside(data_dir: str) -> None:
    """Keep a damaged rollup for whoever can rescue it. The next is built from the days that the journal still has."""
    os.replace(usage.path(data_dir, rollup.FILE), usage.path(data_dir, rollup.DAMAGED_FILE))


def _healed(data_dir: str, wait: float, loads: Loads, least: int, most: int | None) -> sqlite3.Connection:
    def attempt() -> sqlite3.Connection:
        db = rollup.connect(data_dir, wait)
        try:
            _Folding(data_dir, db, loads, on_disk=True).run(least, most)
        except BaseException:
            db.close()
            raise
        return db

    try:
        return attempt()
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        set_aside(data_dir)
        return attempt()


class _Folding:
    def __init__(self, data_dir: str, db: sqlite3.Connection, loads: Loads, on_disk: bool) -> None:
        self.data_dir, self.db, self.loads, self.on_disk = data_dir, db, loads, on_disk

    def run(self, least: int, most: int | None) -> None:
        """Fold if `least` bytes are waiting: `most` of them, or all."""
        known = self._known()
        pending = self._pending(known)
        if sum(pending.values()) < least and pending.keys() <= known.keys():
            return
        while self._fold(most or _BATCH) and not most:
            pass
        if self.on_disk and pending.keys() - known.keys():  # once a day
            self._expire()

    def _known(self) -> dict[str, int]:
        return dict(self.db.execute("SELECT name, reached FROM segments"))

    def _pending(self, known: dict[str, int]) -> dict[str, int]:
        """The bytes by which each segment differs from what was folded of it."""
        sizes = {name: os.path.getsize(self._path(name)) for name in journal.segments(self.data_dir)}
        return {name: abs(size - known.get(name, 0)) for name, size in sizes.items() if size != known.get(name)}

    def _fold(self, budget: int) -> bool:
        """One transaction. True if the budget ran out."""
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            known, tally = self._known(), Tally(self.db)
            if not known:  # a mute must outlive a rollup that was lost
                muted = cooling.Table(usage.cooling_table(self.data_dir)).muted()
                self.db.executemany("INSERT OR IGNORE INTO muted VALUES (?)", [[key] for key in muted])
            for name in self._pending(known):
                if budget > 0:
                    budget -= self._read(name, tally, budget)
            tally.save()
            # Before the commit, while we hold the lock. Killed in between, the next folding writes the same again.
            if self.on_disk:
                cooling.rewrite(self.data_dir, self.db, None if tally.new_speaker else tally.touched)
        return budget <= 0

    def _read(self, name: str, tally: Tally, budget: int) -> int:
        """Count whole lines from where the last folding stopped. Returns the bytes done."""
        row = self.db.execute("SELECT reached, tail, newest, skipped, newer FROM segments WHERE name = ?", [name])
        reached, tail, newest, skipped, newer = row.fetchone() or (0, b"", 0, 0, 0)
        counted_until = 0
        with open(self._path(name), "rb") as file:
            file.seek(reached - len(tail))
            if file.read(len(tail)) == tail:
                data = file.read(budget) + file.readline()
            else:  # cut or edited by someone: only the entries' times tell which are new
                reached, tail, skipped, newer, counted_until = file.seek(0), b"", 0, 0, newest
                data = file.read()

        lines = data.split(b"\n")
        # Today's last line may be half written. If it is torn for good, the next entry ends it.
        if name >= journal.segment_name(time.time() - 60) and self._parsed(lines[-1]) is None:
            data = data[: len(data) - len(lines.pop())]
        for line in filter(None, lines):
            entry = self._parsed(line) or {}
            if (version := entry.get("v")) != journal.VERSION or not well_formed(entry):
                skipped += 1
                newer += type(version) is int and version > journal.VERSION
            elif entry["at"] > counted_until:
                tally.add(entry)
                newest = max(newest, entry["at"])
        progress = [name, reached + len(data), (tail + data[-_TAIL:])[-_TAIL:], newest, skipped, newer]
        self.db.execute("INSERT OR REPLACE INTO segments VALUES (?, ?, ?, ?, ?, ?)", progress)
        return len(data)

    def _parsed(self, line: bytes) -> dict[str, Any] | None:
        try:
            entry = self.loads(line)
        except (ValueError, RecursionError):
            return None
        return entry if type(entry) is dict else None

    def _expire(self) -> None:
        now = time.time()
        oldest = now - usage.KEPT_DAYS * usage.DAY
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")  # so that nobody is reading a segment as it goes
            # A segment with lines of a newer version is left for the program that can read them.
            query = "SELECT name, reached FROM segments WHERE name < ? AND NOT newer"
            done = dict(self.db.execute(query, [journal.segment_name(oldest)]))
            for name in journal.segments(self.data_dir):
                if done.get(name) == os.path.getsize(self._path(name)):
                    os.unlink(self._path(name))
            self.db.execute("DELETE FROM verdicts WHERE day < ?", [now // usage.DAY - _VERDICTS_KEPT_DAYS])
            self.db.execute("DELETE FROM heat WHERE against + used < ?", [cooling.weight(now) / 100])
            if os.path.isdir(folder := usage.path(self.data_dir, conversation.FOLDER)):
                for file in os.scandir(folder):
                    if file.name.endswith(".jsonl") and file.stat().st_mtime < oldest:
                        os.unlink(file.path)

    def _path(self, name: str) -> str:
        return os.path.join(journal.folder(self.data_dir), name)
