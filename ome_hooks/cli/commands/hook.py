from typing import Annotated, Any

import typer

from ome_hooks.cli import door, hosts

app = typer.Typer(help="The hook that the hosts call.")


@app.command()
def run(provider: Annotated[str | None, typer.Option(help="The calling host; inferred by default.")] = None) -> None:
    """Answer one event from standard input. Always prints JSON and exits 0."""
    from ome_hooks import hook

    # Reached only when an option stands before `hook run`; otherwise the entry point has gone there already.
    given = {"--provider": provider, "--data-dir": door.options.get().data_dir}
    hook.run([f"{option}={value}" for option, value in given.items() if value])


@app.command()
def status(provider: hosts.Providers = None) -> None:
    """Show where the hook is registered, and when it last fired."""
    from ome_hooks.api import health

    found = health.hook_status(door.workspace(), provider or ())
    door.emit(found, "\n".join(map(_line, found["hosts"])))


@app.command("try")
def try_() -> None:
    """Run the hook on an example card, and show what a model would get."""
    from ome_hooks.api import health

    done = health.try_hook(door.workspace())
    lead = f'For the prompt "{done["prompt"]}" and an example card, the hook answered in {done["durationMs"]} ms:'
    door.emit(done, f"{lead}\n\n{done['additionalContext']}")


def _line(host: dict[str, Any]) -> str:
    where = f"registered in {host['root']}" if host["installed"] else "not registered"
    return f"{host['name']}: {where}; last fired: {host['lastFired'] or 'never'}"
