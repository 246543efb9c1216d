"""What the commands for memories, topics, profiles and scopes share."""

from typing import Annotated, Any

import typer

from ome_hooks.api import records
from ome_hooks.cli import door
from ome_hooks.errors import OmeError
from ome_hooks.files import decoded
from ome_hooks.text import one_line

Scope = Annotated[str | None, typer.Option("--scope", help="global (the default) or project.")]
ScopeId = Annotated[str | None, typer.Option("--scope-id", metavar="ID", help="Any scope of `ome scope list`.")]
RecordId = Annotated[str, typer.Argument(metavar="ID")]
File = Annotated[str | None, typer.Option(metavar="FILE|-", help="Read the text from a file, or standard input.")]
Confidence = Annotated[str | None, typer.Option(help="low, medium or high.")]
Draft = Annotated[bool, typer.Option("--draft", help="Keep it for review; a draft is never assembled.")]
Revision = Annotated[int | None, typer.Option(help="Exactly this revision, as a citation names it.")]


def chosen(scope: str | None, scope_id: str | None) -> str:
    if scope is not None and scope_id is not None:
        raise OmeError("Give --scope or --scope-id, not both.", "usage")
    return next(name for name in (scope, scope_id, "global") if name is not None)


def text_of(typed: str | None, file: str | None) -> str | None:
    if typed is not None and file is not None:
        raise OmeError("Give the text or --file, not both.", "usage")
    file = "-" if typed == "-" else file
    return typed if file is None else decoded(door.read_input(file), file)


def add(family: str, scope: str, text: str | None, draft: bool, **fields: str | None) -> None:
    saved(records.add(door.workspace(), family, text or "", scope, "draft" if draft else "active", **fields))


def edit(family: str, record_id: str, scope: str, **changes: str | None) -> None:
    workspace = door.workspace()
    if all(value is None for value in changes.values()):
        path = records.show(workspace, family, record_id, scope)["record"]["path"]
        raise OmeError(f"Say what to change (see --help), or edit {path} by hand.", "usage")
    saved(records.edit(workspace, family, record_id, scope, **changes))


def show(family: str, record_id: str, scope: str, revision: int | None) -> None:
    shown = records.show(door.workspace(), family, record_id, scope, revision)
    record = shown["record"]
    blocks = [f"{_named(record)}\n{record['path']}", record["title"], record["summary"], record["text"]]
    door.emit(shown, "\n\n".join(dict.fromkeys(filter(None, blocks))))


def saved(outcome: dict[str, Any]) -> None:
    door.emit(outcome, f"Saved {_named(outcome['record'])}.")


def add_lifecycle(app: typer.Typer, family: str) -> None:
    """The commands that are alike for all three families."""

    @app.command("list")
    def list_(
        scope: Scope = None,
        scope_id: ScopeId = None,
        status: Annotated[str | None, typer.Option(help="draft, active or archived.")] = None,
    ) -> None:
        """List a scope's records of this family."""
        listing = records.list_records(door.workspace(), family, chosen(scope, scope_id), status)
        rows = [
            f"{record['status']:8}  {record['id']}  {one_line(record['title'] or record['text'], 80)}"
            for record in listing["records"]
        ]
        notes = door.warnings(listing)
        door.emit(listing, "\n".join([*(rows or [f"There is no {family} in this scope."]), *notes]))

    @app.command()
    def activate(record_id: RecordId, scope: Scope = None, scope_id: ScopeId = None) -> None:
        """Put a draft or an archived record into use."""
        saved(records.activate(door.workspace(), family, record_id, chosen(scope, scope_id)))

    @app.command()
    def archive(record_id: RecordId, scope: Scope = None, scope_id: ScopeId = None) -> None:
        """Take a record out of use, keeping its file."""
        saved(records.archive(door.workspace(), family, record_id, chosen(scope, scope_id)))


def _named(record: dict[str, Any]) -> str:
    return f"{record['id']} ({record['status']} {record['family']}, revision {record['revision']})"
