import typer

from ome_hooks.cli import door

app = typer.Typer()


@app.command()
def mcp() -> None:
    """Serve the agent tools over MCP, on standard input and output. `ome init` registers this."""
    from ome_hooks.mcp import serve

    serve(door.workspace)
