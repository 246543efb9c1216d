import os
import sys
from typing import Annotated

import typer

from ome_hooks.api import indexing
from ome_hooks.cli import door

app = typer.Typer()


@app.command()
def index(
    semantic: Annotated[
        bool | None, typer.Option("--semantic/--no-semantic", help="Switch matching by related words on or off.")
    ] = None,
) -> None:
    """Compile the cards now, so that the next prompt need not."""
    workspace = door.workspace()
    if semantic is not None or workspace.settings["recall.semantic.enabled"]:
        with door.progress("Finding related words") as report:
            indexing.set_semantic(workspace, semantic is not False, report)
        workspace = door.workspace()  # the setting has changed
    elif sys.platform == "linux":  # elsewhere, and beside a model's threads, forking is not safe
        workspace.cache.processes = os.cpu_count() or 1
    with door.progress("Compiling cards") as report:
        built = indexing.build(workspace, report)
    door.emit(built, "\n".join([f"{built['cards']} active cards are indexed.", *built["warnings"]]))
