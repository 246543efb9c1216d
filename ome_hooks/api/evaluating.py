"""Measuring recall on a labelled suite, and comparing two such measurements."""

import os
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import Any

from pydantic import Field

from ome_hooks import __version__
from ome_hooks.api.cards import warnings
from ome_hooks.clock import now
from ome_hooks.curation.evaluation import Bench, isolated
from ome_hooks.curation.metrics import Outcome, by_tag, metrics
from ome_hooks.curation.suite import read_bounded_json, read_cards, read_suite
from ome_hooks.errors import OmeError, other_version, unknown
from ome_hooks.model import Model
from ome_hooks.workspace import Workspace

REPORT_VERSION = 1


class Report(Model):
    """What comparing needs of a report. oh-my-experience's reports have these fields too."""

    suite: str
    limit: int = Field(ge=1)
    cases: list[Outcome] = Field(min_length=1)


def evaluate(
    workspace: Workspace,
    suite_path: str,
    *,
    use_current_library: bool = False,
    cards_path: str | None = None,
    limit: int | None = None,
    threshold: float | None = None,
    floors: Mapping[str, float] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """`ok` says that each metric in `floors` reached its floor or, with no floors, that every case passed."""
    if use_current_library and cards_path:
        raise OmeError("Give either --experiences or --use-current-library.")
    suite = read_suite(suite_path)
    cards = [] if use_current_library else read_cards(suite, suite_path, cards_path)
    with nullcontext(Bench(workspace)) if use_current_library else isolated(cards) as bench:
        here = bench.workspace
        limit = limit or here.settings["retrieval.maxCards"]
        threshold = here.settings["retrieval.minScore"] if threshold is None else threshold
        outcomes = []
        for done, case in enumerate(suite.cases, 1):
            cwd = case.cwd and os.path.join(workspace.cwd, os.path.expanduser(case.cwd))
            outcomes.append(Outcome(**dict(case), returned_cards=bench.shown(case, cwd, limit, threshold)))
            if progress:
                progress(done, len(suite.cases))
        known, notes = here.healed(lambda: _ids_and_warnings(here))

    never_shown = {card for outcome in outcomes if not outcome.cwd for card in outcome.missing}
    notes += [str(unknown("active card", card, known)) for card in sorted(never_shown - known)]
    figures = metrics(outcomes, limit)
    below = [name for name, floor in (floors or {}).items() if (figures[name] or 0) < floor]
    return {
        "ok": not below if floors else all(outcome.passed for outcome in outcomes),
        "version": REPORT_VERSION,
        "omeVersion": __version__,
        "suite": suite.name or os.path.basename(suite_path),
        "generatedAt": now(),
        "isolated": not use_current_library,
        "cardCount": len(known),
        "limit": limit,
        "threshold": threshold,
        "metrics": figures,
        "belowFloor": below,
        "byTag": by_tag(outcomes, limit),
        "cases": [outcome.row() for outcome in outcomes],
        "warnings": notes,
    }


def compare(before_path: str, after_path: str) -> dict[str, Any]:
    """Figures are worked out afresh on the cases that both reports have, with the same prompt and labels."""
    reports = [_read_report(path) for path in (before_path, after_path)]
    before, after = ({case.id: case for case in report.cases} for report in reports)
    shared = [name for name in after if name in before and _question(before[name]) == _question(after[name])]
    if not shared:
        raise OmeError(f"{before_path} and {after_path} have no case in common. Run both on the same suite.")
    # The labels are the later report's, since oh-my-experience's reports leave `openWorld` out.
    old = [after[name].model_copy(update={"returned_cards": before[name].returned_cards}) for name in shared]
    new = [after[name] for name in shared]
    changed = [(was, case) for was, case in zip(old, new, strict=True) if was.passed != case.passed]
    old_tags, new_tags = by_tag(old, reports[0].limit), by_tag(new, reports[1].limit)
    return {
        "ok": all(case.passed for _, case in changed),
        "metrics": _deltas(metrics(old, reports[0].limit), metrics(new, reports[1].limit)),
        "byTag": {tag: _deltas(old_tags[tag], new_tags[tag]) for tag in new_tags},
        "regressions": [case.row() | {"returnedBefore": was.returned_cards} for was, case in changed if was.passed],
        "improvements": [case.row() | {"returnedBefore": was.returned_cards} for was, case in changed if case.passed],
        "notCompared": sorted((before.keys() | after.keys()).difference(shared)),
    }


def _ids_and_warnings(workspace: Workspace) -> tuple[set[str], list[str]]:
    indexes = [index for library in workspace.libraries if (index := workspace.index(library))]
    return {card_id for index in indexes for card_id in index.ids()}, warnings(workspace, indexes)


def _read_report(path: str) -> Report:
    found = read_bounded_json(path)
    if isinstance(found, dict) and found.get("version", REPORT_VERSION) != REPORT_VERSION:
        raise other_version(path, found["version"], REPORT_VERSION)
    return Report.parse(found, f"{path} is not a report of `ome eval recall --json`")


def _question(case: Outcome) -> tuple[object, ...]:
    return case.prompt, set(case.expected_cards), set(case.unexpected_cards), set(case.allowed_extra_cards)


def _deltas(before: Mapping[str, float | None], after: Mapping[str, float | None]) -> dict[str, Any]:
    def delta(old: float | None, new: float | None) -> dict[str, float | None]:
        return {"before": old, "after": new, "delta": None if old is None or new is None else round(new - old, 3)}

    return {name: delta(before[name], after[name]) for name in after}
