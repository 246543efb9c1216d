"""Listing all that waits for review. Kept apart from the decisions, whose imports take longer than a listing may."""

from collections.abc import Iterator
from typing import Any

from ome_hooks.api import records
from ome_hooks.api.cards import public
from ome_hooks.errors import OmeError, unknown
from ome_hooks.library.folders import Library, cards_folder
from ome_hooks.library.runs import all_runs
from ome_hooks.workspace import RECORD_FOLDERS, Workspace

Json = dict[str, Any]
KINDS = ("candidate", "enrichment", "draft", *RECORD_FOLDERS)


def list_pending(workspace: Workspace, scope: str | None = None, kind: str | None = None) -> Json:
    """Without `scope`, in every library that is read here.

    An item has `key` (which names it to `ome_hooks.api.pending`), `kind`, `scope`, `id`, `title` and `content`: the
    card, the enrichment or the record. A candidate also has `runId` and `mergeInto`.
    """
    if kind not in (None, *KINDS):
        raise OmeError(f"A kind is one of {', '.join(KINDS)}, not {kind!r}.")
    scopes = [scope] if scope else list(dict.fromkeys(library.scope for library in workspace.libraries))

    def read() -> Json:
        faults: list[str] = []
        kinds = [kind] if kind else KINDS
        found = [item for each in kinds for name in scopes for item in _items(workspace, name, each, faults)]
        return {
            "ok": True,
            "pending": list({item["key"]: item for item in found[::-1]}.values())[::-1],
            "warnings": faults,
        }

    return workspace.healed(read)


def find(workspace: Workspace, names: list[str], scope: str | None = None, kind: str | None = None) -> list[Json]:
    """The items with these keys, or with these ids where an id names one item only."""
    known: dict[str, list[Json]] = {}
    if not names:
        return []
    listing = list_pending(workspace, scope, kind)
    items = listing["pending"]
    for item in items:
        known.setdefault(item["id"], []).append(item)
        known[item["key"]] = [item]
    for name in names:
        if name not in known:
            missing = unknown("pending item", name, {item["id"] for item in items})
            unread = f" It may be in a file that cannot be read: {' '.join(listing['warnings'][:3])}"
            raise OmeError(f"{missing}{unread}", missing.code) if listing["warnings"] else missing
        if len(known[name]) > 1:
            raise OmeError(f"Several items have that id. Name one: {', '.join(item['key'] for item in known[name])}")
    return list({known[name][0]["key"]: known[name][0] for name in names}.values())


def _items(workspace: Workspace, scope: str, kind: str, faults: list[str]) -> Iterator[Json]:
    if kind in RECORD_FOLDERS:
        listing = records.list_records(workspace, kind, scope, "draft")
        faults += [warning for warning in listing["warnings"] if f"{RECORD_FOLDERS[kind]}/draft/" in warning]
        for record in listing["records"]:
            yield _item(scope, kind, record["id"], record.get("title") or record.get("text") or record["id"], record)
        return
    for library in workspace.libraries_in(scope):
        if kind == "candidate":
            yield from _candidates(library, faults)
        elif kind == "enrichment":
            yield from _enrichments(library, faults)
        elif index := workspace.index(library, cards_folder("draft")):
            faults += [
                f"{index.folder}/{name} is skipped: {cause}" for name, cause, left_out in index.problems if left_out
            ]
            for path, card in index.cards():
                yield _item(scope, kind, card["id"], card["title"], public(card) | {"path": path})


def _candidates(library: Library, faults: list[str]) -> Iterator[Json]:
    for run in all_runs([library]):
        try:
            unapplied = run.unapplied()
        except OmeError as error:
            faults.append(str(error))
            continue
        for candidate, decision in unapplied:
            if (last := decision or {}).get("action") != "reject":
                rewrite = last.get("rewrite") or {}
                content = candidate | rewrite
                item = _item(library.scope, "candidate", candidate["id"], content["title"], content)
                target = (
                    last.get("targetCardId") if last.get("action") in ("merge", "approve") else content.get("mergeInto")
                )
                yield item | {
                    "key": f"{item['key']}@{run.id}",
                    "runId": run.id,
                    "rewrite": rewrite,
                    "mergeInto": target,
                }


def _enrichments(library: Library, faults: list[str]) -> Iterator[Json]:
    from ome_hooks.library import enrichments

    for card_id in enrichments.card_ids(library):
        try:
            enrichment = enrichments.load(library, card_id)
        except OmeError as error:
            faults.append(str(error))
        else:
            yield _item(library.scope, "enrichment", card_id, enrichment.title, enrichment.dump())


def _item(scope: str, kind: str, item_id: str, title: str, content: Json) -> Json:
    named = {"key": f"{scope}:{kind}:{item_id}", "kind": kind, "scope": scope, "id": item_id}
    return named | {"title": title, "content": content}
