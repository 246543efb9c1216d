"""Codex: where its settings are, and what we add to them."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ome_hooks.files import read_json_object
from ome_hooks.registration import Entry, Finding, Inspection, Launcher, McpServer, folder_from

from .. import hook_settings
from . import NAME, trust

TITLE = "Codex"
NEXT_STEP = trust.REVIEW
EVENTS = hook_settings.EVERY_HOST | {"PostToolUse": "Bash|apply_patch"}
#: Codex starts an MCP server with only the variables that it asks for, and these choose the library.
_VARIABLES = ["OH_MY_EXPERIENCE_DATA_DIR", "OME_HOME", "OH_MY_EXPERIENCE_CONFIG_HOME", "OME_CONFIG_HOME"]


def home() -> Path:
    return folder_from("CODEX_HOME", "~/.codex")


def entries(launcher: Launcher) -> list[Entry]:
    write = hook_settings.powershell_command if launcher.windows else hook_settings.shell_command
    handler = {"type": "command", "command": write(launcher.program, NAME), "timeout": launcher.timeout}
    return [
        *hook_settings.entries(_hooks(), EVENTS, handler),
        McpServer("MCP server", _config(), ("mcp_servers",), _server(launcher)),
        trust.Approvals("hook approvals", _config(), ("hooks", "state"), _hooks()),
    ]


def files(launcher: Launcher, tools: Callable[[], object]) -> dict[Path, str]:
    return {}


def commands() -> list[list[str]]:
    return hook_settings.commands(_hooks())


def inspect() -> Inspection:
    if unknown := sorted(read_json_object(_hooks()).keys() - {"hooks", "description"}):
        message = f"Codex ignores all of {_hooks()}, because it does not know the key {unknown[0]!r}."
        return Inspection([Finding("error", message, "Remove that key.")])
    return trust.inspect()


def _server(launcher: Launcher) -> dict[str, Any]:
    import tomlkit  # slow to import, and `ome hook status` has no need of it

    # Among dotted keys, tomlkit would open a [table], which swallows the keys that follow it.
    dotted = _config().is_file() and re.search(rb"(?m)^\s*mcp_servers\s*\.", _config().read_bytes())
    server: dict[str, Any] = tomlkit.inline_table() if dotted else {}
    server.update(command=launcher.program, args=["mcp"], env_vars=_VARIABLES)
    return server


def _config() -> Path:
    return home() / "config.toml"


def _hooks() -> Path:
    return home() / "hooks.json"
