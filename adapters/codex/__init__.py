"""Codex: payloads in, replies out."""

from __future__ import annotations

from ..hook_json import fits_in_bytes as fits
from ..hook_json import read, reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ome_hooks.hosts import Json

__all__ = ["NAME", "fits", "read", "recognises", "reply"]

NAME = "codex"


def recognises(payload: Json) -> bool:
    return "hook_event_name" in payload and ("turn_id" in payload or "rollout-" in str(payload.get("transcript_path")))
