"""The queue of cards that need a decision, and carrying a decision out. Nothing here happens by itself."""

import sqlite3
from collections.abc import Mapping
from typing import Any

from ome_hooks.curation.govern import Review, own_terms
from ome_hooks.errors import OmeError, unknown
from ome_hooks.recall.candidate import Candidate
from ome_hooks.usage import folding, ledger
from ome_hooks.workspace import Workspace

Json = dict[str, Any]

#: Each action's type, the arguments that it needs beside `id` and `scope`, and what it does.
ACTIONS = {
    "narrow": (("term",), 'Drop the term "{term}", or replace it with a more specific one'),
    "scope": (("projectKey",), "Recall it only in {projectKey}"),
    "split": (("terms",), "Move the terms {terms} to a new draft"),
    "merge": (("into",), "Merge it into {into}"),
    "archive": ((), "Archive it"),
    "mute": ((), "Mute it on this machine"),
    "unmute": ((), "Unmute it"),
    "enrich": ((), "Give it aliases and example prompts"),
}


def queue(workspace: Workspace) -> Json:
    """`queue` has the items, each with an `action` and `alternatives` for `apply`; `muted` has the muted cards.

    An action's `label` is for people. One that is `manual` takes writing, and cannot be applied.
    """

    def active_cards() -> list[Candidate]:
        indexes = filter(None, map(workspace.index, workspace.libraries))
        return [
            card
            for index in indexes
            for card in index.candidates(sorted(set(index.numbers()) - set(index.tags.get(("silent",), ()))))
        ]

    cards = workspace.healed(active_cards)

    def look(book: ledger.Ledger) -> Json:
        muted = set(book.cooling.muted())
        items = Review(book, [card for card in cards if card.key not in muted], workspace.project.key).queue()
        for action in (action for item in items for action in (item["action"], *item["alternatives"])):
            spelled = action | {"terms": ", ".join(f'"{term}"' for term in action.get("terms", ()))}
            action |= {"label": ACTIONS[action["type"]][1].format_map(spelled), "manual": action["type"] == "enrich"}
        return {
            "ok": True,
            "queue": items,
            "muted": [
                {"id": card.id, "scope": card.library.scope, "title": card.profile["title"]}
                for card in cards
                if card.key in muted
            ],
            "warnings": book.warnings(),
        }

    return ledger.read(workspace.data_dir, look, lengthy=True)


def apply(workspace: Workspace, action: Mapping[str, Any]) -> Json:
    """Carry out an action of the queue. `narrow` also takes a `replacement` for the term."""
    from ome_hooks.api import lifecycle
    from ome_hooks.api.feedback import located

    kind = str(action.get("type"))
    if kind not in ACTIONS:
        raise unknown("action", kind, ACTIONS)
    for name in ("id", *ACTIONS[kind][0]):
        if not action.get(name) or not isinstance(action[name], list if name == "terms" else str):
            raise OmeError(f"The action {kind} needs `{name}`.")
    library, found = located(workspace, action["id"], action.get("scope"))
    card, scope = found.dump(), library.scope
    done = {"ok": True, "type": kind, "id": found.id, "scope": scope}
    if kind in ("mute", "unmute"):
        mute(workspace, found.id, scope, kind == "mute")
    elif kind == "archive":
        lifecycle.archive(workspace, found.id, scope, "Archived from the governance queue")
    elif kind == "merge":
        lifecycle.merge(workspace, found.id, action["into"], scope)
    elif kind == "scope":
        applicability = card["applicability"] | {"level": "project", "projectKey": action["projectKey"]}
        lifecycle.edit(workspace, found.id, {"applicability": applicability}, scope)
    elif kind == "narrow":
        lifecycle.edit(workspace, found.id, _without(card, [action["term"]], action.get("replacement")), scope)
    elif kind == "split":
        remaining = _without(card, action["terms"], None)
        copied = {name: card[name] for name in ("kind", "category", "summary", "rule", "applicability")}
        title = ", ".join(action["terms"])
        draft = lifecycle.create(workspace, copied | {"title": title, "triggers": action["terms"]}, scope)
        lifecycle.edit(workspace, found.id, remaining, scope)
        done["draft"] = draft["id"]
    else:
        raise OmeError(f"Aliases and examples must be written: run `ome experience edit {found.id}{library.flags}`.")
    return done


def mute(workspace: Workspace, card_id: str, scope: str | None = None, muted: bool = True) -> Json:
    """Keep a card from being recalled on this machine, or let it back. Its file stays as it is."""
    from ome_hooks.api.feedback import journalled, located, record

    library, card = located(workspace, card_id, scope)
    record(
        workspace, {"kind": "mute", "host": "unknown", "muted": muted, "cards": [journalled(workspace, library, card)]}
    )
    try:
        folding.fold_all(workspace.data_dir).close()
    except (OSError, sqlite3.OperationalError) as error:
        raise OmeError(f"That is recorded but not yet in force ({error}). Run `ome govern`.", "io_error") from None
    return {"ok": True, "id": card.id, "scope": library.scope, "muted": muted}


def _without(card: Json, dropped: list[str], replacement: str | None) -> Json:
    """The changes that take terms off a card. An entry that holds several terms keeps its others."""
    from ome_hooks.recall.profile import terms

    own = own_terms(card)
    if missing := [term for term in dropped if term not in own]:
        raise unknown(f"term of {card['id']} named", str(missing[0]), own)
    if not replacement and set(own) <= set(dropped):
        raise OmeError(f"That would leave {card['id']} with no term. Give a replacement, or archive the card.")

    def kept(entries: list[str]) -> list[str]:
        pieces = [[entry] if set(dropped).isdisjoint(terms([entry])) else terms([entry]) for entry in entries]
        spelled = [replacement if term in dropped else term for piece in pieces for term in piece]
        return list(dict.fromkeys(filter(None, spelled)))

    aliases = {label: rest for label, group in card["aliases"].items() if (rest := kept(group))}
    changes = {"triggers": kept(card["triggers"]), "aliases": aliases}
    return {name: value for name, value in changes.items() if value != card[name]}
