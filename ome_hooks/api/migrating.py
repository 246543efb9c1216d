"""Bringing cards from before `schema: ome-card` up to date. The former file stays in the history."""

import os
from typing import Any

from ome_hooks.api import drafting
from ome_hooks.api.cards import list_cards
from ome_hooks.errors import OmeError
from ome_hooks.library.card import Card
from ome_hooks.library.cardfile import parse_card, rule_section
from ome_hooks.library.cardtext import completed
from ome_hooks.library.history import Version
from ome_hooks.library.store import Store
from ome_hooks.workspace import Workspace


def migrate_legacy(
    workspace: Workspace, scope: str = "global", status: str | None = None, dry_run: bool = False
) -> dict[str, Any]:
    done, skipped = [], []
    for invalid in list_cards(workspace, scope, status)["invalidCards"]:
        if status not in (None, invalid["status"]):
            continue
        path, where = invalid["path"], {"status": invalid["status"], "path": invalid["path"]}
        library = next(found for found in workspace.libraries_in(scope) if path.startswith(found.root + os.sep))
        store = Store(workspace.data_dir, library)
        try:
            if dry_run:
                text = _migrated(store, path)
            else:
                with store:
                    text = store.write(path, _migrated(store, path), replacing=path)
            card = parse_card(text)
            done.append(where | {"id": card.id, "title": card.title})
        except (OmeError, OSError) as error:
            reason = invalid["message"] if isinstance(error, OmeError) and error.code == "not_legacy" else str(error)
            skipped.append(where | {"reason": reason})
    return {"ok": True, "dryRun": dry_run, "migrated": done, "skipped": skipped}


def _migrated(store: Store, path: str) -> str:
    folder, name = os.path.split(path)
    version = Version(store.read(path))
    if "schema" in version.fields:
        raise OmeError("it is no legacy card", "not_legacy")
    section = rule_section(version.body)
    defaults = {"id": name[:-3], "status": os.path.basename(folder), "rule": section.rule if section else None}
    text = completed(version.text, Card.parse(defaults | version.fields, "its front matter is invalid"))
    drafting.screen_text(text)
    return text
