"""Codex skips a hook until its user approves it. We report that state, and never grant it."""

import json
import os
import re
import shutil
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ome_hooks import __version__
from ome_hooks.registration import Entry, Finding, Inspection

from .. import hook_settings

REVIEW = "Start `codex` and trust the ome hooks in the review that it opens (or type /hooks). Until then it skips them."
_PATIENCE_SECONDS = 15


def inspect() -> Inspection:
    try:
        # With plugins on, Codex would fetch a catalogue.
        listed = ask("hooks/list", {"cwds": [os.getcwd()]}, "-c", "features.plugins=false")["data"][0]["hooks"]
    except (OSError, ValueError, LookupError):
        message = "Codex could not be asked whether it trusts the hooks: `codex app-server` gave no answer."
        return Inspection([Finding("warning", message, REVIEW)], "unknown")
    ours = [hook for hook in listed if hook_settings.is_ours(hook)]
    if not ours or not all(hook.get("enabled", True) for hook in ours):
        fix = "Switch them on under /hooks in Codex, and remove any `hooks = false` from [features] in config.toml."
        return Inspection([Finding("error", "Codex has the hooks switched off.", fix)], "disabled")
    states = {hook["trustStatus"] for hook in ours}
    for state, cause in {"modified": "changed since they were approved", "untrusted": "not been approved"}.items():
        if state in states:
            return Inspection([Finding("warning", f"Codex skips the hooks: they have {cause}.", REVIEW)], state)
    return Inspection([], "trusted")


def ask(method: str, params: dict[str, Any], *options: str) -> Any:
    """The result of one call to Codex's app server."""
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "ome", "version": __version__}}},
        {"method": "initialized"},
        {"id": 2, "method": method, "params": params},
    ]
    pipe, command = subprocess.PIPE, [shutil.which("codex") or "codex", *options, "app-server"]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as server:
        assert server.stdin
        assert server.stdout
        watchdog = threading.Timer(_PATIENCE_SECONDS, server.terminate)
        watchdog.start()
        try:
            server.stdin.write("".join(f"{json.dumps(request)}\n" for request in requests).encode())
            server.stdin.flush()
            answer: Any = next((line for line in map(json.loads, server.stdout) if line.get("id") == 2), {})
        finally:
            watchdog.cancel()
            server.terminate()
    return answer["result"]


@dataclass
class Approvals(Entry):
    """Codex's record of approvals, by each hook's position. Those of our hooks go when the hooks do."""

    hooks_file: Path

    def empty(self) -> Any:
        return {}

    def remove(self, section: dict[str, Any], before: dict[str, Any]) -> str | None:
        ours_in, moved = set(), False
        for event, group, at, handler in hook_settings.registered(self.hooks_file):
            if hook_settings.is_ours(handler):
                ours_in.add(event)
                section.pop(f"{self.hooks_file}:{re.sub(r'(?<=.)(?=[A-Z])', '_', event).lower()}:{group}:{at}", None)
            elif event in ours_in:
                moved = True
        return "Hooks that stood after ours have moved up, so Codex will ask you to review them." if moved else None
