import gc
import sys
from contextlib import nullcontext
from typing import Annotated

import typer

from ome_hooks.cli import door

app = typer.Typer()


@app.command()
def ui(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", help="Only print the address.")] = False,
) -> None:
    """Review cards, try prompts and see what helps, in the browser."""
    from ome_hooks.server import listening
    from ome_hooks.ui import browser
    from ome_hooks.ui.app import create_app
    from ome_hooks.ui.visit import Site

    workspace = door.workspace()
    with listening.listen("127.0.0.1", port) as listener:
        site = Site(workspace.data_dir, workspace.cwd)
        with door.progress("Indexing") as workspace.cache.progress:
            site.warm_up(workspace)
        pages, url = create_app(site), listening.url(listener) + site.keys.entrance
        gc.freeze()  # or every few pages would pay for a sweep of all that was just loaded
        door.emit({"ok": True, "url": url}, f"Open {url}\nThe address is this launch's key. Stop with Ctrl+C.")
        sys.stdout.flush()
        with nullcontext() if no_open else browser.opened(url):
            listening.serve(pages, listener)
