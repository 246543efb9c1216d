"""What the hook needs of a host. Each folder of `adapters/` provides it, and is loaded by name."""

from __future__ import annotations

import os
import sys

from ome_hooks.errors import OmeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    Json = dict[str, Any]

    class Adapter(Protocol):
        NAME: str

        def recognises(self, payload: Json) -> bool:
            """Whether a payload that came without `--provider` is this host's."""

        def read(self, payload: Json) -> Event | None:
            """None for what calls for no answer: other events, subagents, and text that no person typed."""

        def fits(self, context: str) -> bool:
            """Whether the host passes this much text to the model uncut."""

        def reply(self, event: Event, context: str, notice: str) -> Json:
            """`context` is for the model and `notice` for the user; either may be empty."""


HOSTS = ("codex", "claude", "hermes")
#: Answers a plain `UserPromptSubmit` from any other host.
PLAIN = "plain"


class Event:
    """One thing that happened in a host: `prompt`, `compacted`, `stop` or `tool`."""

    def __init__(self, kind: str, name: str, session: str | None, cwd: str | None, text: str = "") -> None:
        self.kind = kind
        #: The host's own name for the event.
        self.name = name
        self.session = session
        self.cwd = cwd and file_name(cwd)
        #: The prompt, the final answer, or a tool's output.
        self.text = text
        #: Where a host has no compaction event: what its history still holds of the text that we injected.
        self.remembered: str | None = None
        #: The model that gave the final answer.
        self.model: str | None = None
        #: The shell command that ran, and whether the host knows that it failed.
        self.command = ""
        self.failed = False
        #: The files that a tool edited.
        self.files: list[str] = []


def checked(name: str, *others: str) -> str:
    """A host's name as a user gave it. `others` are words that may stand in its place."""
    if name not in (*HOSTS, *others):
        raise OmeError(f"There is no host {name!r}. Give one of {', '.join([*HOSTS, *others])}.", "not_found")
    return name


def adapter(name: str) -> Adapter:
    module = f"ome_hooks.adapters.{name}"
    __import__(module)  # `importlib` would be one more import on every prompt
    return sys.modules[module]


def file_name(text: str) -> str:
    """A path from a payload, as this process must spell it: under `LC_ALL=C` that is not as Unicode."""
    return text if text.isascii() else os.fsdecode(text.encode(errors="surrogateescape"))


def first_text(payload: Json, *keys: str) -> str | None:
    return next((value for key in keys if isinstance(value := payload.get(key), str) and value), None)
