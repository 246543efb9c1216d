from typing import Annotated

import typer

from ome_hooks.cli import door, hosts

app = typer.Typer()


@app.command()
def uninstall(
    provider: hosts.Providers = None,
    dry_run: hosts.DryRun = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", hidden=True)] = False,  # scripts pass it; nothing is asked
) -> None:
    """Take out of the hosts what `ome init` put in. Your cards stay."""
    from ome_hooks.api import setup

    done = setup.uninstall(door.workspace(despite_broken_settings=True), provider or (), dry_run)
    heading = "would be removed from" if dry_run else "removed from"
    lines = [line for host in done["hosts"] for line in hosts.changes(host, heading)] or ["Nothing was registered."]
    lines.append(f"Your cards and their usage records stay in {done['library']['path']}.")
    lines.append(f"The program is {done['program']}. If ./install.sh put it there, ./install.sh --remove deletes it.")
    door.emit(done, "\n".join(lines))
