from typing import Annotated

import typer

from ome_hooks.cli import door
from ome_hooks.files import parse_json

app = typer.Typer(help="List and call the tools that agents get.")


@app.command("list")
def list_() -> None:
    """List the tools; with --json, their schemas too."""
    from ome_hooks.api import tools

    described = tools.described()
    lines = [f"{tool['name']:16} {tool['description'].partition('. ')[0].rstrip('.')}." for tool in described]
    door.emit({"ok": True, "tools": described}, "\n".join(lines))


@app.command()
def call(
    name: str,
    provider: Annotated[str, typer.Option(help="The calling host, whose assembly variable applies.")] = "agent",
    session: Annotated[str | None, typer.Option(help="The host's id of the conversation.")] = None,
) -> None:
    """Call one tool with a JSON object of arguments on standard input, and print its JSON reply."""
    from ome_hooks.api import tools

    door.options.set(door.options.get()._replace(json=True))
    arguments = parse_json(door.read_input("-").strip() or b"{}", "The tool's input")
    door.emit(tools.call(door.workspace(), name, arguments, tools.Caller(provider, session)), "")
