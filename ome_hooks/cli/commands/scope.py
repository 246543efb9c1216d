from typing import Annotated, Any

import typer

from ome_hooks.api import scopes
from ome_hooks.cli import door
from ome_hooks.errors import OmeError

app = typer.Typer(help="Scopes, and which of them read each other.")
Id = Annotated[str, typer.Argument(metavar="ID")]
Ends = Annotated[list[str], typer.Argument(metavar="[FROM] TO", help="Without FROM, the scope of this folder.")]


@app.command()
def create(
    scope_id: Id,
    path: Annotated[str | None, typer.Option(metavar="DIR", help="A library's folder, such as a team's clone.")] = None,
) -> None:
    """Create a named scope."""
    _report(scopes.create(door.workspace(), scope_id, path))


@app.command("list")
def list_() -> None:
    """List the scopes; * marks the one of this folder."""
    listing = scopes.list_scopes(door.workspace())
    rows = [f"{'*' if scope['id'] == listing['current'] else ' '} {_line(scope)}" for scope in listing["scopes"]]
    door.emit(listing, "\n".join(rows + door.warnings(listing)))


@app.command()
def link(ends: Ends) -> None:
    """Let one scope read another's cards, memories and profile."""
    _report(scopes.link(door.workspace(), *_target_first(ends)))


@app.command()
def unlink(ends: Ends) -> None:
    """Stop one scope from reading another."""
    _report(scopes.unlink(door.workspace(), *_target_first(ends)))


@app.command()
def remove(scope_id: Id) -> None:
    """Free an id and drop the links to it. Its files stay."""
    removed = scopes.remove(door.workspace(), scope_id)
    door.emit(removed, f"Removed {scope_id}. Its files are still in {removed['path']}.")


def _target_first(ends: list[str]) -> list[str]:
    if len(ends) > 2:
        raise OmeError("Name the scope to read, or the reading scope and then the one to read.", "usage")
    return ends[::-1]


def _report(outcome: dict[str, Any]) -> None:
    door.emit(outcome, _line(outcome["scope"]))


def _line(scope: dict[str, Any]) -> str:
    reads = f"  (reads {', '.join(scope['references'])})" if scope["references"] else ""
    return f"{scope['id']}  {scope['path']}{'' if scope['exists'] else ' (missing)'}{reads}"
