"""What each journal entry adds to the rollup."""

from __future__ import annotations

import time
from math import log

from ome_hooks.usage import DAY, cooling
from ome_hooks.usage.rollup import ALL_TIME, COUNTERS, NO_PROJECT

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from typing import Any

    Json = dict[str, Any]

#: Each rating, and the column that counts it.
RATINGS = {"helpful": "helpful", "used": "used", "not_helpful": "notHelpful", "outdated": "outdated", "wrong": "wrong"}
POSITIVE = ("helpful", "used")
#: Hook times are counted in buckets, each this much wider than the last.
BUCKET_RATIO = 1.1

_TEXT, _NUMBER = (str, type(None)), (int, float)
_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("kind", "host", "key", "rating", "verdict"), (str,)),
    **dict.fromkeys(("session", "project", "model", "note"), _TEXT),
    **dict.fromkeys(("at", "ms", "chars", "droppedByLowConfidence", "digest"), _NUMBER),
    **dict.fromkeys(("cards", "terms"), (list,)),
}


def well_formed(entry: Json) -> bool:
    """Checked first, so that a foreign line is skipped whole and never counted in part."""
    if not ({"at", "kind", "host"} <= entry.keys() and _typed(entry) and entry["at"] >= DAY):
        return False
    needed = {"key", "digest", "verdict"} if entry["kind"] == "stop" else {"key", "digest"}
    return (entry["kind"] != "feedback" or entry.get("rating") in RATINGS) and all(
        type(card) is dict and needed <= card.keys() and _typed(card) for card in entry.get("cards", ())
    )


def _typed(fields: Json) -> bool:
    for name, value in fields.items():
        if name in _TYPES:
            kind = type(value)
            if kind not in _TYPES[name] or (kind in _NUMBER and not 0 <= value < 1 << 32):
                return False
            if (kind is str and not _storable(value)) or (name == "terms" and not all(map(_storable, value))):
                return False
    return True


def _storable(text: object) -> bool:
    """SQLite takes no text with a lone surrogate."""
    return type(text) is str and (text.isascii() or text.encode(errors="replace").decode() == text)


