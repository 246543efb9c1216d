"""Reading and changing a card, a record or a waiting proposal alike, as named texts. A list is one entry a line.

`family` is `card`, a family of records, or `candidate` or `enrichment`, whose id is their key in review.
"""

from collections.abc import Callable, Mapping
from typing import Any

from ome_hooks.api import cards, lifecycle, pending, records, reviewing
from ome_hooks.errors import OmeError, unknown
from ome_hooks.library.card import STORY
from ome_hooks.workspace import RECORD_FOLDERS, Workspace

Json = dict[str, Any]

_ENRICHING = pending.EDITABLE["enrichment"]
_LISTS = ("situations", "triggers", *_ENRICHING, "negativeTriggers", "paths", "evidence")
_OF_A_CARD = ("title", "summary", "rule", "situations", "triggers", *_ENRICHING, "negativeTriggers", "paths")
_FIELDS = {"card": _OF_A_CARD, "candidate": _OF_A_CARD, **pending.EDITABLE}


def read(workspace: Workspace, family: str, item_id: str, scope: str) -> Json:
    """Its `fields`, and the `digest` to pass to `save`."""
    content, digest = _opened(workspace, family, item_id, scope)
    names = _FIELDS[family] + (STORY if content.get("kind") == "experience" else ())
    return {"ok": True, "digest": digest, "fields": {name: _as_text(name, content.get(name)) for name in names}}


def save(workspace: Workspace, family: str, item_id: str, scope: str, texts: Mapping[str, str], expected: str) -> None:
    """Replace some fields. If the item has changed since `read`, the error is a `conflict` and nothing is saved."""
    content, digest = _opened(workspace, family, item_id, scope)
    if digest != expected:
        raise OmeError("It has changed since it was opened, so nothing was saved.", "conflict")
    allowed = _FIELDS[family] + (STORY if _FIELDS[family] is _OF_A_CARD else ())
    if strays := texts.keys() - allowed:
        raise unknown("field", min(strays), allowed)
    changes = {name: _as_value(name, text, content.get(name)) for name, text in texts.items()}
    if not changes:
        return
    if family == "card":
        lifecycle.edit(workspace, item_id, changes, scope, expected)
    elif family in RECORD_FOLDERS:
        records.edit(workspace, family, item_id, scope, expected=expected, **changes)
    else:
        pending.edit(workspace, pending.find(workspace, [item_id], scope, family)[0], changes)


def shift(workspace: Workspace, family: str, item_id: str, scope: str, action: str) -> Json:
    """`archive`, `restore` or `activate` a card or a record. Returns its `id`, which a profile's draft changes."""
    on_cards: dict[str, Callable[[Workspace, str, str], Json]]
    on_cards = {"archive": lifecycle.archive, "restore": lifecycle.restore, "activate": lifecycle.promote}
    if action not in on_cards:
        raise unknown("action", action, on_cards)
    if family == "card":
        done = on_cards[action](workspace, item_id, scope)
    else:
        move = records.archive if action == "archive" else records.activate
        done = move(workspace, family, item_id, scope)["record"]
    return {"ok": True, "id": done["id"], "status": done["status"]}


def _opened(workspace: Workspace, family: str, item_id: str, scope: str) -> tuple[Json, str]:
    if family not in _FIELDS:
        raise unknown("family", family, _FIELDS)
    if family == "card":
        shown = cards.show_card(workspace, item_id, scope)
        return shown["card"], shown["digest"]
    if family in RECORD_FOLDERS:
        record = records.show(workspace, family, item_id, scope)["record"]
        return record, record["digest"]
    (item,) = pending.find(workspace, [item_id], scope, family)
    return item["content"], reviewing.seal(item)


def entries(value: Any) -> list[str]:
    """A list field's entries. A card keeps its aliases under labels."""
    return [entry for group in value.values() for entry in group] if isinstance(value, dict) else value or []


def _line(entry: str) -> str:
    return " ".join(entry.split())


def _as_text(name: str, value: Any) -> str:
    if name in _LISTS:
        return "\n".join(map(_line, entries(value)))
    return _line(value or "") if name == "title" else value or ""


def _as_value(name: str, text: str, former: Any) -> Any:
    """An entry that was left alone keeps its own line breaks, and an alias its label."""
    if name not in _LISTS:
        return text
    spelled = {_line(entry): entry for entry in entries(former)}
    kept = list(dict.fromkeys(spelled.get(line, line) for line in map(_line, text.split("\n")) if line))
    if not isinstance(former, dict):
        return kept
    labels = {alias: label for label, group in former.items() for alias in group}
    grouped: dict[str, list[str]] = {}
    for alias in kept:
        grouped.setdefault(labels.get(alias, "related"), []).append(alias)
    return grouped
