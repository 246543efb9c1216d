"""What every command shares: the options that stand anywhere, the workspace they name, and printing."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Annotated, Any, NamedTuple

import orjson
import typer

from ome_hooks.errors import OmeError
from ome_hooks.locations import data_dir_or_home
from ome_hooks.workspace import Workspace

Scope = Annotated[str, typer.Option("--scope", help="Which library: global or project.")]

_PROGRESS_AFTER_SECONDS = 0.5
# A card from a cloned repository must not steer the terminal.
_CONTROLS = dict.fromkeys({*range(32), *range(127, 160)} - {9, 10})


class Options(NamedTuple):
    json: bool = False
    data_dir: str | None = None
    cwd: str | None = None


options: ContextVar[Options] = ContextVar("options")


def workspace(despite_broken_settings: bool = False) -> Workspace:
    given = options.get().data_dir
    opened = Workspace(data_dir_or_home(given) if despite_broken_settings else given, options.get().cwd)
    if not os.path.isdir(opened.cwd):
        raise OmeError(f"--cwd: {opened.cwd} is not a folder.")
    return opened


def emit(data: object, text: str | Callable[[], str]) -> None:
    """Print `data` under --json, otherwise the text for people."""
    if options.get().json:
        print(orjson.dumps(data, option=orjson.OPT_INDENT_2).decode())
    else:
        print((text if isinstance(text, str) else text()).translate(_CONTROLS))


def warnings(result: Mapping[str, Any]) -> list[str]:
    return [f"Warning: {warning}" for warning in result["warnings"]]


def fail(error: OmeError) -> int:
    if options.get().json:
        details = {"details": error.details} if error.details else {}
        message = str(error).encode(errors="replace").decode()
        emit({"ok": False, "error": {"message": message, "code": error.code, **details}}, "")
    else:
        print(f"ome: {error}".translate(_CONTROLS), file=sys.stderr)
    return 1


def read_input(path: str) -> bytes:
    """A file's bytes, or standard input for `-`."""
    if path == "-":
        return sys.stdin.buffer.read()
    with open(path, "rb") as file:
        return file.read()


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a callback for (done, total). A bar appears on a terminal once the work has proved long."""
    started = time.monotonic()
    shown: list[Callable[[int, int], None]] = []

    def report(done: int, total: int) -> None:
        if not shown and time.monotonic() - started > _PROGRESS_AFTER_SECONDS:
            from rich.console import Console
            from rich.progress import Progress

            bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            task = bar.add_task(description)
            shown.append(lambda done, total: bar.update(task, completed=done, total=total))
        for update in shown:
            update(done, total)

    with ExitStack() as stack:
        yield report if sys.stderr.isatty() else lambda done, total: None
