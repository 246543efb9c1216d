"""Hermes: payloads in, replies out. Our plugin sends them in the shape of Hermes' own shell hooks."""

from __future__ import annotations

import json

from ome_hooks.hosts import Event, first_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ome_hooks.hosts import Json

NAME = "hermes"
#: A turn that Hermes takes with itself, under the user's session id. Its answer is no verdict on a card.
_SELF_REVIEW = "Review the conversation above"
#: How the messages start that Hermes writes itself.
NOT_TYPED = ("[ASYNC DELEGATION", "[IMPORTANT:", "[SYSTEM:", _SELF_REVIEW)
_CAP = 10_000


def recognises(payload: Json) -> bool:
    return isinstance(payload.get("extra"), dict) or "user_message" in payload


def read(payload: Json) -> Event | None:
    extra = payload.get("extra")
    fields = payload | extra if isinstance(extra, dict) else payload
    name = fields.get("hook_event_name") or ("post_llm_call" if "assistant_response" in fields else "pre_llm_call")
    session, cwd = first_text(fields, "session_id"), first_text(fields, "cwd")
    message = first_text(fields, "user_message") or ""
    opening = message[:200].lstrip()
    if fields.get("platform") == "subagent" or opening.startswith(_SELF_REVIEW):
        return None
    if name == "transform_tool_result":
        return _after_tool(Event("tool", name, session, cwd), fields)
    if name == "post_llm_call":
        event = Event("stop", name, session, cwd, first_text(fields, "assistant_response") or "")
        event.model = first_text(fields, "model")
        return event
    if name != "pre_llm_call" or not message or opening.startswith(NOT_TYPED):
        return None
    event = Event("prompt", name, session, cwd, message)
    if isinstance(history := fields.get("conversation_history"), list):
        # Hermes keeps what hooks added in `api_content`; a tool's result is rewritten in place.
        sent = [
            first_text(entry, "api_content", "content" if entry.get("role") == "tool" else "")
            for entry in history
            if isinstance(entry, dict)
        ]
        event.remembered = "\n".join(filter(None, sent))
    return event


def _after_tool(event: Event, fields: Json) -> Event | None:
    """A result is JSON inside a string, and Hermes may add a hint after it. `status` is `ok` even for a failure."""
    tool, arguments = fields.get("tool_name"), fields.get("tool_input") or fields.get("args")
    try:
        result, _ = json.JSONDecoder().raw_decode(first_text(fields, "result") or "")
    except ValueError:
        return None
    if not isinstance(arguments, dict) or not isinstance(result, dict):
        return None
    event.failed = bool(result.get("exit_code") or result.get("error"))
    if tool == "terminal":
        event.command = first_text(arguments, "command") or ""
        event.text = "\n".join(first_text(result, part) or "" for part in ("output", "error"))
    elif tool in ("write_file", "patch") and not event.failed:
        from ..hook_json import patched_files

        path = first_text(arguments, "path")
        event.files = [path] if path else patched_files(first_text(arguments, "patch") or "")
    return event


def fits(context: str) -> bool:
    return len(context) <= _CAP


def reply(event: Event, context: str, notice: str) -> Json:
    """Hermes has no place for a line naming the cards. A notice alone is a complaint, which the plugin prints."""
    return {"context": context} if context else {"notice": notice} if notice else {}
