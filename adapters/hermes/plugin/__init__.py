"""The Hermes plugin. It runs in Hermes' own Python, so it reaches ome only by starting the installed program."""

import json
import logging
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from . import tools

_SHELL_AND_EDIT_TOOLS = ("terminal", "write_file", "patch")
_TOOL_TIMEOUT_SECONDS = 60
_log = logging.getLogger(__name__)


def register(ctx: Any) -> None:
    ctx.register_hook("pre_llm_call", _before_turn)
    ctx.register_hook("post_llm_call", _after_turn)
    ctx.register_hook("transform_tool_result", _after_tool)
    tools.register(ctx, _run)


def _before_turn(conversation_history: Any = (), **fields: Any) -> dict[str, str] | None:
    injected = [kept for entry in conversation_history or () if (kept := _injected(entry))]
    context = _hook("pre_llm_call", fields | {"conversation_history": injected})
    return {"context": context} if context else None


def _after_turn(conversation_history: Any = (), **fields: Any) -> None:
    _hook("post_llm_call", fields)


def _after_tool(tool_name: str = "", args: Any = None, **fields: Any) -> str | None:
    if tool_name not in _SHELL_AND_EDIT_TOOLS or not isinstance(fields.get("result"), str):
        return None
    context = _hook("transform_tool_result", fields, tool_name=tool_name, tool_input=args)
    return f"{fields['result']}\n\n{context}" if context else None


def _injected(entry: dict[str, Any]) -> dict[str, Any] | None:
    """The part of a history entry that may hold our text. A whole history can run to megabytes."""
    if entry.get("api_content"):
        return {"role": entry.get("role"), "api_content": entry["api_content"]}
    if entry.get("role") == "tool" and (at := str(entry.get("content")).find("# OME ")) >= 0:
        return {"role": "tool", "content": str(entry["content"])[at:]}
    return None


def _hook(event: str, extra: dict[str, Any], **tool: Any) -> str:
    """The reply's context, for a payload in the shape of Hermes' shell hooks. A failure never holds up a turn."""
    payload = {"hook_event_name": event, "session_id": extra.get("session_id"), "cwd": _folder(), "extra": extra}
    try:
        reply = json.loads(_run(["hook", "run", "--provider", "hermes"], json.dumps(payload | tool, default=str)))
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        _log.warning("ome did not answer (%s). Run `ome doctor`.", error)
        return ""
    if notice := reply.get("notice"):  # Hermes has no place of its own for a line to the user
        print(notice, file=sys.stderr)
    return str(reply.get("context", ""))


def _run(arguments: list[str], stdin: str) -> str:
    launcher = json.loads(Path(__file__).with_name("launcher.json").read_bytes())
    # These describe Hermes' Python, and would break ours.
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONHOME", "PYTHONPATH")}
    return subprocess.run(
        [launcher["program"], *arguments],
        input=stdin,
        cwd=_folder(),
        env=environment,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=launcher["timeout"] if arguments[0] == "hook" else _TOOL_TIMEOUT_SECONDS,
    ).stdout


def _folder() -> str:
    """Hooks are not told the session's folder, and a gateway serves many sessions from one process."""
    try:
        from agent.runtime_cwd import resolve_agent_cwd  # type: ignore[import-not-found]
    except ImportError:  # it is not part of Hermes' plugin interface
        folder = os.path.expanduser(os.environ.get("TERMINAL_CWD", ""))
        return os.path.abspath(folder if os.path.isdir(folder) else ".")
    return os.path.abspath(str(resolve_agent_cwd()))
