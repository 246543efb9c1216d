"""One builder at a time. Cold: readers take no lock."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from filelock import FileLock

from ome_hooks.index.cache import Cache

_LONGEST_WAIT = 120


@contextmanager
def building(cache: Cache, path: str) -> Iterator[bool]:
    """Yields whether we may write `path`. Half of the time left is kept for building in memory instead."""
    with ExitStack() as stack:
        try:
            os.makedirs(cache.folder, 0o700, exist_ok=True)
            wait = min(max(cache.seconds_left() / 2, 0), _LONGEST_WAIT)
            stack.enter_context(FileLock(f"{path}.lock", timeout=wait))
            locked = True
        except OSError:  # filelock's Timeout is one too
            locked = False
        yield locked
