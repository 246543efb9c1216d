"""A retrospective's folder of candidates and decisions, as oh-my-experience keeps it. Write under the store's lock."""

import json
import os
from contextlib import suppress
from functools import cached_property
from typing import Any

from ome_hooks.errors import OmeError, unknown
from ome_hooks.files import make_untracked, write_atomic, write_json
from ome_hooks.library.folders import Library
from ome_hooks.library.sidefiles import VERSION, inside, read_versioned, read_versioned_lines

Json = dict[str, Any]
FOLDER = "retrospectives"
_AUDIT_NEEDS = ("searchedSources", "noiseFilters", "evidenceClusters", "activeCardOverlapQa")


class Run:
    """Each file is read once, on first use."""

    def __init__(self, library: Library, run_id: str) -> None:
        self.library = library
        self.id = run_id
        self.folder = library.path(FOLDER, run_id)

    @property
    def exists(self) -> bool:
        return os.path.isfile(self._path("input.json"))

    @cached_property
    def candidates(self) -> list[Json]:
        return self._objects("candidates.json", self._stored.get("candidates", []), "id", "title")

    @cached_property
    def audit(self) -> Json | None:
        audit = self._stored.get("audit")
        return audit if isinstance(audit, dict) else None

    @cached_property
    def decisions(self) -> list[Json]:
        lines = read_versioned_lines(self.library, self._path("decisions.jsonl"))
        return self._objects("decisions.jsonl", lines, "candidateId", "action")

    @cached_property
    def applied(self) -> list[Json]:
        return self._objects("state.json", self._read("state.json").get("applied", []), "candidateId", "action")

    @property
    def state(self) -> str:
        if any(decision["action"] != "reject" for _, decision in self.unapplied() if decision):
            return "decisions_recorded"
        reached = {"applied_to_drafts": self.applied, "decisions_recorded": self.decisions}
        return next(
            (state for state in reached if reached[state]), "candidates_generated" if self.candidates else "created"
        )

    @property
    def paths(self) -> Json:
        return {"runId": self.id, "runDir": self.folder, "reviewFile": self._path("experience-review.md")}

    def candidate(self, candidate_id: str) -> Json:
        known = {candidate["id"]: candidate for candidate in self.candidates}
        if candidate_id not in known:
            raise unknown("candidate", candidate_id, known)
        return known[candidate_id]

    def unapplied(self) -> list[tuple[Json, Json | None]]:
        """Each candidate that is not yet in a card, with the last decision on it."""
        done = {item["candidateId"] for item in self.applied}
        last = {decision["candidateId"]: decision for decision in self.decisions}
        return [(candidate, last.get(candidate["id"])) for candidate in self.candidates if candidate["id"] not in done]

    def describe(self) -> Json:
        given, audit = self._read("input.json"), self.audit or {}
        complete = audit.get("sourceCoverage", "unknown") != "unknown" and all(map(audit.get, _AUDIT_NEEDS))
        return self.paths | {
            "state": self.state,
            **{key: given.get(key) for key in ("createdAt", "focus", "sources", "guideRef", "guideHash")},
            "audit": self.audit,
            "auditIncomplete": bool(audit.get("incomplete")) or not complete,
            "candidates": self.candidates,
            "decisions": self.decisions,
            "applied": self.applied,
        }

    def start(self, focus: str, at: str) -> None:
        inside(self.library, self.folder)
        make_untracked(self.library.path(FOLDER))
        self.save(at)
        # Written last: until it is there, this is no run.
        self._write("input.json", {"state": "created", "focus": focus, "sources": [], "createdAt": at})

    def save(self, at: str) -> None:
        """Decisions go first, so that none is ever left standing for a candidate that has been replaced."""
        lines = "".join(json.dumps({"version": VERSION} | one, ensure_ascii=False) + "\n" for one in self.decisions)
        drafts = [item.get("cardId") for item in self.applied if item["action"] == "draft"]
        merges = [item for item in self.applied if item["action"] == "merge"]
        state = {"state": self.state, "updatedAt": at, "drafts": drafts, "merges": merges, "applied": self.applied}
        stored = ({"audit": self.audit} if self.audit else {}) | {"candidates": self.candidates}
        write_atomic(inside(self.library, self._path("decisions.jsonl")), lines)
        self._write("candidates.json", stored)
        self._write("state.json", state)
        write_atomic(inside(self.library, self.paths["reviewFile"]), self.page())

    def page(self) -> str:
        """The run for people to read."""
        last = {decision["candidateId"]: decision for decision in self.decisions}
        done = {item["candidateId"] for item in self.applied}
        parts = [f"# Retrospective {self.id}", f"State: {self.state}"]
        for candidate in self.candidates:
            decision = last.get(candidate["id"], {})
            words = [decision.get("action", "none yet"), decision.get("targetCardId"), decision.get("reason")]
            verdict = ", ".join(map(str, filter(None, words))) + (" (applied)" if candidate["id"] in done else "")
            shown = candidate | (decision.get("rewrite") or {})
            parts += [f"## {shown['title']}", f"Id: {candidate['id']}\nDecision: {verdict}"]
            parts += [str(shown.get("summary", "")), str(shown.get("rule", ""))]
        return "\n\n".join(parts) + "\n"

    @cached_property
    def _stored(self) -> Json:
        return self._read("candidates.json")

    def _path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def _read(self, name: str) -> Json:
        return read_versioned(self.library, self._path(name), bare_list="candidates")

    def _write(self, name: str, content: Json) -> None:
        write_json(inside(self.library, self._path(name)), {"version": VERSION, "runId": self.id} | content)

    def _objects(self, name: str, items: object, *keys: str) -> list[Json]:
        if isinstance(items, list) and all(
            isinstance(item, dict) and all(isinstance(item.get(key), str) for key in keys) for item in items
        ):
            return items
        raise OmeError(f"{self._path(name)} is damaged: each of its items needs {' and '.join(keys)}.")


def all_runs(libraries: list[Library]) -> list[Run]:
    """Oldest first in each library."""
    runs: list[Run] = []
    for library in libraries:
        with suppress(FileNotFoundError, NotADirectoryError):
            runs += (Run(library, name) for name in sorted(os.listdir(library.path(FOLDER))))
    return [run for run in runs if run.exists]


def find_run(libraries: list[Library], run_id: str) -> Run:
    """The id is only ever compared with the names that exist, so it cannot lead anywhere else."""
    known = {run.id: run for run in all_runs(libraries[::-1])}
    if run_id not in known:
        raise unknown("run", run_id, known)
    return known[run_id]
