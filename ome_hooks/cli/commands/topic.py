from typing import Annotated

import typer

from ome_hooks.cli import records
from ome_hooks.cli.records import Confidence, Draft, File, RecordId, Revision, Scope, ScopeId, chosen, text_of

app = typer.Typer(help="Longer notes, recalled as a title and a summary.")
Detail = Annotated[str | None, typer.Option(help="The whole note.")]


@app.command()
def add(
    title: str,
    summary: Annotated[str, typer.Option(help="What is put before the model.")],
    detail: Detail = None,
    file: File = None,
    confidence: Confidence = None,
    draft: Draft = False,
    scope: Scope = None,
    scope_id: ScopeId = None,
) -> None:
    """Write a topic."""
    text = text_of(detail, file)
    records.add("topic", chosen(scope, scope_id), text, draft, title=title, summary=summary, confidence=confidence)


@app.command()
def show(record_id: RecordId, revision: Revision = None, scope: Scope = None, scope_id: ScopeId = None) -> None:
    """Print a topic with its detail."""
    records.show("topic", record_id, chosen(scope, scope_id), revision)


@app.command()
def edit(
    record_id: RecordId,
    title: str | None = None,
    summary: str | None = None,
    detail: Detail = None,
    file: File = None,
    confidence: Confidence = None,
    scope: Scope = None,
    scope_id: ScopeId = None,
) -> None:
    """Change a topic. Its former text stays readable under its revision."""
    changes = {"title": title, "summary": summary, "text": text_of(detail, file), "confidence": confidence}
    records.edit("topic", record_id, chosen(scope, scope_id), **changes)


records.add_lifecycle(app, "topic")
