import sys
from typing import Annotated

import typer

from ome_hooks.cli import door

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on. Any but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    allow_host: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Also answer to this name.")] = None,
) -> None:
    """Serve context, matching and feedback over HTTP. The hooks need no server."""
    from ome_hooks.server import listening
    from ome_hooks.server.app import create_app

    workspace = door.workspace()
    api = create_app(workspace.data_dir, host, allow_host or ())
    listener = listening.listen(host, port)
    _ = workspace.language  # takes seconds to build the first time, which no request should wait for
    url = listening.url(listener)
    door.emit({"ok": True, "url": url}, f"Listening on {url}. Stop with Ctrl+C.")
    sys.stdout.flush()
    listening.serve(api, listener)
