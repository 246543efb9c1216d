"""Review for a door that shows an item now and hears the decision later: it holds only for what was shown."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any

from ome_hooks.api import pending
from ome_hooks.api.browsing import PAGE_SIZE, paged
from ome_hooks.errors import OmeError, unknown
from ome_hooks.library.history import fingerprint
from ome_hooks.workspace import Workspace

Json = dict[str, Any]


def seal(item: Json) -> str:
    """Changes with anything that approving the item would save."""
    return fingerprint(json.dumps([item["content"], item.get("mergeInto")], sort_keys=True))


def desk(workspace: Workspace, kind: str = "", key: str = "", position: int = 0) -> Json:
    """The `current` item described, and the page of `items` that holds it, each with its `position` and `seal`.

    It is the one with `key`, else that at `position`: once an item is decided, the next stands in its place.
    """
    if kind and kind not in pending.KINDS:
        raise unknown("kind", kind, pending.KINDS)
    listing = pending.list_pending(workspace)
    items = [item for item in listing["pending"] if kind in ("", item["kind"])]
    position = next((at for at, item in enumerate(items) if item["key"] == key), min(position, len(items) - 1))
    places, paging = paged(range(len(items)), position // PAGE_SIZE + 1)
    shown = {at: items[at] | {"position": at, "seal": seal(items[at])} for at in places}
    return {
        "ok": True,
        "current": pending.describe(workspace, shown[position]) if items else None,
        "items": list(shown.values()),
        "paging": paging,
        "kinds": Counter(item["kind"] for item in listing["pending"]),
        "warnings": listing["warnings"],
    }


def decide(workspace: Workspace, seals: Mapping[str, str], action: str, target: str | None = None) -> Json:
    """`pending.decide` for the items with these keys. One that has changed fails, and goes on waiting."""
    if not seals:
        raise OmeError("Select one or more items first.")
    waiting = {item["key"]: item for item in pending.list_pending(workspace)["pending"]}
    unchanged, failed = [], []
    for key, shown in seals.items():
        if key not in waiting:
            failed.append({"key": key, "title": key, "error": "It was decided elsewhere."})
        elif seal(waiting[key]) != shown:
            failed.append({"key": key, "title": waiting[key]["title"], "error": "It has changed. Look at it again."})
        else:
            unchanged.append(waiting[key])
    outcome = pending.decide(workspace, unchanged, action, target)
    return outcome | {"ok": outcome["ok"] and not failed, "failed": failed + outcome["failed"]}
