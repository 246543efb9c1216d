"""A recall told in full: the JSON of `ome match`, in the shapes of `shapes.MatchExplanation`."""

from typing import Any

from ome_hooks.api.cards import public, warnings
from ome_hooks.context.frame import frame
from ome_hooks.pipeline import Recall
from ome_hooks.project import relative
from ome_hooks.recall.candidate import Candidate
from ome_hooks.recall.envelope import envelope, query_variants
from ome_hooks.recall.wording import bounded

ENGINE_VERSION = "sparse-v2"
SCORER_VERSION = "bm25f-evidence-v2"
MOST_CANDIDATES = 32


def output(recall: Recall) -> dict[str, Any]:
    return _output(recall, _understood(recall) if recall.selected else {})


def _output(recall: Recall, understood: dict[str, Any]) -> dict[str, Any]:
    workspace = recall.workspace
    # oh-my-experience repeats these in each match, and programs read them there.
    repeated = understood | {"durationMs": recall.milliseconds}
    budget = workspace.settings["retrieval.additionalContextMaxChars"]
    return {
        "ok": True,
        "query": bounded(recall.prompt),
        "warnings": warnings(workspace, recall.indexes),
        "libraries": [
            library.describe() | {"warnings": warnings(workspace, recall.indexes, root=library.root)}
            for library in workspace.libraries
        ],
        "matches": [_match(rank, candidate) | repeated for rank, candidate in enumerate(recall.selected, 1)],
        "additionalContext": frame(recall.selected, lambda text: len(text) <= budget)[0],
    }


def explanation(recall: Recall) -> dict[str, Any]:
    workspace = recall.workspace
    filtered = [card for index, numbers in recall.out_of_scope for card in index.candidates(numbers[:MOST_CANDIDATES])]
    understood = _understood(recall)
    explained = {
        "threshold": recall.threshold,
        "limit": recall.limit,
        "diagnostics": _diagnostics(recall),
        "projectContext": workspace.project.describe(),
        "filteredByApplicability": [
            _named(card) | {"libraryScope": card.library.scope, "applicability": card.card["applicability"]}
            for card in filtered
        ],
    }
    return _output(recall, understood) | understood | explained


def _understood(recall: Recall) -> dict[str, Any]:
    signals = recall.signals(recall.workspace.libraries[-1])
    described = envelope(recall.prompt, recall.reading, signals, recall.workspace.language.data["envelope"])
    return {"envelope": described, "queryVariants": query_variants(recall.reading, described)}


def selected_first(recall: Recall) -> list[Candidate]:
    return [*recall.selected, *(other for other in recall.candidates if other not in recall.selected)]


def reasons(candidate: Candidate) -> list[dict[str, Any]]:
    return [dict(zip(("field", "term", "weight", "kind"), row, strict=True)) for row in candidate.reasons]


def _diagnostics(recall: Recall) -> dict[str, Any]:
    total = sum(index.count for index in recall.indexes)
    applicable = total - sum(len(numbers) for _, numbers in recall.out_of_scope)
    rows = selected_first(recall)
    return {
        "engineVersion": ENGINE_VERSION,
        "scorerVersion": SCORER_VERSION,
        "threshold": recall.threshold,
        "limit": recall.limit,
        "inputCardCount": total,
        "applicableCardCount": applicable,
        "evaluatedCardCount": applicable,
        "timedOut": not recall.complete,
        "complete": recall.complete,
        "candidateListTruncated": recall.reached > len(rows[:MOST_CANDIDATES]),
        "abstained": not recall.selected,
        "abstainReason": _abstain_reason(recall),
        "droppedByLowConfidence": recall.dropped_by_low_confidence,
        "selectedCardIds": [candidate.id for candidate in recall.selected],
        "candidates": [
            _scored(candidate) | {"libraryScope": candidate.library.scope, "selected": candidate in recall.selected}
            for candidate in rows[:MOST_CANDIDATES]
        ],
    }


def _abstain_reason(recall: Recall) -> str | None:
    if recall.selected:
        return None
    if any(candidate.eligible for candidate in recall.candidates):
        return "selection-confidence-gap"
    return "no-candidate-passed-evidence-contract" if recall.complete else "timeout-fail-open"


def _named(candidate: Candidate) -> dict[str, Any]:
    return {"id": candidate.id, "title": candidate.profile["title"]}


def _scored(candidate: Candidate) -> dict[str, Any]:
    return _named(candidate) | {
        "score": candidate.score,
        "rawScore": candidate.raw_score,
        "rankScore": candidate.rank_score,
        "postSelectionScore": candidate.post_selection_score,
        "priorityScore": candidate.profile["priority"],
        "evidenceFamilies": candidate.families,
        "strongAnchor": candidate.strong_anchor,
        "eligible": candidate.eligible,
        "rejectionReason": candidate.rejection,
        "reasons": reasons(candidate),
    }


def _match(rank: int, candidate: Candidate) -> dict[str, Any]:
    card, library = public(candidate.card), candidate.library
    del card["rule"], card["body"]
    place = {
        "path": relative(candidate.path, library.root),
        "libraryScope": library.scope,
        "libraryPath": library.root,
        "projectRoot": library.project_root,
    }
    similar = [
        _named(other) | {"score": other.score, "reason": "title, terms and lesson are nearly the same"}
        for other in candidate.similar
    ]
    labels = {key: card[key] for key in ("recallPolicy", "risk", "confidence", "summary")}
    return {"rank": rank} | _scored(candidate) | labels | {"card": card | place, "similarCards": similar}