class Tally:
    """Counts a batch of entries in memory, inside the caller's transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._now = time.time()
        self._rows: dict[str, dict[tuple[Any, ...], dict[str, float]]] = {table: {} for table in COUNTERS}
        #: For each card, the keys of its rows of heat in this batch.
        self._heated: dict[str, set[tuple[Any, ...]]] = {}
        #: The cards whose line in the cooling table may have changed.
        self.touched: set[str] = set()
        #: Whether a model cited a card for the first time, which gives meaning to all its earlier silence.
        self.new_speaker = False

    def add(self, entry: Json) -> None:
        kind = entry["kind"]
        place = (int(entry["at"] // DAY), entry["host"], entry.get("project") or NO_PROJECT)
        if "error" in entry:
            self._add("activity", place, errors=1, timeouts=entry["error"] == "timeout")
        if kind in ("prompt", "tool"):
            self._add("activity", place, charsInjected=entry.get("chars", 0))
        if kind == "prompt":
            self._prompt(entry, place)
        for card in entry.get("cards", ()):
            if kind in ("prompt", "tool"):
                self._shown(entry, card, place)
            elif kind == "stop":
                self._judged(entry, card, place)
            elif kind == "feedback":
                self._rated(entry, card, place)
            elif kind == "mute":
                self._muted(entry, card["key"])

    def save(self) -> None:
        for table, rows in self._rows.items():
            keys, counts = COUNTERS[table]
            for key, row in list(rows.items()) if keys[0] == "day" else ():
                self._add(table, (ALL_TIME, *key[1:]), **row)
            if rows:
                slots = ", ".join("?" * len(keys + counts))
                sums = ", ".join(f"{name} = {name} + excluded.{name}" for name in counts)
                self._db.executemany(
                    f"INSERT INTO {table} VALUES ({slots}) ON CONFLICT ({', '.join(keys)}) DO UPDATE SET {sums}",
                    [(*key, *[row.get(name, 0) for name in counts]) for key, row in rows.items()],
                )

    def _add(self, table: str, key: tuple[Any, ...], **counts: float) -> None:
        row = self._rows[table].setdefault(key, {})
        for name, count in counts.items():
            row[name] = row.get(name, 0) + count

    def _prompt(self, entry: Json, place: tuple[int, str, str]) -> None:
        # A prompt that failed has no `chars`, and one whose cards were all shown before did find something.
        abstained = entry.get("chars") == 0 and not entry.get("withheld")
        self._add("activity", place, prompts=1, abstained=abstained, dropped=entry.get("droppedByLowConfidence", 0))
        if "ms" in entry:
            self._add("times", (*place, round(log(max(entry["ms"], 0.1), BUCKET_RATIO))), calls=1)

    def _shown(self, entry: Json, card: Json, place: tuple[int, str, str]) -> None:
        day, host, project = place
        self._add("activity", place, shown=1, afterTools=entry["kind"] == "tool")
        self._add("cards", (day, card["key"], host), recalls=1, traced="away" in card, away=bool(card.get("away")))
        self._trace(card, project, recalls=1)

    def _judged(self, entry: Json, card: Json, place: tuple[int, str, str]) -> None:
        verdict, speaker = "used" if card["verdict"] == "used" else "ignored", f"{entry['host']}/{entry.get('model')}"
        if verdict == "used" and self._db.execute("INSERT OR IGNORE INTO citing VALUES (?)", [speaker]).rowcount:
            self.new_speaker = True
        place = (*place[:2], card.get("project") or NO_PROJECT)
        if self._settle(entry.get("session"), card, place, verdict, verdict == "used"):
            self._heat(entry, card, place[2], speaker, "used" if verdict == "used" else "against", 1)

    def _rated(self, entry: Json, card: Json, place: tuple[int, str, str]) -> None:
        key, rating = card["key"], entry["rating"]
        self._settle(entry.get("session"), card, place, "used" if rating == "used" else None, rating in POSITIVE)
        if rating != "used":
            self._add("cards", (place[0], key, place[1]), **{RATINGS[rating]: 1})
        row = [key, card["digest"], rating, entry["at"], entry.get("note")]
        self._db.execute("INSERT INTO ratings VALUES (?, ?, ?, ?, ?)", row)
        if rating in POSITIVE:
            self._lift(key)
        else:
            self._heat(entry, card, place[2], cooling.PERSON, "against", cooling.BAD_RATING)

    def _muted(self, entry: Json, key: str) -> None:
        if entry.get("muted"):
            self._db.execute("INSERT OR IGNORE INTO muted VALUES (?)", [key])
        else:
            self._db.execute("DELETE FROM muted WHERE card = ?", [key])
        self.touched.add(key)

    def _settle(
        self, session: str | None, card: Json, place: tuple[int, str, str], verdict: str | None, positive: bool
    ) -> bool:
        """Count feedback once for one card in one conversation; a rating given outside any stands for itself.

        A later change is counted where the first feedback was, so that no day or host goes below zero.
        True if the verdict is new.
        """
        key = card["key"]
        query = "SELECT card, day, host, project, verdict, positive FROM verdicts WHERE session = ? ORDER BY day"
        earlier = self._db.execute(query, [session]).fetchall() if session else []
        own = next((row for row in earlier if row[0] == key), None)
        turns_positive = positive and not any(row[5] for row in earlier)
        first = earlier[0][1:4] if earlier else place
        self._add("activity", first, conversationsWithFeedback=not earlier, positiveConversations=turns_positive)

        (day, host, project), before = (own[1:4], own[4]) if own else (place, None)
        after = before if before == "used" else verdict or before
        change = {name: (after == name) - (before == name) for name in ("used", "ignored")}
        self._add("cards", (day, key, host), covered=not own, **change)
        self._add("activity", (day, host, project), **change)
        self._trace(card, project, **change)
        if session:
            row = [session, key, day, host, project, after, positive or bool(own and own[5])]
            self._db.execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        return after != before

    def _trace(self, card: Json, project: str, **counts: float) -> None:
        self._add("sources", (card["key"], "project", project), **counts)
        self._add("sources", (card["key"], "version", card["digest"]), **counts)
        for term in card.get("terms", ()):
            self._add("sources", (card["key"], "term", term), **counts)

    def _heat(self, entry: Json, card: Json, project: str, speaker: str, column: str, times: float) -> None:
        key = (card["key"], card["digest"], project, speaker)
        self._add("heat", key, **{column: times * cooling.weight(min(entry["at"], self._now))})
        self._heated.setdefault(card["key"], set()).add(key)
        self.touched.add(card["key"])

    def _lift(self, card: str) -> None:
        for key in self._heated.pop(card, ()):
            del self._rows["heat"][key]
        self._db.execute("DELETE FROM heat WHERE card = ?", [card])
        self.touched.add(card)
