"""Recall during the work: from an error that a command printed, or from a file that was edited.

Nobody asked for these cards, so only an exact anchor brings one.
"""

from __future__ import annotations

import os

from ome_hooks.hosts import file_name
from ome_hooks.pipeline import Recall
from ome_hooks.project import relative
from ome_hooks.recall.governance import exact_terms, has_exact_anchor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ome_hooks.index.reader import Index
    from ome_hooks.recall.candidate import Candidate
    from ome_hooks.workspace import Workspace

MOST_CARDS = 2
_MOST_FILES = 50


def recall(workspace: Workspace, errors: str, files: list[str]) -> Recall:
    paths = [os.path.realpath(os.path.join(workspace.cwd, file_name(file))) for file in files[:_MOST_FILES]]

    def attempt() -> Recall:
        outcome = Recall(workspace, errors, MOST_CARDS, None)
        if paths:
            outcome.files = paths  # a card that is scoped to a module applies to the files in it
        for index in filter(None, map(workspace.index, workspace.libraries)):
            if paths:
                outcome.consider(index, _concerning(outcome, index, paths))
            else:
                outcome.search(index)
        outcome.candidates = [one for one in outcome.candidates if paths or (one.strong_anchor and exact_terms(one))]
        # Scores are calibrated on what people type. The paths and numbers around an error must not drown it.
        for candidate in filter(has_exact_anchor, outcome.candidates):
            candidate.score = candidate.post_selection_score = max(candidate.score, outcome.threshold)
        outcome.select()
        return outcome

    return workspace.healed(attempt)


def _concerning(outcome: Recall, index: Index, paths: list[str]) -> list[Candidate]:
    """The cards whose `recall.paths` match one of the files."""
    if ("paths",) not in index.tags:
        return []
    from ome_hooks import globs

    workspace = outcome.workspace
    roots = {workspace.project.root or workspace.project.cwd, index.library.project_root}
    names = {relative(path, root) for root in roots if root for path in paths if path.startswith(root + os.sep)}
    matched = globs.matching(workspace, index, sorted(names))
    found = []
    for number in sorted(matched.keys() - set(outcome.barred(index)))[: 8 * MOST_CARDS]:
        for candidate in index.candidates([number]):
            candidate.score = candidate.post_selection_score = 100
            candidate.strong_anchor, candidate.families = True, ["paths"]
            candidate.reasons = [("paths", matched[number], 100, "path-exact")]
            found.append(candidate)
    return found
