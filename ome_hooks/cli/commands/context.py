import sys
from typing import Annotated, Any

import typer

from ome_hooks.cli import door
from ome_hooks.cli.records import ScopeId, chosen
from ome_hooks.errors import OmeError
from ome_hooks.files import parse_json

app = typer.Typer(help="Assemble memories, experiences, profiles and topics.")


@app.command()
def prepare(
    query: Annotated[list[str] | None, typer.Argument(help="The task or question.")] = None,
    assembly: Annotated[str | None, typer.Option(metavar="JSON", help="The sections, and what to show.")] = None,
    max_bytes: Annotated[int | None, typer.Option(help="From 512 to 32768; 8000 by default.")] = None,
    scope: Annotated[str | None, typer.Option(help="global or project; by default, that of this folder.")] = None,
    scope_id: ScopeId = None,
    request: Annotated[str | None, typer.Option(metavar="FILE|-", help="A JSON request; options override it.")] = None,
) -> None:
    """Print the context for a query. --json gives the reply of POST /v1/context/prepare."""
    from ome_hooks.api import context

    if not query and request is None:
        raise OmeError('Give a query, as in `ome context prepare "fix the client"`, or --request FILE.', "usage")
    asked = {} if request is None else parse_json(door.read_input(request), "The request")
    if not isinstance(asked, dict):
        raise OmeError("The request must be a JSON object.", "invalid_request")
    workspace = door.workspace()
    given: dict[str, Any] = {"query": " ".join(query)} if query else {}
    if scope is not None or scope_id is not None:
        given["scope_id"] = workspace.scope_id_of(chosen(scope, scope_id))
    if assembly is not None:
        given["assembly"] = parse_json(assembly.encode(), "--assembly")
    if max_bytes is not None:
        given["max_bytes"] = max_bytes

    prepared = context.prepare(workspace, {"scope_id": workspace.scope.id} | asked | given)
    if prepared.content or door.options.get().json:
        door.emit(prepared.dump(), prepared.content or "")
    else:
        print("Nothing matched, or nothing fits the budget.", file=sys.stderr)
    for _, warning in workspace.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
