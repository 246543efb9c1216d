from typing import Annotated

import typer

from ome_hooks.cli import records
from ome_hooks.cli.records import Confidence, Draft, File, RecordId, Revision, Scope, ScopeId, chosen, text_of

app = typer.Typer(help="Short facts, recalled when a prompt concerns them.")
Text = Annotated[str | None, typer.Argument(help="A sentence or two.")]


@app.command()
def add(
    text: Text = None,
    file: File = None,
    confidence: Confidence = None,
    draft: Draft = False,
    scope: Scope = None,
    scope_id: ScopeId = None,
) -> None:
    """Remember a fact."""
    records.add("memory", chosen(scope, scope_id), text_of(text, file), draft, confidence=confidence)


@app.command()
def show(record_id: RecordId, revision: Revision = None, scope: Scope = None, scope_id: ScopeId = None) -> None:
    """Print a memory."""
    records.show("memory", record_id, chosen(scope, scope_id), revision)


@app.command()
def edit(
    record_id: RecordId,
    text: Text = None,
    file: File = None,
    confidence: Confidence = None,
    scope: Scope = None,
    scope_id: ScopeId = None,
) -> None:
    """Change a memory. Its former text stays readable under its revision."""
    records.edit("memory", record_id, chosen(scope, scope_id), text=text_of(text, file), confidence=confidence)


records.add_lifecycle(app, "memory")
