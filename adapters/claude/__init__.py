"""Claude Code: payloads in, replies out."""

from __future__ import annotations

from ..hook_json import CAP, read, reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ome_hooks.hosts import Json

__all__ = ["NAME", "fits", "read", "recognises", "reply"]

NAME = "claude"


def recognises(payload: Json) -> bool:
    return "prompt_id" in payload or "/projects/" in str(payload.get("transcript_path")).replace("\\", "/")


def fits(context: str) -> bool:
    return len(context.encode("utf-16-le")) <= 2 * CAP
