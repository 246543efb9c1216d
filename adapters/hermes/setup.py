"""Hermes: where its settings are, and the plugin that we put beside them."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ome_hooks.errors import OmeError
from ome_hooks.files import read_json_object
from ome_hooks.registration import NAME, Entry, Finding, Inspection, Launcher, folder_from, hook_arguments

TITLE = "Hermes"
NEXT_STEP = "Start a new Hermes session, and restart its gateway if you run one."
_SOURCE = Path(__file__).with_name("plugin")


def home() -> Path:
    root = folder_from("HERMES_HOME", os.path.expandvars("%LOCALAPPDATA%/hermes") if os.name == "nt" else "~/.hermes")
    chosen = root / "active_profile"
    profile = chosen.read_text(encoding="utf-8").strip() if chosen.is_file() else ""
    return root if profile in ("", "default") else root / "profiles" / profile


def entries(launcher: Launcher) -> list[Entry]:
    return [_Switch("plugin", _config(), ("plugins", key), key == "enabled") for key in ("enabled", "disabled")]


def files(launcher: Launcher, tools: Callable[[], object]) -> dict[Path, str]:
    written = {"launcher.json": {"program": launcher.program, "timeout": launcher.timeout}, "tools.json": tools()}
    copied = [*_SOURCE.glob("*.py"), _SOURCE / "plugin.yaml"]
    return {_plugin() / source.name: source.read_text(encoding="utf-8") for source in copied} | {
        _plugin() / name: json.dumps(content, indent=2) + "\n" for name, content in written.items()
    }


def commands() -> list[list[str]]:
    program = read_json_object(_plugin() / "launcher.json").get("program")
    return [[program, *hook_arguments("hermes")]] if program else []


def inspect() -> Inspection:
    import yaml  # slow to import, and `ome hook status` has no need of it

    try:
        plugins = yaml.safe_load(_config().read_bytes())["plugins"]
        enabled = NAME in plugins["enabled"] and NAME not in (plugins.get("disabled") or ())
    except (FileNotFoundError, LookupError, TypeError):
        enabled = False
    except yaml.YAMLError:
        raise OmeError(f"{_config()} is not valid YAML.") from None
    off = Finding("error", "Hermes has the plugin switched off.", f"Run `hermes plugins enable {NAME}`.")
    return Inspection([] if enabled else [off])


@dataclass
class _Switch(Entry):
    """Hermes loads a plugin that is in one list and not in the other."""

    listed: bool

    def add(self, section: list[Any]) -> None:
        if not self.listed:
            self.remove(section, [])
        elif NAME not in section:
            section.insert(0, NAME)  # at the end it would land below the comment that opens the next setting

    def remove(self, section: list[Any], before: list[Any]) -> None:
        if NAME in section:
            section.remove(NAME)


def _config() -> Path:
    return home() / "config.yaml"


def _plugin() -> Path:
    return home() / "plugins" / NAME
