from typing import Any

import typer

from ome_hooks.cli import door

app = typer.Typer()


@app.command()
def doctor() -> None:
    """Check the hosts, the cards and the settings, and say how to mend what is wrong."""
    from ome_hooks.api import health

    report = health.doctor(door.workspace(despite_broken_settings=True))
    checked = report["checked"]
    lines = [f"Library: {checked['dataDir']} ({checked['experiences']} cards)", *map(_line, checked["hosts"]), ""]
    problems = [f"Error: {text}" for text in report["errors"]] + door.warnings(report)
    door.emit(report, "\n".join(lines + (problems or ["Nothing is wrong."])))
    if not report["ok"]:
        raise typer.Exit(1)


def _line(host: dict[str, Any]) -> str:
    facts = [host["state"], f"last fired: {host['lastFired'] or 'never'}"]
    if host["trust"]:
        facts.append(f"trust: {host['trust']}")
    if "durationMs" in host:
        facts.append(f"the command answers in {host['durationMs']} ms")
    return f"{host['name']}: {'; '.join(facts)}"
