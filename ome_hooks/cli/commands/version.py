import typer

from ome_hooks import __version__
from ome_hooks.cli import door

app = typer.Typer()


@app.command()
def version() -> None:
    """Print the version."""
    door.emit({"name": "ome-hooks", "version": __version__}, f"ome-hooks {__version__}")
