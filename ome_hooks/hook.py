"""`ome hook run`: one payload in, one JSON object out, exit status 0, whatever happens and always in time.

Imports are most of its time. While nothing has changed on disk, it loads only the standard library and PyStemmer.
"""

from __future__ import annotations

import _thread
import gc
import json
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from ome_hooks.hosts import Adapter, Json

#: The timeout that we register with the hosts. It is part of what Codex's user approves, so it never changes.
HOST_TIMEOUT_SECONDS = 5
LONGEST_DEADLINE_MS = 4500
LARGEST_PAYLOAD = 16 << 20
_PIPE_BYTES = 1 << 16
_BUILDING_SHARE = 0.85  # of the deadline; the rest is for answering from what was built
_PATIENCE_SECONDS = 1.5  # with a stdin that stays open and says nothing
_LAST_WORDS_SECONDS = 0.3  # for the journal, once the reply is out


def run(arguments: list[str]) -> NoReturn:
    gc.disable()
    call = _Call(_option(arguments, "--provider"), _option(arguments, "--data-dir") or _option(arguments, "--dataDir"))
    _thread.start_new_thread(call.watch_the_clock, ())
    try:
        call.finish(call.answer())
    except BaseException as error:
        call.finish({}, _cause(error))


class _Call:
    def __init__(self, provider: str | None, data_dir: str | None) -> None:
        self.provider, self.data_dir = provider, data_dir
        self.started = time.monotonic()
        self.deadline = self.started + _PATIENCE_SECONDS
        self.record: Json = {"host": provider or "unknown"}
        self.finishing = _thread.allocate_lock()

    def answer(self) -> Json:
        payload = self._payload()
        if not (host := self._host(payload)) or not (event := host.read(payload)):
            return {}
        self.record["host"] = host.NAME

        from ome_hooks import events
        from ome_hooks.workspace import Workspace

        workspace = Workspace(self.data_dir, event.cwd)
        self.data_dir = workspace.data_dir
        allowed = min(workspace.settings["retrieval.hookTimeoutMs"], LONGEST_DEADLINE_MS) / 1000
        self.deadline = self.started + allowed
        workspace.cache.deadline = self.started + allowed * _BUILDING_SHARE
        reply = events.handle(workspace, host, event, self.record)
        if workspace.warnings:
            self.record["error"] = workspace.warnings[0][1][:200]
        return reply

    def _payload(self) -> Json:
        data = os.read(0, _PIPE_BYTES)
        self.deadline = self.started + LONGEST_DEADLINE_MS / 1000

        from ome_hooks.errors import OmeError
        from ome_hooks.files import parse_json

        try:
            payload = parse_json(data, "the payload")  # whole already: no need to wait until stdin is closed
        except OmeError:
            data += sys.stdin.buffer.read(LARGEST_PAYLOAD + 1 - len(data))
            if len(data) > LARGEST_PAYLOAD:
                raise OmeError(f"the payload is larger than {LARGEST_PAYLOAD >> 20} MB") from None
            payload = parse_json(data, "the payload")
        if not isinstance(payload, dict):
            raise OmeError("the payload is not a JSON object")
        return payload

    def _host(self, payload: Json) -> Adapter | None:
        from ome_hooks.hosts import HOSTS, PLAIN, adapter

        if self.provider in HOSTS:
            return adapter(self.provider)
        return next((host for host in map(adapter, (*HOSTS, PLAIN)) if host.recognises(payload)), None)

    def watch_the_clock(self) -> None:
        """Ends the process even while it waits on an open stdin or a stalled disk."""
        while (left := self.deadline - time.monotonic()) > 0:
            time.sleep(min(left, 0.05))
        if self.finishing.locked():  # the reply is out, and the journal's disk has stalled
            _leave_soon()
        self.finish({}, "timeout")

    def finish(self, reply: Json, error: str | None = None) -> NoReturn:
        self.finishing.acquire()  # never released: only one of the two threads answers
        try:
            sys.stdout.write(json.dumps(reply) + "\n")
            sys.stdout.flush()
            if error:
                _thread.start_new_thread(_leave_soon, ())
                self.record = {"kind": "error"} | self.record | {"error": error}
            if "kind" in self.record:
                from ome_hooks import locations
                from ome_hooks.usage import journal

                self.record["ms"] = round(1000 * (time.monotonic() - self.started), 1)
                journal.append(locations.data_dir_or_home(self.data_dir), self.record)
        finally:
            os._exit(0)  # tearing the interpreter down would add a tenth to every prompt


def _leave_soon() -> NoReturn:
    time.sleep(_LAST_WORDS_SECONDS)
    os._exit(0)


def _option(arguments: list[str], name: str) -> str | None:
    """Unknown and malformed flags are ignored: a usage error's exit status would block the prompt."""
    for at, argument in enumerate(arguments):
        if argument == name and at + 1 < len(arguments):
            return arguments[at + 1]
        if argument.startswith(f"{name}="):
            return argument.partition("=")[2]
    return None


def _cause(error: BaseException) -> str:
    """Only messages that cannot quote the prompt go into the journal."""
    from ome_hooks.errors import OmeError

    return str(error)[:200] if isinstance(error, OmeError | OSError) else type(error).__name__
