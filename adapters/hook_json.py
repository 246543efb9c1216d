"""The hook protocol that Codex and Claude Code share."""

from __future__ import annotations

from ome_hooks.hosts import Event, first_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ome_hooks.hosts import Json

PROMPT = "UserPromptSubmit"
#: Codex counts its cap in UTF-8 bytes, Claude Code in UTF-16 units.
CAP = 10_000
#: How the prompts start that a host writes itself.
NOT_TYPED = ("<task-notification>", "<subagent_notification>", "<system-reminder>", "<local-command-")


def read(payload: Json) -> Event | None:
    name = payload.get("hook_event_name", PROMPT)
    session = first_text(payload, "session_id", "sessionId")
    cwd = first_text(payload, "cwd", "working_directory")
    if payload.get("agent_id"):
        return None
    if name == PROMPT:
        prompt = first_text(payload, "prompt", "userPrompt", "input", "user_prompt")
        typed = prompt and not prompt[:200].lstrip().startswith(NOT_TYPED)
        return Event("prompt", name, session, cwd, prompt) if prompt and typed else None
    if name == "SessionStart" and payload.get("source") in ("compact", "clear"):
        return Event("compacted", name, session, cwd)
    return None


def reply(event: Event, context: str, notice: str) -> Json:
    """Codex drops the whole reply for one key that it does not know."""
    answer: Json = {}
    if context:
        answer["hookSpecificOutput"] = {"hookEventName": event.name, "additionalContext": context}
    if notice:
        answer["systemMessage"] = notice
    return answer


def fits_in_bytes(context: str) -> bool:
    return len(context.encode()) <= CAP
