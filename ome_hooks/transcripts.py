"""What a scan needs of a host: each `adapters/<host>/transcripts.py` has a `sessions(since, faults)`."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import orjson

#: A longer row is a tool's output or a picture, and is passed over without being held in memory.
LONGEST_ROW = 16 << 20


class Typed(NamedTuple):
    """A message that a person typed."""

    at: float
    text: str


class Session(NamedTuple):
    id: str
    cwd: str | None
    #: Nothing is read until this is iterated, so another project's conversation is never read.
    messages: Iterator[Typed]
    #: The Git remote, which still names the project after a worktree is removed.
    remote: str | None = None


def file_sessions(
    paths: Iterable[Path], since: float, faults: list[str], read: Callable[[Path], Session | None]
) -> Iterator[Session]:
    for path in sorted(paths):
        try:
            if path.is_file() and path.stat().st_mtime >= since and (session := read(path)):
                yield session
        except OSError as error:
            faults.append(f"{path} is skipped: {error.strerror}")


def rows(path: Path, *marks: bytes) -> Iterator[Any]:
    """The JSON lines that hold one of the marks. A host that is still writing, or was killed, leaves a torn one."""
    with open(path, "rb", buffering=1 << 16) as file:
        while line := file.readline(LONGEST_ROW):
            if any(map(line.__contains__, marks)):
                try:
                    yield orjson.loads(line)
                except orjson.JSONDecodeError:
                    continue


def seconds(timestamp: object) -> float:
    try:
        return datetime.fromisoformat(str(timestamp)).timestamp()
    except ValueError:
        return 0


def texts(content: object) -> list[str]:
    """The text of a message's content, which is a string or a list of parts."""
    if not isinstance(content, list):
        return [content] if isinstance(content, str) else []
    parts = [part for part in content if isinstance(part, dict) and part.get("type") == "text"]
    return [part["text"] for part in parts if isinstance(part.get("text"), str)]
