import json
from typing import Annotated, Any

import typer

from ome_hooks.api import config
from ome_hooks.cli import door

app = typer.Typer(help="Read and change settings.")
Key = Annotated[str, typer.Argument(help="A dotted key, such as retrieval.maxCards.")]


@app.command()
def get(key: Annotated[str | None, typer.Argument(help="One dotted key; all by default.")] = None) -> None:
    """Print the settings in force."""
    workspace = door.workspace()
    if key:
        value = config.value_of(workspace, key)
        door.emit({"ok": True, "key": key, "value": value}, value if isinstance(value, str) else _written(value))
    else:
        flat = {"dataDir": workspace.data_dir} | workspace.settings
        door.emit(config.effective(workspace), "\n".join(f"{key} = {_written(value)}" for key, value in flat.items()))


@app.command()
def preview(key: Key, value: str) -> None:
    """Show what `config set` would change."""
    _report(config.change(door.workspace(), key, value, write=False), "would change")


@app.command("set")
def set_(key: Key, value: str) -> None:
    """Change one setting."""
    _report(config.change(door.workspace(), key, value, write=True), "changed")


def _report(change: dict[str, Any], verb: str) -> None:
    door.emit(change, f"{change['key']} {verb} from {_written(change['previous'])} to {_written(change['next'])}")


def _written(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
