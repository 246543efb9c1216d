from functools import partial
from typing import Annotated, Any

import typer

from ome_hooks.cli import door, hosts

app = typer.Typer()


@app.command()
def init(
    provider: hosts.Providers = None,
    yes: hosts.Yes = False,
    no_hook: Annotated[bool, typer.Option("--no-hook", help="Set up the library, and touch no host.")] = False,
    examples: Annotated[bool, typer.Option("--examples", help="Copy the example cards into the library.")] = False,
    dry_run: hosts.DryRun = False,
) -> None:
    """Set up the library, and register with the hosts on this machine."""
    from ome_hooks.api import setup

    chosen = bool(door.options.get().data_dir)
    act = partial(setup.init, door.workspace(), provider or (), hooks=not no_hook, examples=examples, point=chosen)
    if not dry_run and hosts.may_ask(yes):
        plan = act(dry_run=True)
        if any(host["changes"] for host in plan["hosts"]):
            door.emit(plan, _told(plan, no_hook))
            typer.confirm("Go on?", default=True, abort=True)
    with door.progress("Compiling cards") as report:
        done = act(dry_run=dry_run, progress=report)
    door.emit(done, _told(done, no_hook))


def _told(done: dict[str, Any], no_hook: bool) -> str:
    planned = done["dryRun"]
    lines = [f"Library: {done['dataDir']}" + ("" if planned else f" ({done['cards']} active cards)")]
    if done["examples"]:
        lines.append(f"  {len(done['examples'])} example cards {'would be' if planned else 'were'} added.")
    for host in done["hosts"]:
        lines += hosts.changes(host, "would change" if planned else "registered in")
        if host["changes"] and not planned:
            lines.append(f"  Next: {host['nextStep']}")
    if not done["hosts"] and not no_hook:
        lines.append("No host was found. Install Codex, Claude Code or Hermes, then run `ome init` again.")
    if not planned and not done["cards"]:
        lines.append("Write a card with `ome learn`, or start from ours with `ome init --examples`.")
    return "\n".join(lines + door.warnings(done))
