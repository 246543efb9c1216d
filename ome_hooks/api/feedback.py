"""A person's or an agent's verdict on a card."""

from typing import Any

from ome_hooks.errors import OmeError
from ome_hooks.library.cardfile import find_card
from ome_hooks.recall.candidate import digest
from ome_hooks.usage import journal
from ome_hooks.workspace import Workspace

RATINGS = ("helpful", "used", "not_helpful", "outdated", "wrong")


def give(
    workspace: Workspace,
    card_id: str,
    rating: str,
    scope: str | None = None,
    note: str | None = None,
    session: str | None = None,
) -> dict[str, Any]:
    """Record a rating. Without `scope` the card is looked for in the global library, then in the project's."""
    if rating not in RATINGS:
        raise OmeError(f"A rating is one of {', '.join(RATINGS)}, not {rating!r}.")
    library, _, card = find_card(workspace.libraries_in(scope) if scope else workspace.libraries, card_id)
    rated = {"key": f"{library.identity}/{card.id}", "digest": digest(card.dump())}
    journal.append(workspace.data_dir, {"kind": "feedback", "host": "unknown", "rating": rating, "cards": [rated]})
    return {"ok": True, "id": card.id, "scope": library.scope, "rating": rating}
