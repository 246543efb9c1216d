import typer

from ome_hooks.api import indexing
from ome_hooks.cli import door

app = typer.Typer()


@app.command()
def index() -> None:
    """Compile the cards now, so that the next prompt need not."""
    with door.progress("Compiling cards") as report:
        built = indexing.build(door.workspace(), report)
    door.emit(built, "\n".join([f"{built['cards']} active cards are indexed.", *built["warnings"]]))
