from typing import Annotated

import typer

from ome_hooks.cli import records
from ome_hooks.cli.records import Confidence, Draft, File, Revision, Scope, ScopeId, chosen, text_of
from ome_hooks.gathering import PROFILE_ID

app = typer.Typer(help="A scope's standing preferences, assembled whatever the prompt says.")


@app.command("set")
def set_(
    text: Annotated[str | None, typer.Argument(help="The whole profile.")] = None,
    file: File = None,
    confidence: Confidence = None,
    draft: Draft = False,
    scope: Scope = None,
    scope_id: ScopeId = None,
) -> None:
    """Write a scope's profile, in place of the one that it has."""
    records.add("profile", chosen(scope, scope_id), text_of(text, file), draft, confidence=confidence)


@app.command()
def show(
    record_id: Annotated[str, typer.Argument(metavar="[ID]", help="A draft's id.")] = PROFILE_ID,
    revision: Revision = None,
    scope: Scope = None,
    scope_id: ScopeId = None,
) -> None:
    """Print a scope's profile."""
    records.show("profile", record_id, chosen(scope, scope_id), revision)


records.add_lifecycle(app, "profile")
