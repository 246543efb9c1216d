"""Our hooks in the settings format that Codex and Claude Code share."""

import re
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from ome_hooks.files import read_json_object
from ome_hooks.registration import Entry, hook_arguments, is_ome

#: Events, each with the tools that it is wanted for.
Events = dict[str, str | None]
Handler = dict[str, Any]

EVERY_HOST: Events = {"UserPromptSubmit": None, "SessionStart": None, "Stop": None}
_POWERSHELL = re.compile(r"try \{ & (.*) \} catch \{\}; exit 0")


def shell_command(program: str, host: str) -> str:
    """Exit status 2 blocks a prompt, and Python exits with it when a script is missing."""
    return f"{shlex.join([program, *hook_arguments(host)])} || true"


def powershell_command(program: str, host: str) -> str:
    """Without `&`, a quoted path is a string. PowerShell also ends a string at a typographic quote."""
    quoted = re.sub("['‘’‚‛]", r"\g<0>\g<0>", program)
    return f"try {{ & '{quoted}' {' '.join(hook_arguments(host))} }} catch {{}}; exit 0"


def entries(path: Path, events: Events, handler: Handler) -> list[Entry]:
    return [Hook("hooks", path, ("hooks", event), matcher, handler) for event, matcher in events.items()]


@dataclass
class Hook(Entry):
    """Codex trusts a hook by its content and position, so ours stays where it is and nothing goes before another."""

    matcher: str | None
    handler: Handler

    def displaced_libraries(self) -> list[str]:
        given = [options(handler) or [] for event, *_, handler in registered(self.path) if event == self.keys[-1]]
        pairs = (pair for words in given for pair in pairwise(part for word in words for part in _parts(word)))
        return [value for option, value in pairs if option in ("--data-dir", "--dataDir")]

    def add(self, section: list[Any]) -> None:
        wanted = ({"matcher": self.matcher} if self.matcher else {}) | {"hooks": [self.handler]}
        found = [(group, handler) for group, handler in _handlers(section) if options(handler) is not None]
        for group, handler in found[1:]:
            _drop(section, group, handler)
        if not found:
            section.append(wanted)
        elif len(found[0][0]["hooks"]) == 1:
            found[0][0].update(wanted)
        else:
            found[0][1].clear()
            found[0][1].update(self.handler)

    def remove(self, section: list[Any], before: list[Any]) -> None:
        for group, handler in list(_handlers(section)):
            if is_ours(handler):
                _drop(section, group, handler)


def options(handler: Handler) -> list[str] | None:
    """What follows `ome hook run`; None for any other command, and for a user's own pipeline around it."""
    command = str(handler.get("command")).removesuffix(" || true")
    if wrapped := _POWERSHELL.fullmatch(command):
        command = wrapped[1]
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.escape = True, ""  # a backslash is part of a Windows path
    try:
        words = [command, *map(str, handler["args"])] if isinstance(handler.get("args"), list) else list(lexer)
    except ValueError:
        return None
    if any(word and not word.strip(lexer.punctuation_chars) for word in words):
        return None
    starts = (at for at, word in enumerate(words) if is_ome(word) and words[at + 1 : at + 3] == ["hook", "run"])
    return next((words[at + 3 :] for at in starts), None)


def is_ours(handler: Handler) -> bool:
    """oh-my-experience's entry names no provider."""
    return "--provider" in (options(handler) or ())


def registered(path: Path) -> Iterator[tuple[str, int, int, Handler]]:
    """Every handler in a file, after its event, its group's position and its own."""
    hooks = read_json_object(path).get("hooks")
    for event, groups in hooks.items() if isinstance(hooks, dict) else ():
        for number, group in enumerate(groups if isinstance(groups, list) else ()):
            for at, (_, handler) in enumerate(_handlers([group])):
                yield event, number, at, handler


def commands(path: Path) -> list[list[str]]:
    ours = (_started_as(handler) for *_, handler in registered(path) if is_ours(handler))
    return [list(command) for command in dict.fromkeys(ours)]


def _parts(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("--") else [word]


def _started_as(handler: Handler) -> tuple[str, ...]:
    if "args" in handler:
        return handler["command"], *handler["args"]
    if _POWERSHELL.fullmatch(handler["command"]):
        return shutil.which("pwsh") or "powershell", "-NoProfile", "-Command", handler["command"]
    return "/bin/sh", "-c", handler["command"]


def _handlers(groups: list[Any]) -> Iterator[tuple[dict[str, Any], Handler]]:
    for group in groups:
        if isinstance(group, dict) and isinstance(group.get("hooks"), list):
            yield from ((group, handler) for handler in group["hooks"] if isinstance(handler, dict))


def _drop(groups: list[Any], group: dict[str, Any], handler: Handler) -> None:
    group["hooks"] = [other for other in group["hooks"] if other is not handler]
    if not group["hooks"]:
        groups[:] = [other for other in groups if other is not group]
