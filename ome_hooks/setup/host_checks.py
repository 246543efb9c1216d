"""Whether the hosts reach this installation."""

import os
import shutil
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from ome_hooks.errors import OmeError
from ome_hooks.registration import Finding
from ome_hooks.setup import trial
from ome_hooks.setup.installation import host_setup
from ome_hooks.setup.plan import Plan
from ome_hooks.usage import journal
from ome_hooks.workspace import Workspace

NO_HOST = Finding("warning", "No host was found.", "Install Codex, Claude Code or Hermes, then run `ome init`.")


def on_path(program: str) -> list[Finding]:
    """A frame tells the agent to run a bare `ome`."""
    folder, first = os.path.dirname(program), shutil.which("ome")
    if not first:
        return [Finding("warning", "`ome` is not on PATH, so agents cannot read a rule.", f"Add {folder} to PATH.")]
    if not os.path.samefile(first, program):
        fix = f"Remove it (`npm uninstall -g oh-my-experience` if it is that), or put {folder} before it."
        return [Finding("warning", f"Another `ome` comes first on PATH, so agents will run {first}.", fix)]
    return []


def last_fired(data_dir: str, names: list[str]) -> dict[str, str]:
    fired: dict[str, str] = {}
    try:
        for entry in journal.newest_first(data_dir):
            if entry["host"] in names and entry["kind"] not in ("feedback", "mute"):
                fired.setdefault(entry["host"], datetime.fromtimestamp(entry["at"], UTC).isoformat(timespec="seconds"))
            if len(fired) == len(names):
                break
    except OSError:
        pass  # the library's checks name the cause
    return fired


def status(name: str, fired: str | None) -> dict[str, Any]:
    host = host_setup(name)
    commands = host.commands()
    described = {"provider": name, "name": host.TITLE, "root": str(host.home())}
    return described | {"installed": bool(commands), "commands": commands, "lastFired": fired}


def check(
    workspace: Workspace, name: str, fired: str | None, registration: Callable[[str], Plan], timeout: int
) -> tuple[dict[str, Any], list[Finding]]:
    """A host is `working` only once it has itself called the hook; until then it is at best `waiting`."""
    host, again = host_setup(name), f"Run `ome init --provider {name}`."
    state: dict[str, Any] = {"provider": name, "name": host.TITLE, "lastFired": fired, "trust": None}
    try:
        state |= status(name, fired)
        if not state["installed"]:
            absent = Finding("warning", f"{host.TITLE} has no hook of ours in its settings.", again)
            aside = absent._replace(fix=f"That is right if it has the marketplace plugin. Otherwise: {again}")
            return state | {"state": "not registered"}, [aside if fired else absent]
        plan = registration(name)
        findings, state["trust"] = host.inspect()
    except (OmeError, OSError) as error:
        return state | {"state": "broken"}, [Finding("error", f"{host.TITLE}: {error}", again)]

    for command in state["commands"]:
        try:
            state["durationMs"] = trial.run(workspace, command, timeout).milliseconds
        except OmeError as error:
            findings.append(Finding("error", f"{host.TITLE}'s hook {error}.", again))
        except OSError as error:
            findings.append(
                Finding("warning", f"{host.TITLE}'s hook was not tried: {error}.", "Free the cache folder.")
            )
    if stale := sorted({what for changed in plan.changes.values() for what in changed}):
        findings.append(Finding("warning", f"Missing or out of date in {host.TITLE}: {', '.join(stale)}.", again))

    if any(found.level == "error" for found in findings):
        return state | {"state": "broken"}, findings
    skipped = state["trust"] in ("untrusted", "modified")
    if not fired and not findings:
        findings.append(Finding("warning", f"{host.TITLE} has not called the hook yet.", host.NEXT_STEP))
    return state | {"state": "working" if fired and not skipped else "waiting"}, findings
