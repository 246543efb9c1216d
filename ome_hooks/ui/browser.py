"""Opening the browser without showing the token to other users, who can read any process's arguments."""

import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from ome_hooks.ui.admission import forwarding_page


@contextmanager
def opened(url: str) -> Iterator[None]:
    """The browser is given a file in a private folder, which forwards to `url`."""
    with TemporaryDirectory(prefix="ome-ui-") as folder:
        page = Path(folder, "open.html")
        page.write_text(forwarding_page(url), encoding="utf-8")
        # Some browsers return only when they are closed.
        Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
        yield
