"""What agents may write. All of it waits for a person's review; nothing here changes what is recalled."""

from collections.abc import Mapping, Sequence
from typing import Any

from ome_hooks.api import candidates, drafting, lifecycle, records, runs
from ome_hooks.clock import now
from ome_hooks.curation import gate
from ome_hooks.errors import OmeError
from ome_hooks.library import enrichments
from ome_hooks.library.cardfile import find_card
from ome_hooks.library.cardtext import novel, union
from ome_hooks.library.enrichments import Enrichment
from ome_hooks.library.lock import WriteLock
from ome_hooks.workspace import Workspace

Json = dict[str, Any]
APPROVE_ENRICHMENTS = "ome review --kind enrichment --approve-all"
MOST_ENTRIES = 64  # of each list that waits for one card; recall reads no more
LONGEST_ENTRY = 500
_REVIEW = "It waits for review. Tell the user to run `ome review`."
_RECORD_FIELDS = ("text", "title", "summary", "confidence")


def submit_card(
    workspace: Workspace, fields: Mapping[str, Any], scope: str = "global", agent: str | None = None
) -> Json:
    """Make a candidate, unless the gate objects: then the error has the code `gate`, and `objections` in its details.

    `mergeInto` among the fields proposes to add the lesson to that card, in whichever library here holds it.
    """
    origin = {"origin": {"agent": agent}, "sources": [f"agent:{agent}"]} if agent else {}
    fields = origin | dict(fields)
    candidate = candidates.as_candidate(workspace, fields, "The card")
    objections = gate.judge(workspace, candidates.card_of(candidate))
    if target := candidate["mergeInto"]:
        library, _, card = find_card([*workspace.libraries_in(scope), *workspace.libraries], target)
        lifecycle.refuse_archived(target, card.status)
        scope, objections = library.scope, [objection for objection in objections if "cardId" not in objection]
    if objections:
        said = [objection["message"] + _how_to_merge(objection) for objection in objections]
        raise OmeError(f"Not submitted. {' '.join(said)}", "gate", {"objections": objections})
    run_id = runs.start(workspace, scope, "Submitted by agents", f"{now()[:10]}-submitted")["runId"]
    added = candidates.add_candidate(workspace, run_id, fields, scope)
    advice = [note for note in added["advice"] if "cardId" not in note]
    return {"ok": True, "kind": "candidate", "id": candidate["id"], "runId": run_id, "scope": scope} | {
        "advice": advice,
        "nextStep": _REVIEW,
    }


def submit_record(workspace: Workspace, family: str, fields: Mapping[str, Any], scope: str = "global") -> Json:
    """Make a draft memory, topic or profile from `text`, and `title`, `summary` or `confidence` where they apply."""
    given = {key: value for key, value in fields.items() if value is not None}
    drafting.screen(given, f"The {family}")
    if wrong := [key for key, value in given.items() if key not in _RECORD_FIELDS or not isinstance(value, str)]:
        raise OmeError(f"The {family}: {wrong[0]}: only {', '.join(_RECORD_FIELDS)} may be given, each as text")
    record = records.add(workspace, family, given.pop("text", ""), scope, "draft", **given)["record"]
    return {"ok": True, "kind": family, "id": record["id"], "scope": scope, "advice": [], "nextStep": _REVIEW}


def enrich(
    workspace: Workspace,
    card_id: str,
    aliases: Sequence[str] = (),
    examples: Sequence[str] = (),
    near_misses: Sequence[str] = (),
    scope: str | None = None,
) -> Json:
    """Propose additions to a card; they join any that wait for it. Without `scope`, the nearest card of that id."""
    given = {"aliases": aliases, "examples": examples, "nearMisses": near_misses}
    drafting.screen(given, f"The enrichment of {card_id}")
    libraries = workspace.libraries_in(scope) if scope else [*workspace.project_libraries, *workspace.libraries]
    library, _, card = find_card(libraries, card_id)
    proposed = Enrichment.parse(given | {"cardId": card_id}, f"The enrichment of {card_id}")
    if not (proposed.aliases or proposed.examples or proposed.near_misses):
        raise OmeError(f"The enrichment of {card_id} needs aliases, examples or near misses.")
    has = {
        "aliases": [*card.triggers, *card.all_aliases],
        "examples": card.examples,
        "near_misses": card.near_misses,
    }
    with WriteLock(workspace.data_dir):
        waiting = enrichments.load(library, card_id)
        lists = {name: novel(has[name], union(getattr(waiting, name), getattr(proposed, name))) for name in has}
        for name, entries in lists.items():
            if len(entries) > MOST_ENTRIES or any(len(entry) > LONGEST_ENTRY for entry in entries):
                limit = f"at most {MOST_ENTRIES} entries of {LONGEST_ENTRY} characters may wait"
                raise OmeError(f"The enrichment of {card_id}: {name}: {limit}", "too_large")
        enrichment = Enrichment(card_id=card_id, title=card.title, **lists)
        if is_new := any(lists.values()):
            enrichments.save(library, enrichment)
    step = f"Tell the user to run `{APPROVE_ENRICHMENTS}`." if is_new else "The card has all of these already."
    return {"ok": True, "kind": "enrichment", "id": card_id, "scope": library.scope, "pending": is_new} | {
        "enrichment": enrichment.dump(),
        "nextStep": step,
    }


def _how_to_merge(objection: gate.Objection) -> str:
    return f' To merge, submit again with mergeInto "{objection["cardId"]}".' if "cardId" in objection else ""
