"""Review: what waits for a person (candidates, enrichments, draft cards and draft records), and the decisions on it."""

from collections.abc import Callable, Mapping
from typing import Any

from ome_hooks.api import applying, candidates, deciding, drafting, lifecycle, records
from ome_hooks.api.cards import public
from ome_hooks.api.waiting import KINDS, find, list_pending
from ome_hooks.curation import gate
from ome_hooks.errors import OmeError
from ome_hooks.library import enrichments
from ome_hooks.library.card import Card
from ome_hooks.library.cardfile import find_card
from ome_hooks.library.enrichments import Enrichment
from ome_hooks.library.folders import Library
from ome_hooks.library.lock import WriteLock
from ome_hooks.workspace import RECORD_FOLDERS, Workspace

__all__ = ["ACTIONS", "EDITABLE", "KINDS", "decide", "describe", "edit", "editable", "find", "list_pending"]

Json = dict[str, Any]
ACTIONS = ("approve", "reject", "merge")
EDITABLE = {
    "enrichment": ("aliases", "examples", "nearMisses"),
    "memory": ("text",),
    "topic": ("title", "summary", "text"),
    "profile": ("text",),
}
_EDITABLE_IN_A_CARD = (
    "title",
    "summary",
    "rule",
    "situations",
    "triggers",
    "negativeTriggers",
    *EDITABLE["enrichment"],
)


def describe(workspace: Workspace, item: Json) -> Json:
    """An item of `list_pending` or `find`, with the gate's and lint's `advice`, and the `nearest` card or None.

    For an enrichment or a proposed merge, `nearest` is the card that would change.
    """
    kind, scope = item["kind"], item["scope"]
    if kind in RECORD_FOLDERS:
        return item | {
            "content": records.show(workspace, kind, item["id"], scope)["record"],
            "advice": [],
            "nearest": None,
        }
    libraries, nearest = workspace.libraries_in(scope), None
    try:
        if changed := item["id"] if kind == "enrichment" else item.get("mergeInto"):
            card = find_card(libraries, changed)[2]
            nearest = card.dump() | {"scope": scope}
        if kind == "enrichment":
            card = card.model_copy(update=Enrichment.parse(item["content"], item["key"]).changes(card))
        else:
            card = Card.parse(item["content"], item["key"])
    except OmeError as error:  # it can still be rejected
        return item | {"advice": [{"code": "invalid", "field": "id", "message": str(error)}], "nearest": None}
    if not nearest and (near := workspace.healed(lambda: gate.neighbours(workspace, card))):
        nearest = public(near[0].card) | {"scope": near[0].library.scope, "similarity": near[0].similarity}
    return item | {"advice": drafting.advice_on(workspace, card, libraries[0], {}), "nearest": nearest}


def decide(
    workspace: Workspace,
    items: list[Json],
    action: str,
    target: str | None = None,
    reason: str = "",
    progress: Callable[[int, int], None] | None = None,
) -> Json:
    """Approve (which activates), reject, or merge into the card `target`. One failure does not stop the others.

    `decided` and `failed` hold each item's `key`, `kind`, `id` and `title`, with its `outcome` or its `error`.
    """
    if action not in ACTIONS:
        raise OmeError(f"An action is one of {', '.join(ACTIONS)}, not {action!r}.")
    decided, failed = [], []
    for done, item in enumerate(items, 1):
        named = {key: item[key] for key in ("key", "kind", "scope", "id", "title")}
        try:
            with WriteLock(workspace.data_dir):
                decided.append(named | {"outcome": _decide(workspace, item, action, target, reason)})
        except OmeError as error:
            failed.append(named | {"error": str(error)})
        if progress:
            progress(done, len(items))
    return {"ok": not failed, "decided": decided, "failed": failed}


def editable(workspace: Workspace, item: Json) -> Json:
    """The fields that `edit` is usually given, as they are now."""
    content = describe(workspace, item)["content"] if item["kind"] in RECORD_FOLDERS else item["content"]
    return {name: content.get(name, []) for name in EDITABLE.get(item["kind"], _EDITABLE_IN_A_CARD)}


def edit(workspace: Workspace, item: Json, changes: Mapping[str, Any], expected: str | None = None) -> None:
    """Change an item, which goes on waiting. `expected` is a draft's `digest`, as for `lifecycle.edit`."""
    kind, scope = item["kind"], item["scope"]
    if kind in EDITABLE and (wrong := changes.keys() - {*EDITABLE[kind], "confidence"}):
        raise OmeError(f"{', '.join(sorted(wrong))} cannot be edited here; {', '.join(EDITABLE[kind])} can.")
    if kind == "draft":
        lifecycle.edit(workspace, item["id"], changes, scope, expected)
    elif kind == "candidate":
        candidates.revise(workspace, item["runId"], item["id"], changes, scope)
    elif kind == "enrichment":
        drafting.screen(changes, "The enrichment")
        library = _holding_enrichment(workspace, item)
        with WriteLock(workspace.data_dir):
            enrichments.save(library, Enrichment.parse(item["content"] | dict(changes), "The enrichment"))
    else:
        records.edit(workspace, kind, item["id"], scope, expected=expected, **changes)


def _decide(workspace: Workspace, item: Json, action: str, target: str | None, reason: str) -> str:
    kind, name, scope = item["kind"], item["id"], item["scope"]
    if kind == "candidate":
        return _decide_candidate(workspace, item, action, target, reason)
    if action == "merge":
        if kind != "draft" or not target:
            raise OmeError("Only a candidate or a draft card can be merged, and it needs the id of the target card.")
        lifecycle.merge(workspace, name, target, scope)
        return f"merged into {target}"
    if kind == "enrichment":
        return _decide_enrichment(workspace, item, action)
    if kind != "draft":
        (records.activate if action == "approve" else records.archive)(workspace, kind, name, scope)
    elif action == "approve":
        lifecycle.promote(workspace, name, scope, advised=False)
    else:
        lifecycle.archive(workspace, name, scope, reason or "Rejected in review")
    return "active" if action == "approve" else "archived"


def _decide_candidate(workspace: Workspace, item: Json, action: str, target: str | None, reason: str) -> str:
    run_id, name, scope = item["runId"], item["id"], item["scope"]
    if action == "approve" and item["mergeInto"]:
        action = "merge"
    deciding.decide(workspace, run_id, name, action, scope, reason, target or item["mergeInto"], item["rewrite"])
    if action == "reject":
        return "rejected"
    applied = applying.apply(workspace, run_id, scope, only=name, activate=True)
    return f"merged into {applied['merges'][0]['targetCardId']}" if action == "merge" else "active"


def _decide_enrichment(workspace: Workspace, item: Json, action: str) -> str:
    library = _holding_enrichment(workspace, item)
    if enrichments.load(library, item["id"]).dump() != item["content"]:
        raise OmeError("More was proposed for this card since it was shown. Look at it again.", "conflict")
    if action == "approve":
        with drafting.opened(workspace, [library], item["id"]) as file:
            lifecycle.change(file, Enrichment.parse(item["content"], item["key"]).changes(file.card))
    enrichments.discard(library, item["id"])
    return "enriched" if action == "approve" else "rejected"


def _holding_enrichment(workspace: Workspace, item: Json) -> Library:
    for library in workspace.libraries_in(item["scope"]):
        if item["id"] in enrichments.card_ids(library):
            return library
    raise OmeError(f"No enrichment of {item['id']} waits any more.", "not_found")
