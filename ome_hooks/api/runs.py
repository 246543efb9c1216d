"""Retrospectives as a whole. Kept apart from their candidates, whose model takes longer to import than all of this."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ome_hooks.api.finding import scope_hint
from ome_hooks.api.libraries import prepare
from ome_hooks.clock import now
from ome_hooks.errors import OmeError
from ome_hooks.library.lock import WriteLock
from ome_hooks.library.runs import Run, all_runs, find_run
from ome_hooks.library.secrets import refuse_secrets
from ome_hooks.workspace import Workspace


def start(workspace: Workspace, scope: str = "global", focus: str = "", run_id: str | None = None) -> dict[str, Any]:
    """With `run_id`, a run of that name that exists already is used."""
    refuse_secrets({"focus": focus})
    library = workspace.libraries_in(scope)[0]
    with WriteLock(workspace.data_dir):
        while (run := Run(library, run_id or f"{re.sub('[:.]', '-', now())}-manual")).exists and not run_id:
            pass  # another run began in this very millisecond
        if not run.exists:
            prepare(library)
            run.start(focus, now())
        return {"ok": True} | run.describe() | {"nextStep": next_step(run)}


def list_runs(workspace: Workspace, scope: str = "global") -> dict[str, Any]:
    runs, warnings = [], []
    for run in all_runs(workspace.libraries_in(scope)):
        try:
            runs.append(run.describe())
        except OmeError as error:
            warnings.append(str(error))
    return {"ok": True, "retrospectives": runs, "warnings": warnings}


def run_in(workspace: Workspace, run_id: str, scope: str) -> Run:
    with scope_hint(workspace, scope, lambda others: find_run(others, run_id)):
        return find_run(workspace.libraries_in(scope), run_id)


@contextmanager
def changing(workspace: Workspace, run_id: str, scope: str) -> Iterator[Run]:
    """The run under the lock. It is saved at the end, unless something is raised."""
    run = run_in(workspace, run_id, scope)
    with WriteLock(workspace.data_dir):
        run.describe()  # a damaged or newer file is refused before anything is written
        yield run
        run.save(now())


def show_run(workspace: Workspace, run_id: str, scope: str = "global") -> dict[str, Any]:
    run = run_in(workspace, run_id, scope)
    return {"ok": True} | run.describe() | {"nextStep": next_step(run), "page": run.page()}


def next_step(run: Run) -> str:
    flags, waiting = run.library.flags, run.unapplied()
    if not run.candidates:
        return f"Add candidates: ome reflect candidates {run.id}{flags} --from-file candidates.json"
    if undecided := [candidate["id"] for candidate, decision in waiting if not decision]:
        return (
            f"Run `ome review`, or decide on each: ome reflect decide {run.id} {undecided[0]}{flags} --action approve"
        )
    if any(decision and decision["action"] != "reject" for _, decision in waiting):
        return f"Make the drafts: ome reflect apply {run.id}{flags}"
    return "This run is finished. `ome review` shows any draft that still waits."
