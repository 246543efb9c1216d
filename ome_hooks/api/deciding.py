"""Deciding on a retrospective's candidate. A plain yes or no never loads the model of a card."""

from typing import Any

from ome_hooks.api.runs import changing, next_step
from ome_hooks.clock import now
from ome_hooks.errors import OmeError
from ome_hooks.library.secrets import refuse_secrets
from ome_hooks.workspace import Workspace

Json = dict[str, Any]
ACTIONS = ("approve", "reject", "merge", "rewrite")


def decide(
    workspace: Workspace,
    run_id: str,
    candidate_id: str,
    action: str,
    scope: str = "global",
    reason: str = "",
    target: str | None = None,
    rewrite: object = None,
) -> Json:
    """The last decision counts. `target` is a card or another candidate; `rewrite` holds the fields to replace."""
    if action not in ACTIONS:
        raise OmeError(f"An action is one of {', '.join(ACTIONS)}, not {action!r}.")
    refuse_secrets({"reason": reason})
    decision: Json = {"candidateId": candidate_id, "action": action, "reason": reason}
    with changing(workspace, run_id, scope) as run:
        candidate = run.candidate(candidate_id)
        if any(item["candidateId"] == candidate_id for item in run.applied):
            raise OmeError(f"{candidate_id} has been applied. Change its card with `ome experience edit` or `archive`.")
        if rewrite or action == "rewrite":
            from ome_hooks.api.candidates import checked_rewrite

            decision["rewrite"] = checked_rewrite(workspace, candidate, rewrite)
        if action == "merge":
            from ome_hooks.api.candidates import checked_target

            decision["targetCardId"] = checked_target(run, candidate_id, target or candidate.get("mergeInto"))
        run.decisions.append(decision | {"createdAt": now()})
    return {"ok": True} | run.decisions[-1] | run.paths | {"nextStep": next_step(run)}
