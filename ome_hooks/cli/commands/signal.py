import typer

from ome_hooks.cli import door

app = typer.Typer(help="The signals that a card's engine_hints can name.")
_SHOWN = ("polarity", "weight", "narrow", "reason", "targets")


@app.command("list")
def list_() -> None:
    """List the built-in signals and those of the libraries here."""
    workspace = door.workspace()
    known = {name: signal for library in workspace.libraries for name, signal in workspace.signals(library).items()}
    signals = [{"id": name} | {key: signal[key] for key in _SHOWN} for name, signal in known.items()]
    warnings = [warning for _, warning in workspace.warnings]
    lines = [f"{row['weight']:+3} {row['id']:36} {row['reason']}" for row in signals]
    door.emit({"ok": True, "signals": signals, "warnings": warnings}, "\n".join(lines + warnings))
