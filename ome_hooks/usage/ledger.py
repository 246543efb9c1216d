"""Reading the rollup: sums over a window of days, for one host or all."""

import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any, TypeVar

from ome_hooks import usage
from ome_hooks.errors import OmeError
from ome_hooks.usage import cooling, folding, rollup
from ome_hooks.usage.rollup import ALL_TIME, COUNTERS
from ome_hooks.usage.tally import BUCKET_RATIO

T = TypeVar("T")
Counts = dict[str, int]


class Ledger:
    def __init__(
        self, data_dir: str, db: sqlite3.Connection, days: int | None, host: str | None, project: str | None
    ) -> None:
        self._data_dir, self._db, self._host, self._project = data_dir, db, host, project
        self.cooling = cooling.Table(usage.cooling_table(data_dir))
        self.today = int(time.time() // usage.DAY)
        (earliest,) = db.execute("SELECT min(day) FROM activity WHERE day > ?", [ALL_TIME]).fetchone()
        #: The window's first day. Today is its last.
        self.first_day: int = max(self.today - days + 1, ALL_TIME + 1) if days else earliest or self.today
        self._whole = self.first_day <= (earliest or self.today)

    def sums(self, table: str, by: str, card: str | None = None) -> dict[Any, Counts]:
        """All of a table's counts, for each value of the column `by`."""
        names = COUNTERS[table][1]
        where, values = self._window(daily=by == "day", card=card)
        query = f"SELECT {by}, {', '.join(f'sum({name})' for name in names)} FROM {table} WHERE {where} GROUP BY {by}"
        return {key: dict(zip(names, row, strict=True)) for key, *row in self._db.execute(query, values)}

    def times(self, by: str) -> dict[str, dict[float, int]]:
        """For each value of the column `by`: how many prompts took each number of milliseconds."""
        where, values = self._window()
        found: dict[str, dict[float, int]] = {}
        query = f"SELECT {by}, bucket, sum(calls) FROM times WHERE {where} GROUP BY {by}, bucket"
        for key, bucket, calls in self._db.execute(query, values):
            found.setdefault(key, {})[round(BUCKET_RATIO**bucket, 1)] = calls
        return found

    def sources(self, card: str, facet: str) -> dict[Any, Counts]:
        """A card's counts since the beginning for each of its terms, projects or versions, most recalled first."""
        names = COUNTERS["sources"][1]
        query = f"SELECT name, {', '.join(names)} FROM sources WHERE card = ? AND facet = ? ORDER BY recalls DESC"
        return {key: dict(zip(names, row, strict=True)) for key, *row in self._db.execute(query, [card, facet])}

    def ratings(self, card: str) -> list[dict[str, Any]]:
        """Newest first."""
        names = ("rating", "at", "note", "digest")
        query = f"SELECT {', '.join(names)} FROM ratings WHERE card = ? ORDER BY at DESC"
        return [dict(zip(names, row, strict=True)) for row in self._db.execute(query, [card])]

    def prompts_by_day(self, project: str | None) -> dict[int, int]:
        query = "SELECT day, sum(prompts) FROM activity WHERE day > ?1 AND (?2 IS NULL OR project = ?2) GROUP BY day"
        return dict(self._db.execute(query, [ALL_TIME, project]))

    def warnings(self) -> list[str]:
        (newer,) = self._db.execute("SELECT sum(newer) FROM segments").fetchone()
        found = [f"{newer} journal entries were written by a newer ome and are left out. Upgrade ome."] if newer else []
        if os.path.exists(damaged := usage.path(self._data_dir, rollup.DAMAGED_FILE)):
            found.append(f"Older counts were lost with a damaged file. Delete {damaged} to dismiss this.")
        return found

    def _window(self, daily: bool = False, card: str | None = None) -> tuple[str, list[object]]:
        terms = {"day = ?": ALL_TIME} if self._whole and not daily else {"day >= ?": self.first_day}
        wanted = {"host = ?": self._host, "project = ?": self._project, "card = ?": card}
        chosen = {term: value for term, value in wanted.items() if value is not None}
        return " AND ".join([*terms, *chosen]), [*terms.values(), *chosen.values()]


def read(
    data_dir: str,
    look: Callable[[Ledger], T],
    days: int | None = None,
    host: str | None = None,
    project: str | None = None,
    lengthy: bool = False,
) -> T:
    """Run `look` on counts that are up to date, and that stand still meanwhile. Cards have no sums by `project`."""

    def attempt() -> T:
        with closing(folding.folded(data_dir)) as db, closing(sqlite3.connect(":memory:")) as copy:
            if lengthy:  # a reader keeps every writer waiting
                db.backup(copy)
            else:
                db.execute("BEGIN")
            return look(Ledger(data_dir, copy if lengthy else db, days, host, project))

    try:
        return attempt()
    except sqlite3.DatabaseError as error:
        if not folding.is_damage(error):
            raise OmeError(f"{usage.path(data_dir, rollup.FILE)} cannot be read: {error}.", "io_error") from None
        folding.set_aside(data_dir)
        return attempt()


def percentile(calls: dict[float, int], share: float) -> float | None:
    left = share * sum(calls.values())
    for milliseconds in sorted(calls):
        left -= calls[milliseconds]
        if left <= 0:
            return milliseconds
    return None
