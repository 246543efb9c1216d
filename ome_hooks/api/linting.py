"""Advice on the cards of the libraries here."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from ome_hooks.api.cards import warnings
from ome_hooks.curation.lint import advise
from ome_hooks.curation.rivalry import Rivalry
from ome_hooks.curation.slips import on_file
from ome_hooks.errors import unknown
from ome_hooks.library.card import Card
from ome_hooks.library.folders import cards_folder
from ome_hooks.library.frontmatter import read_text
from ome_hooks.workspace import Workspace


def lint(
    workspace: Workspace,
    card_ids: Sequence[str] = (),
    scope: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """Judge the draft and active cards: those named, those of one scope, or all. Rivals may be in any library here."""
    chosen = {library.root for library in (workspace.libraries_in(scope) if scope else workspace.libraries)}

    def read() -> dict[str, Any]:
        folders = [(library, cards_folder(status)) for library in workspace.libraries for status in ("active", "draft")]
        indexes = [index for library, folder in folders if (index := workspace.index(library, folder))]
        stored = [(index.library, path, card) for index in indexes for path, card in index.cards()]
        cards = {path: Card.model_validate(card) for _, path, card in stored}
        judged = {path: library for library, path, _ in stored if library.root in chosen}
        known = {cards[path].id for path in judged}
        if missing := [card_id for card_id in card_ids if card_id not in known]:
            raise unknown("draft or active card", missing[0], known)
        judged = {path: library for path, library in judged.items() if not card_ids or cards[path].id in card_ids}

        rivalry = Rivalry(workspace, indexes, cards)
        rows: list[dict[str, Any]] = []
        for done, (path, library) in enumerate(judged.items(), 1):
            card = cards[path]
            slips = on_file(read_text(path, library.trusted))
            if found := [*slips, *advise(workspace, card, library), *rivalry.advise(path)]:
                rows.append({"id": card.id, "scope": library.scope, "path": path, "advice": found})
            if progress:
                progress(done, len(judged))
        return {
            "ok": True,
            "checked": len(judged),
            "counts": dict(Counter(entry["code"] for row in rows for entry in row["advice"]).most_common()),
            "cards": rows,
            "warnings": warnings(workspace, [index for index in indexes if index.library.root in chosen]),
        }

    return workspace.healed(read)
