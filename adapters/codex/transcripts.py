"""Codex: what a person typed, from the rollout files."""

from collections.abc import Iterator
from pathlib import Path

from ome_hooks.transcripts import Session, Typed, file_sessions, rows, seconds, texts

from ..hook_json import NOT_TYPED
from .setup import home

#: The editor extension puts the open files before this line.
_REQUEST = "## My request for Codex:"


def sessions(since: float, faults: list[str]) -> Iterator[Session]:
    paths = [path for folder in ("sessions", "archived_sessions") for path in home().glob(f"{folder}/**/rollout-*")]
    if compressed := sum(path.suffix == ".zst" for path in paths):
        faults.append(f"{compressed} compressed transcripts in {home()} are skipped; unpack them with `zstd -d`.")
    return file_sessions((path for path in paths if path.suffix == ".jsonl"), since, faults, _session)


def _session(path: Path) -> Session | None:
    match next(rows(path, b'"session_meta"'), None):
        case {"payload": {"thread_source": "subagent"} | {"source": {"subagent": _}}}:
            return None
        case {"payload": {"id": str(name), "cwd": str(cwd), "git": {"repository_url": str(remote)}}}:
            return Session(name, cwd, _typed(path), remote)
        case {"payload": {"id": str(name), "cwd": str(cwd)}}:
            return Session(name, cwd, _typed(path))
    return None


def _typed(path: Path) -> Iterator[Typed]:
    for row in rows(path, b'"UserMessage"', b'"user_message"'):
        match row:
            # Conversations from earlier releases stay on disk, and have the second form.
            case {
                "type": "event_msg",
                "payload": {"type": "item_completed", "item": {"type": "UserMessage", "content": content}}
                | {"type": "user_message", "message": content},
            }:
                text = "\n".join(texts(content)).rpartition(_REQUEST)[2].strip()
                if text and not text.startswith(NOT_TYPED):
                    yield Typed(seconds(row.get("timestamp")), text)
