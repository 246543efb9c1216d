"""What one conversation has been shown and what it made of it, as a file of appended lines."""

from __future__ import annotations

import json
import os
import zlib

from ome_hooks import usage
from ome_hooks.files import append_line
from ome_hooks.locations import LIBRARY_FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

VERSION = 1
FOLDER = "conversations"


class Conversation:
    """Without a session id, or on a disk that cannot be written, nothing is remembered and recall goes on."""

    def __init__(self, data_dir: str, session: str | None) -> None:
        #: The session id, made fit for a file name and for the journal.
        self.name = _name(session) if session else None
        self._path = usage.path(data_dir, FOLDER, f"{self.name}.jsonl") if session else ""

    def seen(self) -> dict[str, Json]:
        """The line that first showed each mark since the last compaction."""
        seen: dict[str, Json] = {}
        for line in self._lines():
            if line.get("compacted"):
                seen.clear()
            for mark in line.get("forgotten", ()):
                seen.pop(mark, None)
            for mark in line.get("shown", ()):
                seen.setdefault(mark, line)
        return seen

    def claim(self, shown: dict[str, str], cards: list[Json]) -> bool:
        """Record marks, each with a text that the history holds while the model can see it, and the cards among them.

        False if another hook got there first: a plugin's and a settings file's run side by side.
        """
        token = os.urandom(4).hex()
        self._append({"shown": shown, "cards": cards, "by": token})
        seen = self.seen()
        return any(mark not in seen or seen[mark].get("by") == token for mark in shown)

    def compacted(self) -> None:
        if self.seen():
            self._append({"compacted": True})

    def keep_only(self, history: str) -> None:
        """Forget what the history no longer holds."""
        if gone := [mark for mark, line in self.seen().items() if line["shown"][mark] not in history]:
            self._append({"forgotten": gone})

    def cards(self) -> dict[str, Json]:
        """Every card ever shown here, by key: its latest showing, with its `verdict` so far."""
        cards: dict[str, Json] = {}
        verdicts: dict[str, str] = {}
        for line in self._lines():
            cards |= {card["key"]: card for card in line.get("cards", ())}
            verdicts |= line.get("judged", {})
        return {key: card | {"verdict": verdicts.get(key)} for key, card in cards.items()}

    def judge(self, answer: str) -> list[Json]:
        """The cards whose verdict this answer changes. `ignored` can become `used`, and never the other way."""
        changed = [
            card | {"verdict": verdict}
            for card in self.cards().values()
            if card["verdict"] not in ("used", verdict := "used" if _cites(answer, card["link"]) else "ignored")
        ]
        if changed:
            self._append({"judged": {card["key"]: card["verdict"] for card in changed}})
        return changed

    def _append(self, line: Json) -> None:
        try:
            if self._path:
                append_line(self._path, {"v": VERSION, **line})
        except OSError:
            pass

    def _lines(self) -> list[Json]:
        try:
            with open(self._path, "rb") as file:
                raw = file.read().splitlines()
        except OSError:
            return []
        lines = []
        for text in filter(None, raw):
            try:
                lines.append(json.loads(text))
            except ValueError:
                continue
        return [line for line in lines if isinstance(line, dict) and line.get("v") == VERSION]


def _cites(answer: str, target: str) -> bool:
    """Models often percent-encode the spaces and Chinese characters of a link that they copy, or shorten its path."""
    if "%" in answer and not (target.isascii() and " " not in target and "%" not in target):
        from urllib.parse import unquote

        answer, target = unquote(answer), unquote(target)
    spellings = [target]
    if target.startswith(home := os.path.expanduser("~/")):
        spellings.append(f"~/{target.removeprefix(home)}")
    owner, folder, inside = target.rpartition(f"{LIBRARY_FOLDER}/")
    if folder and owner != home:
        tails = [f"{owner[at + 1 :]}{folder}{inside}" for at, character in enumerate(owner) if character == "/"]
        spellings += [opening + tail for tail in tails for opening in ("(", "<", "(./", "<./")]
    return any(map(answer.__contains__, spellings))


def _name(session: str) -> str:
    safe = "".join(char for char in session[:64] if char.isascii() and (char.isalnum() or char in "-_"))
    return safe if safe == session else f"{safe}-{zlib.crc32(session.encode(errors='replace')):08x}"
