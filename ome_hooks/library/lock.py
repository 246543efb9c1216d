"""The lock that writers take in turn. All libraries share it and it may be entered again, so none can deadlock."""

import errno
import os
from typing import Self

from ome_hooks.errors import OmeError
from ome_hooks.files import make_untracked
from ome_hooks.library.folders import HISTORY

LONGEST_WAIT = 120


class WriteLock:
    def __init__(self, data_dir: str) -> None:
        from filelock import FileLock  # slow to import, and readers share modules with writers

        self.data_dir = data_dir
        self._private = os.path.join(data_dir, HISTORY)
        self._lock = FileLock(os.path.join(self._private, "write.lock"), poll_interval=0.01, is_singleton=True)

    @property
    def is_unused(self) -> bool:
        """Nobody has written yet, so entering would create files."""
        return not os.path.isdir(self._private)

    def __enter__(self) -> Self:
        try:
            make_untracked(self._private)
            self._lock.acquire(timeout=LONGEST_WAIT)
        except TimeoutError:
            raise OmeError(f"Another ome has been writing for {LONGEST_WAIT} s. Try again later.", "busy") from None
        except OSError as error:
            _explain_refusal(error)
            raise
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._lock.release()
        _explain_refusal(error)


def _explain_refusal(error: BaseException | None) -> None:
    if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        raise OmeError(
            f"Cannot write {error.filename}: {error.strerror}. "
            "An agent in a sandbox should use the submit or enrich tool of the ome MCP server instead.",
            "read_only",
        ) from None
