"""Cooling: how many points a card loses where it is often shown and hardly ever used.

The table has a line for each cooled or muted card. A prompt finds its few cards by substring search and parses no
other line, so the table's length hardly matters.
"""

from __future__ import annotations

import json
import os
import time

from ome_hooks import usage
from ome_hooks.errors import OmeError
from ome_hooks.files import write_atomic

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Collection
    from typing import Any

    Json = dict[str, Any]

#: Version 1 lacks `worn`.
VERSION = 2
#: The speaker of explicit ratings, which always count.
PERSON = "person"
#: Evidence is counted in conversations that ignored the card. A bad rating, and a use, are each worth several.
BAD_RATING, USE = 3, 5
#: So many are forgiven in one project; each further one costs `STEP` points there, up to `MOST_POINTS`.
FORGIVEN, STEP, MOST_POINTS = 3, 15, 50
HALF_LIFE = 30 * usage.DAY
#: Stands for every project in which the card has not proved useful.
ELSEWHERE = "*"

_HEADERS = tuple(b'{"v":%d}' % version for version in range(1, VERSION + 1))
_EPOCH = 1_800_000_000


def weight(at: float) -> float:
    """Newer evidence weighs more rather than older evidence less, so stored sums fade without being rewritten."""
    return float(2 ** ((at - _EPOCH) / HALF_LIFE))


class Table:
    def __init__(self, content: bytes) -> None:
        self._content = content if content.startswith(_HEADERS) else b""

    def is_muted(self, key: str) -> bool:
        return bool(self._state(key).get("muted"))

    def of(self, key: str, digest: int, project: str | None) -> tuple[float, list[str]]:
        """What this version of the card loses in the project, and the terms that have recalled it in vain."""
        state = self._state(key)
        points = state.get("points", {}).get(str(digest), {})
        return _faded(points.get(project or "", points.get(ELSEWHERE, 0)), state), state.get("worn", [])

    def cooled_in(self, key: str, digest: int | None) -> dict[str, float]:
        """The points that the card loses in each project. Without a digest, any version of it counts."""
        state = self._state(key)
        versions = [points for name, points in state.get("points", {}).items() if digest is None or name == str(digest)]
        return {name: now for points in versions for name, then in points.items() if (now := _faded(then, state))}

    def lines(self) -> dict[bytes, bytes]:
        """Each line under its opening, unparsed."""
        return {line.rpartition(b'", {"at"')[0] + b'", ': line for line in self._content.splitlines()[1:]}

    def muted(self) -> list[str]:
        return [key for key, state in self.states().items() if state["muted"]]

    def states(self) -> dict[str, Json]:
        return dict(filter(None, map(_parsed, self._content.splitlines()[1:])))

    def _state(self, key: str) -> Json:
        start = self._content.find(b"\n" + _opening(key)) + 1
        parsed = _parsed(self._content[start : self._content.find(b"\n", start)]) if start else None
        return parsed[1] if parsed else {}


def refuse_newer(data_dir: str, table: bytes) -> None:
    if (version := table[:20].partition(b"}")[0].removeprefix(b'{"v":')).isdigit() and int(version) > VERSION:
        path = usage.path(data_dir, usage.COOLING)
        raise OmeError(f"{path} was written by a newer ome, so no card is muted or cooled. Upgrade ome.")


def rewrite(data_dir: str, db: sqlite3.Connection, cards: Collection[str] | None) -> None:
    """Bring these cards' lines up to date, or those of all. The caller holds the rollup's write lock."""
    path, old = usage.path(data_dir, usage.COOLING), usage.cooling_table(data_dir)
    refuse_newer(data_dir, old)
    # An empty file says that no card is cooled. A missing or damaged one says nothing.
    intact = old.startswith(_HEADERS) if old else os.path.exists(path)
    lines = {} if cards is None else Table(old).lines()
    if cards is None or not intact:
        cards = [card for (card,) in db.execute("SELECT card FROM heat UNION SELECT card FROM muted")]
    now = time.time()
    for card in cards:
        muted = db.execute("SELECT 1 FROM muted WHERE card = ?", [card]).fetchone() is not None
        lines.pop(_opening(card), None)
        if (points := _points(db, card, now)) or muted:
            state = {"at": int(now), "muted": muted, "points": points, "worn": _worn(db, card)}
            lines[_opening(card)] = json.dumps([card, state]).encode()
    new = b"\n".join([_HEADERS[-1], *lines.values(), b""]) if lines else b""
    if new != old or not intact:
        write_atomic(path, new, 0o600)


def _points(db: sqlite3.Connection, card: str, now: float) -> dict[int, dict[str, float]]:
    """For each version of the card that is cooled: the points by project."""
    query = """SELECT digest, project, sum(against), sum(used) FROM heat
        WHERE card = ? AND (speaker = ? OR speaker IN citing) GROUP BY digest, project"""
    balances: dict[int, dict[str, float]] = {}
    for digest, project, against, used in db.execute(query, [card, PERSON]):
        balances.setdefault(digest, {})[project] = (against - USE * used) / weight(now)
    return {digest: points for digest, balance in balances.items() if any((points := _spread(balance)).values())}


def _worn(db: sqlite3.Connection, card: str) -> list[str]:
    """The terms that recall the card in vain. None, if they do not account for most of its noise."""
    query = "SELECT name, ignored FROM sources WHERE card = ? AND facet = ? AND ignored > ? * used"
    terms, versions = (dict(db.execute(query, [card, facet, USE])) for facet in ("term", "version"))
    return list(terms) if 2 * sum(terms.values()) > sum(versions.values()) else []


def _spread(balances: dict[str, float]) -> dict[str, float]:
    """All the noise counts wherever the card is noise. That of a single project cools it nowhere else."""
    noise = sorted(balance for balance in balances.values() if balance > 0)
    elsewhere = _cost(sum(noise[:-1]))
    points = {project: _cost(sum(noise)) if balance > 0 else 0 for project, balance in balances.items()}
    return {project: own for project, own in points.items() if own != elsewhere} | {ELSEWHERE: elsewhere}


def _cost(ignored: float) -> float:
    return round(min(max(ignored - FORGIVEN, 0) * STEP, MOST_POINTS), 1)


def _faded(points: float, state: Json) -> float:
    left = points * min(weight(state["at"]) / weight(time.time()), 1) if points else 0
    return round(left, 1) if left >= 1 else 0


def _opening(key: str) -> bytes:
    return f"[{json.dumps(key)}, ".encode()


def _parsed(line: bytes) -> tuple[str, Json] | None:
    try:
        key, state = json.loads(line)
    except (ValueError, TypeError):
        return None
    return (key, state) if isinstance(state, dict) and state.keys() >= {"at", "muted", "points"} else None
