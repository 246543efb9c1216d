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
_SHELLS = ("Bash", "PowerShell")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_PATCH_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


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
    if name == "Stop":
        event = Event("stop", name, session, cwd, first_text(payload, "last_assistant_message") or "")
        event.model = first_text(payload, "model")
        return event
    if name in ("PostToolUse", "PostToolUseFailure") and not payload.get("is_interrupt"):
        return _after_tool(Event("tool", name, session, cwd), payload)
    return None


def _after_tool(event: Event, payload: Json) -> Event | None:
    """Claude Code reports a failure as an event of its own. Codex gives a command's output and no exit code."""
    tool, arguments, response = payload.get("tool_name"), payload.get("tool_input"), payload.get("tool_response")
    if not isinstance(arguments, dict):
        return None
    event.failed = event.name == "PostToolUseFailure"
    if isinstance(response, dict):
        output = "\n".join(first_text(response, stream) or "" for stream in ("stdout", "stderr"))
    else:
        output = first_text(payload, "tool_response", "error") or ""
    if tool in _SHELLS:
        event.command, event.text = first_text(arguments, "command") or "", output
    elif tool == "apply_patch" and "Success" in output:
        event.files = patched_files(first_text(arguments, "command") or "")
    elif tool in _EDITORS and not event.failed and (path := first_text(arguments, "file_path", "notebook_path")):
        event.files = [path]
    return event


def patched_files(patch: str) -> list[str]:
    """The files of a patch in Codex's format, which Hermes takes too."""
    return [line.partition(": ")[2].strip() for line in patch.splitlines() if line.startswith(_PATCH_HEADS)]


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
