"""The governance queue for a door that stays open. Comparing thousands of cards takes seconds; a page cannot wait."""

import os
import time
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import get_context
from threading import Lock
from typing import Any

from ome_hooks.api import governing
from ome_hooks.api.browsing import paged
from ome_hooks.curation.govern import KINDS
from ome_hooks.errors import unknown
from ome_hooks.files import stamp
from ome_hooks.usage import DAY, journal
from ome_hooks.workspace import Workspace

Json = dict[str, Any]
#: Up to this many active cards, the queue is worked out while the caller waits.
MOST_AT_ONCE = 400
_PAGE_SIZE = 20


class StandingQueue:
    """One scope's queue. For a large library it answers with the last one, while another process makes the next."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._known: Json | None = None
        self._coming: Future[Json] | None = None
        #: What the newest queue, known or coming, is made from.
        self._sources: object = None
        #: The scope and id of each card that was acted on since the known queue was begun, and since the coming one.
        self._settled: set[tuple[str, str]] = set()
        self._just_settled: set[tuple[str, str]] = set()

    def look(self, workspace: Workspace, kind: str = "", page: int = 1) -> Json:
        """A page of `governing.queue`. It is `outdated` while the next is coming, and not `ready` before the first."""
        if kind and kind not in KINDS:
            raise unknown("kind", kind, KINDS)
        with self._lock:
            self._refresh(workspace)
            known = self._known or {"ok": True, "queue": [], "muted": [], "warnings": []}
            state = {"ready": self._known is not None, "outdated": self._coming is not None}
            items, muted = (
                [item for item in known[name] if (item["scope"], item["id"]) not in self._settled]
                for name in ("queue", "muted")
            )
        shown, paging = paged([item for item in items if kind in ("", item["kind"])], page, _PAGE_SIZE)
        kinds = Counter(item["kind"] for item in items)
        return known | state | {"queue": shown, "muted": muted, "paging": paging, "kinds": kinds}

    def apply(self, workspace: Workspace, action: Mapping[str, Any]) -> Json:
        """`governing.apply`. The card leaves the queue at once, until one is made that knows of the action."""
        done = governing.apply(workspace, action)
        with self._lock:
            self._settled.add((done["scope"], done["id"]))
            self._just_settled.add((done["scope"], done["id"]))
            self._sources = None
        return done

    def _refresh(self, workspace: Workspace) -> None:
        if self._coming:
            if not self._coming.done():
                return
            made, sources, self._coming, self._sources = self._coming, self._sources, None, None
            self._known, self._sources, self._settled = made.result(), sources, set(self._just_settled)
        indexes = workspace.healed(lambda: list(filter(None, map(workspace.index, workspace.libraries))))
        folder = journal.folder(workspace.data_dir)
        sources = (
            [(index.folder, index.last, index.count, index.length) for index in indexes],
            [stamp(os.path.join(folder, name)) for name in journal.segments(workspace.data_dir)],
            time.time() // DAY,
        )
        if sum(index.count for index in indexes) <= MOST_AT_ONCE:
            self._known, self._settled = governing.queue(workspace), set()
        elif sources != self._sources:
            # Not a thread: each of a page's 10,000 `stat` calls would wait its turn for the interpreter.
            worker = ProcessPoolExecutor(1, get_context("spawn"))
            self._coming = worker.submit(_queue_of, workspace.data_dir, workspace.cwd, workspace.scope.id)
            self._sources, self._just_settled = sources, set()
            worker.shutdown(wait=False)


def _queue_of(data_dir: str, cwd: str, scope_id: str) -> Json:
    return governing.queue(Workspace(data_dir, cwd).in_scope(scope_id))
