"""Claude Code: where its settings are, and what we add to them."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ome_hooks.files import read_json_object
from ome_hooks.registration import Entry, Finding, Inspection, Item, Launcher, McpServer, folder_from, hook_arguments

from .. import hook_settings
from . import NAME

TITLE = "Claude Code"
NEXT_STEP = "Start a new Claude Code session."
EVENTS = hook_settings.EVERY_HOST | {
    "PostToolUse": "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit",
    "PostToolUseFailure": "Bash|PowerShell",
}
#: The frame's `Rule:` command, which only reads.
PERMISSION = "Bash(ome experience show *)"


def home() -> Path:
    return folder_from("CLAUDE_CONFIG_DIR", "~/.claude")


def entries(launcher: Launcher) -> list[Entry]:
    state = (home() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
    server = {"type": "stdio", "command": launcher.program, "args": ["mcp"]}
    return [
        *hook_settings.entries(_settings(), EVENTS, _handler(launcher)),
        Item("permission", _settings(), ("permissions", "allow"), PERMISSION),
        McpServer("MCP server", state, ("mcpServers",), server),
    ]


def files(launcher: Launcher, tools: Callable[[], object]) -> dict[Path, str]:
    return {}


def commands() -> list[list[str]]:
    return hook_settings.commands(_settings())


def inspect() -> Inspection:
    off = Finding("error", "Claude Code runs no hooks at all.", f"Remove disableAllHooks from {_settings()}.")
    return Inspection([off] if read_json_object(_settings()).get("disableAllHooks") else [])


def _settings() -> Path:
    return home() / "settings.json"


def _handler(launcher: Launcher) -> dict[str, Any]:
    start: dict[str, Any] = {"command": hook_settings.shell_command(launcher.program, NAME)}
    if launcher.windows:  # the shell there is Git Bash or PowerShell, whichever is installed; this form needs neither
        start = {"command": launcher.program, "args": hook_arguments(NAME)}
    return {"type": "command", **start, "timeout": launcher.timeout}
