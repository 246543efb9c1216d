"""Collecting corrections from the hosts' transcripts. Memory stays bounded, however large they are."""

import heapq
import os
from collections import Counter
from functools import cache
from importlib import import_module
from typing import NamedTuple

from ome_hooks import text
from ome_hooks.curation import corrections
from ome_hooks.errors import OmeError
from ome_hooks.library.applicability import comparable
from ome_hooks.project import Project, remote_key
from ome_hooks.recall.reading import Reading
from ome_hooks.transcripts import Session
from ome_hooks.workspace import Workspace

#: Only the newest corrections are kept for grouping.
MOST_KEPT = 5000
_SHORTEST_TASK = 16  # bytes; `go ahead` and `好的继续` leave the task as it was


class Correction(NamedTuple):
    """Its texts are not yet redacted."""

    at: float
    said: str
    #: What the person had asked for before it.
    task: str
    host: str
    session: str
    project: str


class Scan:
    def __init__(self, workspace: Workspace, since: float, focus: str | None, all_projects: bool) -> None:
        self._workspace, self._since, self._all_projects = workspace, since, all_projects
        self._focus = Reading(focus, workspace.language) if focus else None
        if self._focus and not self._focus.words:
            raise OmeError("--focus needs a word that names a topic, such as `migration`.")
        self._project_at = cache(lambda cwd: Project(cwd, workspace.data_dir).key or os.path.realpath(cwd))
        self._newest: list[Correction] = []
        self._kept: set[tuple[float, str]] = set()
        #: `sessions`, `messages` and `corrections` that were read, and sessions `elsewhere` that were not.
        self.counts = Counter(sessions=0, messages=0, corrections=0, elsewhere=0)
        self.faults: list[str] = []

    @property
    def corrections(self) -> list[Correction]:
        """Newest first."""
        return sorted(self._newest, reverse=True)

    def read(self, host: str) -> None:
        here = comparable(self._project_at(self._workspace.cwd))
        for session in import_module(f"ome_hooks.adapters.{host}.transcripts").sessions(self._since, self.faults):
            project = self._project_of(session)
            if self._all_projects or comparable(project) == here:
                self._read_session(host, session, project)
            else:
                self.counts["elsewhere"] += 1

    def _project_of(self, session: Session) -> str:
        if session.remote and not os.path.isdir(session.cwd or ""):
            return remote_key(session.remote)
        return self._project_at(session.cwd) if session.cwd and os.path.isabs(session.cwd) else ""

    def _read_session(self, host: str, session: Session, project: str) -> None:
        task, before = "", self.counts["messages"]
        for number, (at, message) in enumerate(session.messages):
            said = None
            if at >= self._since:
                self.counts["messages"] += 1
                said = corrections.correction(message, opens_conversation=number == 0)
            if said and self._in_focus(f"{said}\n{task}"):
                self._keep(Correction(at, said, task, host, session.id, project))
            elif not said and len(message[:_SHORTEST_TASK].encode()) >= _SHORTEST_TASK:
                task = corrections.opening(message)
        self.counts["sessions"] += self.counts["messages"] > before

    def _in_focus(self, said: str) -> bool:
        """Whether the text holds half of the focus, in either language."""
        if not self._focus:
            return True
        units, found = set(text.units(said)), self._focus.found
        held = [word for word in found if word in units or (len(word) > 1 and text.is_chinese(word) and word in said)]
        places = {place for word in held for place, fit in found[word].items() if fit > 0.5}
        return 2 * sum(self._focus.rarities[place] for place in places) >= sum(self._focus.rarities)

    def _keep(self, found: Correction) -> None:
        if (found.at, found.said) in self._kept:
            return  # a forked or compacted conversation repeats its history
        self.counts["corrections"] += 1
        self._kept.add((found.at, found.said))
        heapq.heappush(self._newest, found)
        if len(self._newest) > MOST_KEPT:
            oldest = heapq.heappop(self._newest)
            self._kept.remove((oldest.at, oldest.said))
