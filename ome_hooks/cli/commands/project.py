import typer

from ome_hooks.api import libraries
from ome_hooks.cli import door

app = typer.Typer(help="The current project and its library.")


@app.command()
def init() -> None:
    """Create a library in this project, to be committed with it."""
    made = libraries.init_project(door.workspace())
    done = f"The project's library is {made['projectLibrary']}. Add a card with `ome learn --scope project`."
    door.emit(made, "\n".join([done, *made["warnings"]]))


@app.command()
def status() -> None:
    """Show the project's key and library."""
    found = libraries.project_status(door.workspace())
    project = found["projectContext"]
    library = f"{found['projectLibrary']} ({found['experiences']} cards)" if found["exists"] else "none yet"
    lines = [
        f"Root:    {project['root']}",
        f"Key:     {project['projectKey']} (from {project['source']})",
        f"Scope:   {found['scopeId']}",
        f"Module:  {project['modulePath']}",
        f"Library: {library}",
        *(f"Skipped {card['path']}: {card['message']}" for card in found["invalidCards"]),
    ]
    door.emit(found, "\n".join(lines) if project["root"] else f"{project['cwd']} is in no project.")
