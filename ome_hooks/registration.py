"""What `ome init`, `ome uninstall` and `ome doctor` need of a host. Each adapter's `setup.py` provides it.

A host only describes its entries and files; `ome_hooks.setup` does the writing.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, Literal, NamedTuple, Protocol

#: What our MCP server and our Hermes plugin are called.
NAME = "ome"


class Launcher(NamedTuple):
    """How a host starts us."""

    program: str
    timeout: int
    windows: bool = os.name == "nt"


class Finding(NamedTuple):
    level: Literal["error", "warning"]
    message: str
    fix: str


class Inspection(NamedTuple):
    """What only this host can tell of its hooks."""

    findings: list[Finding]
    #: Whether the user has approved them, where the host asks for that.
    trust: str | None = None


@dataclass
class Entry:
    """Something of ours inside one list or table of a settings file. Either method may return a note for the user."""

    what: str
    path: Path
    keys: tuple[str, ...]

    def empty(self) -> Any:
        return []

    def displaced_libraries(self) -> list[str]:
        """The libraries that are named by what `add` would replace."""
        return []

    def add(self, section: Any) -> str | None:
        return None

    def remove(self, section: Any, before: Any) -> str | None:
        """`before` is the section as it was before the first `ome init`."""
        return None


@dataclass
class Item(Entry):
    value: str

    def add(self, section: list[Any]) -> None:
        if self.value not in section:
            section.append(self.value)

    def remove(self, section: list[Any], before: list[Any]) -> None:
        if self.value in section and self.value not in before:
            section.remove(self.value)


@dataclass
class McpServer(Entry):
    server: dict[str, Any]

    def empty(self) -> Any:
        return {}

    def add(self, section: dict[str, Any]) -> str | None:
        if NAME not in section:
            section[NAME] = self.server
        elif self._is_ours(section[NAME]):
            section[NAME]["command"] = self.server["command"]
        else:
            return f"{self.path} has another MCP server named {NAME}, so ours is not registered. Rename that one."
        return None

    def remove(self, section: dict[str, Any], before: dict[str, Any]) -> None:
        if self._is_ours(section.get(NAME)) and NAME not in before:
            del section[NAME]

    @staticmethod
    def _is_ours(server: Any) -> bool:
        return isinstance(server, dict) and is_ome(str(server.get("command"))) and server.get("args") == ["mcp"]


class HostSetup(Protocol):
    TITLE: str
    #: What the user has to do once the hooks are registered.
    NEXT_STEP: str

    def home(self) -> Path: ...

    def entries(self, launcher: Launcher) -> list[Entry]: ...

    def files(self, launcher: Launcher, tools: Callable[[], object]) -> dict[Path, str]:
        """Whole files of ours, apart from the skill. `tools()` gives the schemas of the agent tools."""

    def commands(self) -> list[list[str]]:
        """Each different hook command that is registered now, as the host would start it."""

    def inspect(self) -> Inspection: ...


def hook_arguments(host: str) -> list[str]:
    return ["hook", "run", "--provider", host]


def is_ome(program: str) -> bool:
    """Ours or oh-my-experience's. A Windows path splits at either kind of slash."""
    return PureWindowsPath(program).stem.partition("@")[0] in ("ome", "oh-my-experience")


def folder_from(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()
