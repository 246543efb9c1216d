"""The agent tools and the /pc command. This runs in Hermes' own Python, and reaches `ome` only by starting it."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from subprocess import TimeoutExpired
from typing import Any

#: Runs `ome` with these arguments and this standard input, in the session's folder, and returns what it printed.
Run = Callable[[list[str], str], str]

_USAGE = 'Usage: /pc call prepare_context {"query": "..."}'
_STATUS = {"invalid_request": 422, "not_found": 404}


def register(ctx: Any, run: Run) -> None:
    """`tools.json` is the output of `ome tool list --json`."""
    for tool in json.loads(Path(__file__).with_name("tools.json").read_bytes())["tools"]:
        name = "powercontext_prepare_context" if tool["name"] == "prepare_context" else f"ome_{tool['name']}"
        schema = {"name": name, "description": tool["description"], "parameters": tool["inputSchema"]}
        ctx.register_tool(name=name, toolset="ome", schema=schema, handler=partial(_handle, run, tool["name"]))
    for name in ("pc", "powercontext"):
        ctx.register_command(name, partial(_command, run), "Prepare context from your ome libraries")


def _handle(run: Run, name: str, arguments: dict[str, Any], session_id: str | None = None, **_: object) -> str:
    return _call(run, name, json.dumps(arguments), f"--session={session_id or ''}")


def _command(run: Run, line: str) -> str:
    words = line.split(maxsplit=2)
    return _call(run, "prepare_context", "".join(words[2:])) if words[:2] == ["call", "prepare_context"] else _USAGE


def _call(run: Run, name: str, arguments: str, *options: str) -> str:
    """Hermes knows a failed call by a top-level `error`."""
    try:
        reply = json.loads(run(["tool", "call", name, "--provider", "hermes", "--json", *options], arguments))
    except (OSError, ValueError, TimeoutExpired):
        reply = {"error": {"message": "ome gave no answer. Run `ome doctor`.", "code": "unavailable"}}
    if error := reply.get("error"):
        code = "invalid_request" if error["code"] == "invalid_input" else error["code"]
        reply = {"error": error["message"], "code": code}
        reply |= {"status": _STATUS[code]} if code in _STATUS else {}
    return json.dumps(reply, ensure_ascii=False)
