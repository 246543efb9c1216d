"""Claude Code: what a person typed, from the session files. Subagents' files lie a level deeper, and are not read."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ome_hooks.transcripts import Session, Typed, file_sessions, rows, seconds, texts

from ..hook_json import NOT_TYPED
from .setup import home

#: Echoes of slash and shell commands, the editor's notes and interruptions. No field marks them in every release.
_ECHOES = (*NOT_TYPED, "<command-", "<bash-", "<ide_", "[Request interrupted")
_DECLINED = "The user doesn't want to proceed"
_REASON = "To tell you how to proceed, the user said:"


def sessions(since: float, faults: list[str]) -> Iterator[Session]:
    return file_sessions(home().glob("projects/*/*.jsonl"), since, faults, _session)


def _session(path: Path) -> Session | None:
    # The folder's name will not do: `shop-api` and `shop/api` are spelled alike there.
    for row in rows(path, b'"cwd"'):
        match row:
            case {"cwd": str(cwd)}:
                return Session(path.stem, cwd, _typed(path))
    return None


def _typed(path: Path) -> Iterator[Typed]:
    for row in rows(path, b'"user"', b'"queued_command"'):
        parts = [part.strip() for part in _parts(row)]
        if text := "\n".join(part for part in parts if part and not part.startswith(_ECHOES)):
            yield Typed(seconds(row.get("timestamp")), text)


def _parts(row: object) -> list[str]:
    if not isinstance(row, dict) or not _by_a_person(row):
        return []
    match row:
        case {"attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": prompt} as queued}:
            return texts(prompt) if _by_a_person(queued) else []  # typed while the agent was working
        case {"type": "user", "message": {"content": [{"type": "tool_result", "content": str(result)}, *_]}}:
            return [result.partition(_REASON)[2]] if result.startswith(_DECLINED) else []
        case {"type": "user", "message": {"content": content}} if "toolUseResult" not in row:
            return texts(content)
    return []


def _by_a_person(row: dict[str, Any]) -> bool:
    origin = row.get("origin")
    if isinstance(origin, dict) and origin.get("kind") != "human":
        return False
    return row.get("promptSource") != "system" and not any(map(row.get, ("isSidechain", "isMeta", "isCompactSummary")))
