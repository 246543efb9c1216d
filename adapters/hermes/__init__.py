"""Hermes: payloads in, replies out. Our plugin sends them in the shape of Hermes' own shell hooks."""

from __future__ import annotations

from ome_hooks.hosts import Event, first_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ome_hooks.hosts import Json

NAME = "hermes"
#: How the messages start that Hermes writes itself.
NOT_TYPED = ("[ASYNC DELEGATION", "[IMPORTANT:", "[SYSTEM:", "Review the conversation above")
_CAP = 10_000


def recognises(payload: Json) -> bool:
    return isinstance(payload.get("extra"), dict) or "user_message" in payload


def read(payload: Json) -> Event | None:
    extra = payload.get("extra")
    fields = payload | extra if isinstance(extra, dict) else payload
    name = fields.get("hook_event_name") or ("post_llm_call" if "assistant_response" in fields else "pre_llm_call")
    message = first_text(fields, "user_message") or ""
    if fields.get("platform") == "subagent" or message[:200].lstrip().startswith(NOT_TYPED):
        return None
    if name != "pre_llm_call" or not message:
        return None
    event = Event("prompt", name, first_text(fields, "session_id"), first_text(fields, "cwd"), message)
    if isinstance(history := fields.get("conversation_history"), list):
        # Hermes keeps what hooks added in `api_content`; a tool's result is rewritten in place.
        sent = [
            first_text(entry, "api_content", "content" if entry.get("role") == "tool" else "")
            for entry in history
            if isinstance(entry, dict)
        ]
        event.remembered = "\n".join(filter(None, sent))
    return event


def fits(context: str) -> bool:
    return len(context) <= _CAP


def reply(event: Event, context: str, notice: str) -> Json:
    """Hermes has no place for a notice to the user."""
    return {"context": context} if context else {}
