"""Turning a run's decisions into drafts and merges."""

from typing import Any

from ome_hooks.api import drafting, lifecycle
from ome_hooks.api.candidates import card_of
from ome_hooks.api.runs import changing, run_in
from ome_hooks.curation.lint import advise
from ome_hooks.errors import OmeError
from ome_hooks.library.card import Card, SourceRef
from ome_hooks.library.cardfile import find_card
from ome_hooks.library.cardtext import render
from ome_hooks.library.runs import Run
from ome_hooks.library.store import Store
from ome_hooks.workspace import Workspace

Json = dict[str, Any]


def apply(
    workspace: Workspace,
    run_id: str,
    scope: str = "global",
    dry_run: bool = False,
    only: str | None = None,
    activate: bool = False,
) -> Json:
    """Make the drafts and merges that were decided on, or that of the candidate `only`. If one cannot be, none is.

    `activate` is for review, which has shown its advice already: the drafts are promoted before they count as applied.
    """
    if dry_run:
        run = run_in(workspace, run_id, scope)
        plan = _Plan(workspace, run, only)
        drafts = [
            {"candidateId": name, "cardId": card.id, "title": card.title, "action": "draft"}
            for name, card in plan.drafts.items()
        ]
        outcome = {"drafts": drafts, "merges": plan.merge_items(), "skipped": plan.skipped, "errors": plan.errors}
        return {"ok": not plan.errors, "dryRun": True} | run.paths | outcome
    with changing(workspace, run_id, scope) as run:
        plan = _Plan(workspace, run, only)
        if plan.errors:
            raise OmeError(f"Nothing was applied. {plan.errors[0]['message']}", details={"errors": plan.errors})
        store = Store(workspace.data_dir, run.library)
        for name, card in plan.drafts.items():
            if card.id not in plan.made_earlier:
                drafting.add(store, card, render(card))
            if activate:
                lifecycle.promote(workspace, card.id, scope, advised=False)
            run.applied.append({"candidateId": name, "action": "draft", "cardId": card.id})
        for card, target in plan.merges.values():
            with drafting.opened(workspace, [run.library], target) as file:
                lifecycle.absorb(file, card)
        run.applied += [item | {"action": "merge"} for item in plan.merge_items()]
        cards = [find_card([run.library], card.id)[2] for card in plan.drafts.values()]
    advice = [
        {"cardId": card.id} | note for card in cards if not activate for note in advise(workspace, card, run.library)
    ]
    outcome = {"drafts": [card.dump() for card in cards], "merges": plan.merge_items(), "advice": advice}
    return {"ok": True} | run.paths | outcome


class _Plan:
    """What applying a run would do."""

    def __init__(self, workspace: Workspace, run: Run, only: str | None) -> None:
        self.workspace, self.run = workspace, run
        self.drafts: dict[str, Card] = {}
        self.merges: dict[str, tuple[Card, str]] = {}
        #: The drafts that a killed attempt wrote without noting so.
        self.made_earlier: set[str] = set()
        self.skipped = [{"candidateId": item["candidateId"], "reason": "already applied"} for item in run.applied]
        self.errors: list[Json] = []
        waiting = [(candidate, decision) for candidate, decision in run.unapplied() if only in (None, candidate["id"])]
        # Drafts first, since a merge may aim at one of them.
        for candidate, decision in sorted(waiting, key=lambda pair: bool(pair[1] and pair[1]["action"] == "merge")):
            if not decision or decision["action"] == "reject":
                self.skipped.append({"candidateId": candidate["id"], "reason": "rejected" if decision else "undecided"})
                continue
            try:
                self._add(candidate, decision)
            except OmeError as error:
                self.errors.append({"candidateId": candidate["id"], "message": str(error)})

    def merge_items(self) -> list[Json]:
        return [{"candidateId": name, "targetCardId": target} for name, (_, target) in self.merges.items()]

    def _add(self, candidate: Json, decision: Json) -> None:
        name, run = candidate["id"], self.run
        card = drafting.checked(self.workspace, card_of(candidate, decision).dump(), f"The candidate {name}")
        source = f"retrospective:{run.id}"
        card.sources.append(source)
        card.source_refs.append(SourceRef(type="retrospective", ref=run.id))
        card.origin.created_by = "retrospective"
        if decision["action"] == "merge":
            self.merges[name] = card, self._merge_target(name, str(decision.get("targetCardId")))
            return
        drafting.check_size(render(card), f"The candidate {name}")
        taken = drafting.holder(self.workspace, run.library, card.id)
        if taken and drafting.lesson_hash(taken) == drafting.lesson_hash(card):
            self.made_earlier.add(card.id)
        elif taken or any(other.id == card.id for other in self.drafts.values()):
            raise OmeError(f"There is another card {card.id}. Merge {name} into it, or rewrite it with a new id.")
        self.drafts[name] = card

    def _merge_target(self, name: str, target: str) -> str:
        if target in self.drafts:
            return self.drafts[target].id
        made = {item["candidateId"]: item.get("cardId") or item.get("targetCardId") for item in self.run.applied}
        if any(candidate["id"] == target for candidate, _ in self.run.unapplied()):
            raise OmeError(f"{name} is to be merged into the candidate {target}, which must be approved first.")
        card = find_card([self.run.library], made.get(target) or target)[2]
        lifecycle.refuse_archived(card.id, card.status)
        return card.id
