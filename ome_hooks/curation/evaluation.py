"""Running a suite's prompts the way the hook would, each in a new conversation, with nothing recorded."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from ome_hooks import events, hosts, injection, pipeline
from ome_hooks.curation.suite import Case
from ome_hooks.index.cache import Cache
from ome_hooks.index.reader import Index
from ome_hooks.library.card import Card
from ome_hooks.library.folders import ACTIVE
from ome_hooks.workspace import Workspace


class Bench:
    """The cards under test: by default, those that apply in the workspace."""

    def __init__(self, workspace: Workspace, fixture: Index | None = None) -> None:
        self.workspace = workspace
        self._indexes: Callable[[], list[Index | None]] | None = (lambda: [fixture]) if fixture else None
        self._workspace_at = cache(self._moved)

    def shown(self, case: Case, cwd: str | None, limit: int, threshold: float) -> list[str]:
        """The ids in the frame, in its order."""
        workspace, host = self._workspace_at(cwd) if cwd else self.workspace, hosts.adapter(hosts.PLAIN)
        if not host.read({"prompt": case.prompt}) or events.is_maintenance(case.prompt):
            return []
        needed = threshold if case.threshold is None else case.threshold
        recall = pipeline.recall(workspace, case.prompt, limit, needed, self._indexes)
        return [card.id for card in injection.framed(workspace, host, recall.selected, ()).cards]

    def _moved(self, cwd: str) -> Workspace:
        moved = Workspace(self.workspace.data_dir, cwd)
        moved.cache = self.workspace.cache
        return moved


@contextmanager
def isolated(cards: list[Card]) -> Iterator[Bench]:
    """A bench with these cards alone and the default settings. Its library and cache are temporary."""
    with TemporaryDirectory(prefix="ome-eval-", ignore_cleanup_errors=True) as scratch:
        workspace = Workspace(os.path.join(scratch, "library"), scratch)
        workspace.cache = _private_cache(workspace.data_dir, os.path.join(scratch, "cache"))
        folder = Path(workspace.global_library.path(ACTIVE))
        folder.mkdir(parents=True)
        # The index is of a folder, so each card gets an empty file there and is handed over already parsed.
        by_path = {str(folder / f"{card.id}.md"): card for card in cards}
        for path in by_path:
            Path(path).touch()
        yield Bench(workspace, workspace.index(workspace.global_library, ACTIVE, lambda _, path: by_path[path]))


def _private_cache(data_dir: str, folder: str) -> Cache:
    private = Cache(data_dir)
    os.makedirs(folder)
    with suppress(OSError):  # the lexicon takes seconds to build, and holds nothing of the user's
        shutil.copy(os.path.join(private.folder, "lexicon.db"), folder)
    private.folder = folder
    return private
