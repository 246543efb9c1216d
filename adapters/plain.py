"""Any other program that sends a plain `UserPromptSubmit`, or a bare prompt as oh-my-experience accepts it."""

from __future__ import annotations

from . import hook_json
from .hook_json import fits_in_bytes as fits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ome_hooks.hosts import Event, Json

__all__ = ["NAME", "fits", "read", "recognises", "reply"]

NAME = "unknown"
read = hook_json.read


def recognises(payload: Json) -> bool:
    if "hook_event_name" in payload:
        return bool(payload["hook_event_name"] == hook_json.PROMPT)
    return not payload.keys() & {"conversation_id", "workspace_roots", "hookName", "event"}


def reply(event: Event, context: str, notice: str) -> Json:
    return hook_json.reply(event, context, "")
