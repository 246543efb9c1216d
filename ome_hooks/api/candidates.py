"""Gathering a retrospective's candidates, and checking what would change them."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from ome_hooks.api import drafting, lifecycle
from ome_hooks.api.runs import changing, next_step
from ome_hooks.errors import OmeError
from ome_hooks.library.card import Card, Strings, by_name
from ome_hooks.library.cardfile import find_card
from ome_hooks.library.runs import Run
from ome_hooks.model import Model
from ome_hooks.workspace import Workspace

Json = dict[str, Any]
MOST_CANDIDATES = 1000


class _Relations(Model):
    """What a candidate says besides its card."""

    conflicts: Strings = Field(default_factory=list)
    merge_into: str | None = None


def set_candidates(
    workspace: Workspace, run_id: str, given: object, scope: str = "global", audit: object = None, source: str = "Input"
) -> Json:
    """Replace a run's candidates with a list, or with `{audit, candidates}`. `source` names the input in errors."""
    items = given.get("candidates") if isinstance(given, dict) else given
    if not isinstance(items, list):
        raise OmeError(f'{source} must hold a list of candidates, or an object with one under "candidates".')
    if len(items) > MOST_CANDIDATES:
        raise OmeError(f"{source} holds {len(items):,} candidates; a run takes {MOST_CANDIDATES:,}.", "too_large")
    audit = _audit(audit or (given.get("audit") if isinstance(given, dict) else None))
    made: dict[str, Json] = {}
    given_as = {}
    for number, item in enumerate(items, 1):
        candidate = as_candidate(workspace, item, f"{source}, candidate {number}") | {"runId": run_id}
        if made.setdefault(candidate["id"], candidate) != candidate and item.get("id"):
            raise OmeError(f"{source}, candidate {number}: id: an earlier candidate has {candidate['id']} too")
        given_as[candidate["id"]] = item
    with changing(workspace, run_id, scope) as run:
        standing = {one["id"] for one in run.candidates if made.get(one["id"]) == one}
        run.decisions = [decision for decision in run.decisions if decision["candidateId"] in standing]
        run.candidates, run.audit = list(made.values()), audit or run.audit
    advice = [
        {"candidateId": name} | note
        for name, item in given_as.items()
        for note in drafting.advice_on(workspace, card_of(made[name]), run.library, item)
    ]
    return _listing(run) | {"advice": advice}


def add_candidate(
    workspace: Workspace, run_id: str, fields: Mapping[str, Any], scope: str = "global", audit: object = None
) -> Json:
    """Adding the same candidate again adds nothing."""
    candidate, checked_audit = as_candidate(workspace, fields, "The candidate") | {"runId": run_id}, _audit(audit)
    with changing(workspace, run_id, scope) as run:
        run.audit = checked_audit or run.audit
        twin = next((one for one in run.candidates if one["id"] == candidate["id"]), None)
        if not twin:
            run.candidates.append(candidate)
        elif drafting.lesson_hash(card_of(twin)) != drafting.lesson_hash(card_of(candidate)):
            raise OmeError(f"This run has another candidate {candidate['id']}. Choose another id.", "conflict")
    advice = drafting.advice_on(workspace, card_of(candidate), run.library, fields)
    return _listing(run) | {"candidate": candidate, "advice": advice}


def revise(workspace: Workspace, run_id: str, candidate_id: str, changes: Mapping[str, Any], scope: str) -> None:
    """Change a candidate without deciding on it. A rewrite that was decided earlier becomes part of it."""
    with changing(workspace, run_id, scope) as run:
        candidate = run.candidate(candidate_id)
        own = [decision for decision in run.decisions if decision["candidateId"] == candidate_id]
        candidate |= (own[-1].get("rewrite") or {}) if own else {}
        candidate |= checked_rewrite(workspace, candidate, dict(changes)) | {"id": candidate_id}
        run.decisions = [decision for decision in run.decisions if decision not in own]


def as_candidate(workspace: Workspace, fields: object, subject: str) -> Json:
    """Card-shaped input in the shape that a run stores. Its id will be the card's."""
    card = drafting.checked(workspace, fields, subject)
    assert isinstance(fields, Mapping)
    if not fields.get("id"):
        card.id = f"{card.id}-{drafting.lesson_hash(card)}"
    relations = _Relations.parse({key: value for key, value in fields.items() if value is not None}, subject)
    return card.model_dump(mode="json", exclude=set(drafting.NOT_GIVEN)) | relations.dump()


def card_of(candidate: Json, decision: Json | None = None) -> Card:
    """The candidate as a draft, with what the decision rewrote."""
    fields = by_name(candidate) | by_name((decision or {}).get("rewrite") or {})
    given = {name: value for name, value in fields.items() if name not in drafting.NOT_GIVEN}
    return Card.parse(given, f"The candidate {candidate['id']}")


def _listing(run: Run) -> Json:
    return {"ok": True} | run.paths | {"audit": run.audit, "candidates": run.candidates, "nextStep": next_step(run)}


def _audit(audit: object) -> Json | None:
    if audit is not None and not isinstance(audit, dict):
        raise OmeError("The audit must be a JSON object.")
    drafting.screen({"audit": audit}, "The audit")
    return audit


def checked_rewrite(workspace: Workspace, candidate: Json, rewrite: object) -> Json:
    """The replaced fields in the stored shape, once they are known to make a valid card."""
    if not isinstance(rewrite, dict) or not rewrite:
        raise OmeError("A rewrite needs the fields to replace, as a JSON object: pass --rewrite-file.")
    named = drafting.changes_in(rewrite, "The rewrite", fixed=drafting.NOT_GIVEN)
    card = drafting.checked(workspace, by_name(candidate) | named, "The rewrite")
    return card.model_dump(mode="json", include=set(named))


def checked_target(run: Run, candidate_id: str, target: str | None) -> str:
    if not target or target == candidate_id:
        raise OmeError("A merge needs another card's id: pass --target.")
    if not any(candidate["id"] == target for candidate in run.candidates):
        lifecycle.refuse_archived(target, find_card([run.library], target)[2].status)
    return target
