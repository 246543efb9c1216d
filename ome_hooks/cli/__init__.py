"""The command line: parse, call one operation, print. A failure is one line, never a traceback."""

import argparse
import os
import sys
from importlib import import_module

import typer

from ome_hooks.cli import commands, door
from ome_hooks.errors import OmeError

_HELP = """Remind coding agents of reviewed lessons at the moment they apply.

Every command also takes --json, --data-dir DIR (the global library) and --cwd DIR (where to act).
"""


def run(arguments: list[str]) -> int:
    try:
        arguments = _take_shared_options(arguments)
        status = _app(arguments)(args=arguments or ["--help"], prog_name="ome", standalone_mode=False)
    except OmeError as error:
        return door.fail(error)
    except typer.Abort:
        return door.fail(OmeError("Cancelled.", "cancelled"))
    except typer.TyperException as error:
        usage = getattr(error, "format_message", error.__str__)()
        return door.fail(OmeError(" ".join(usage.split()) or "A command is missing. Try --help.", "usage"))
    except (OSError, UnicodeError) as error:
        return door.fail(OmeError(str(error), "io_error"))
    return status if isinstance(status, int) else 0


def _take_shared_options(arguments: list[str]) -> list[str]:
    """These may stand anywhere on the line, as in oh-my-experience."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--format", choices=["json", "text"])
    parser.add_argument("--data-dir", "--dataDir")
    parser.add_argument("--cwd")
    end = arguments.index("--") if "--" in arguments else len(arguments)
    door.options.set(door.Options(json="--json" in arguments[:end]))
    try:
        shared, rest = parser.parse_known_args(arguments[:end])
    except argparse.ArgumentError as error:
        raise OmeError(str(error), "usage") from None
    door.options.set(door.Options(shared.json or shared.format == "json", shared.data_dir, shared.cwd))
    return ["version"] if rest in (["-v"], ["--version"]) else rest + arguments[end:]


def _app(arguments: list[str]) -> typer.Typer:
    """Only the command that is called is imported; help and completion need them all."""
    names = sorted(file[:-3] for file in os.listdir(commands.__path__[0]) if file.endswith(".py") and file[0] != "_")
    called = [name for name in arguments[:1] if name in names]
    app = typer.Typer(help=_HELP, add_completion=not called, context_settings={"help_option_names": ["-h", "--help"]})
    app.callback()(lambda: None)
    for name in called or names:
        command: typer.Typer = import_module(f"{commands.__name__}.{name}").app
        # A Typer with a help text is a group of subcommands; one without holds a single command of the module's name.
        app.add_typer(command, name=name if isinstance(command.info.help, str) else None)
    return app


for _stream in (sys.stdout, sys.stderr):
    if hasattr(_stream, "reconfigure"):
        _stream.reconfigure(encoding="utf-8", errors="replace")
