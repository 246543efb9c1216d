"""What one conversation has been shown, as a file of appended lines."""

from __future__ import annotations

import json
import os
import zlib

from ome_hooks.files import append_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

VERSION = 1


class Conversation:
    """Without a session id, or on a disk that cannot be written, nothing is remembered and recall goes on."""

    def __init__(self, data_dir: str, session: str | None) -> None:
        self._path = session and os.path.join(data_dir, "usage", "conversations", f"{_file_name(session)}.jsonl")

    def seen(self) -> dict[str, dict[str, Any]]:
        """The line that first showed each mark since the last compaction."""
        seen: dict[str, dict[str, Any]] = {}
        for line in self._lines():
            if line.get("compacted"):
                seen.clear()
            for mark in line.get("forgotten", ()):
                seen.pop(mark, None)
            for mark in line.get("shown", ()):
                seen.setdefault(mark, line)
        return seen

    def claim(self, shown: dict[str, str]) -> bool:
        """Record marks, each with a text that the history holds while the model can see it.

        False if another hook got there first: a plugin's and a settings file's run side by side.
        """
        token = os.urandom(4).hex()
        self._append({"shown": shown, "by": token})
        seen = self.seen()
        return any(mark not in seen or seen[mark].get("by") == token for mark in shown)

    def compacted(self) -> None:
        if self.seen():
            self._append({"compacted": True})

    def keep_only(self, history: str) -> None:
        """Forget what the history no longer holds."""
        if gone := [mark for mark, line in self.seen().items() if line["shown"][mark] not in history]:
            self._append({"forgotten": gone})

    def _append(self, line: dict[str, Any]) -> None:
        try:
            if self._path:
                append_line(self._path, {"v": VERSION, **line})
        except OSError:
            pass

    def _lines(self) -> list[dict[str, Any]]:
        try:
            with open(self._path or "", "rb") as file:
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


def _file_name(session: str) -> str:
    safe = "".join(char for char in session[:64] if char.isascii() and (char.isalnum() or char in "-_"))
    return safe if safe == session else f"{safe}-{zlib.crc32(session.encode(errors='replace')):08x}"
