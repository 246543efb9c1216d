"""One builder at a time. Cold: readers take no lock."""

from __future__ import annotations

import os
import time
from contextlib import ExitStack, suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from ome_hooks.index.cache import Cache

    T = TypeVar("T")

_HEAD_START_SECONDS = 2.5
_POLL_SECONDS = 0.05


def once(cache: Cache, path: str, ready: Callable[[], T | None], build: Callable[[bool], T], wait: float) -> T:
    """What another process has made `ready`, or else what `build` makes. It is told whether it may write `path`.

    A third of the time that is left is kept for building in memory, should the lock not come free.
    """
    give_up = time.monotonic() + min(cache.seconds_left() * 2 / 3, wait)
    with ExitStack() as stack:
        if _queued(cache, f"{path}.first", give_up, stack) and (found := ready()):
            return found

        from filelock import FileLock

        try:
            stack.enter_context(FileLock(f"{path}.lock", timeout=max(give_up - time.monotonic(), 0)))
            locked = True
        except OSError:  # filelock's Timeout is one too
            locked = False
        return ready() or build(locked)


def _queued(cache: Cache, marker: str, give_up: float, stack: ExitStack) -> bool:
    """Let the first comer work alone for a moment. False for that one.

    This only saves time. Importing filelock costs more than a whole prompt, and dozens of hooks doing so at once
    would starve the one that builds.
    """
    try:
        os.makedirs(cache.folder, 0o700, exist_ok=True)
        open(marker, "x").close()
    except FileExistsError:
        with suppress(OSError):
            while 0 <= time.time() - os.path.getmtime(marker) < _HEAD_START_SECONDS and time.monotonic() < give_up:
                time.sleep(_POLL_SECONDS)
            stack.callback(_remove, marker)  # a killed process left it
        return True
    except OSError:
        return False
    stack.callback(_remove, marker)
    return False


def _remove(marker: str) -> None:
    with suppress(OSError):
        os.unlink(marker)
