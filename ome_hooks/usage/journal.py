"""The journal: one line for each hook call that mattered, in one file a day. It holds no prompt text by default."""

from __future__ import annotations

import json
import os
import time

from ome_hooks.files import append_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

VERSION = 1


def folder(data_dir: str) -> str:
    return os.path.join(data_dir, "usage", "journal")


def append(data_dir: str, entry: dict[str, Any]) -> None:
    """Raises OSError on a full or read-only disk."""
    now = time.time()
    segment = os.path.join(folder(data_dir), time.strftime("%Y-%m-%d.jsonl", time.gmtime(now)))
    append_line(segment, {"v": VERSION, "at": round(now, 3), **entry})


def newest_first(data_dir: str) -> Iterator[dict[str, Any]]:
    """Torn and foreign lines are skipped."""
    names = os.listdir(folder(data_dir)) if os.path.isdir(folder(data_dir)) else []
    for name in sorted((name for name in names if name.endswith(".jsonl")), reverse=True):
        with open(os.path.join(folder(data_dir), name), "rb") as file:
            lines = file.readlines()
        for line in reversed(lines):
            try:
                entry = json.loads(line)
            except ValueError:
                continue
            if isinstance(entry, dict) and entry.get("v") == VERSION:
                yield entry
