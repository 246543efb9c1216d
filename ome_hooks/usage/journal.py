"""The journal: one line for each hook call that mattered, in one file a day. It holds no prompt text by default.

Every entry has `v`, `at`, `kind` and `host`; most have `session`, `project` and `cards`. The kinds:

- `prompt`, `tool`: the cards that were shown, `chars` injected, and `ms` taken;
- `stop`: the cards that an answer `used` or left `ignored`, each with that `verdict`;
- `feedback`: a `rating`; `mute`: whether the cards are now `muted`;
- `error`: a call that failed before its kind was known. The cause is in `error`, as it may be on any other entry.
"""

from __future__ import annotations

import json
import os
import time

from ome_hooks import usage
from ome_hooks.files import append_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

VERSION = 1
_BLOCK = 1 << 16


def folder(data_dir: str) -> str:
    return usage.path(data_dir, "journal")


def segment_name(at: float) -> str:
    return time.strftime("%Y-%m-%d.jsonl", time.gmtime(at))


def segments(data_dir: str) -> list[str]:
    """Their names, oldest first."""
    names = os.listdir(folder(data_dir)) if os.path.isdir(folder(data_dir)) else []
    return sorted(name for name in names if name.endswith(".jsonl") and name[:10].replace("-", "").isdigit())


def append(data_dir: str, entry: dict[str, Any]) -> None:
    """Raises OSError on a full or read-only disk."""
    now = time.time()
    append_line(os.path.join(folder(data_dir), segment_name(now)), {"v": VERSION, "at": round(now, 3), **entry})


def newest_first(data_dir: str) -> Iterator[dict[str, Any]]:
    """Torn and foreign lines are skipped."""
    for name in reversed(segments(data_dir)):
        for line in _backwards(os.path.join(folder(data_dir), name)):
            try:
                entry = json.loads(line)
            except (ValueError, RecursionError):
                continue
            if isinstance(entry, dict) and entry.get("v") == VERSION and {"at", "kind", "host"} <= entry.keys():
                yield entry


def _backwards(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        end, rest = file.seek(0, os.SEEK_END), b""
        while end:
            start = file.seek(max(end - _BLOCK, 0))
            rest, *lines = (file.read(end - start) + rest).split(b"\n")
            yield from reversed(lines)
            end = start
        yield rest
