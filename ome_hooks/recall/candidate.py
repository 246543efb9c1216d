"""One card on its way through scoring and selection."""

from __future__ import annotations

import marshal
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ome_hooks.library.folders import Library
    from ome_hooks.recall.profile import Profile

    #: The field, the term, its weight in points, and the kind of evidence.
    Reason = tuple[str, str, float, str]


class Candidate:
    def __init__(self, library: Library, path: str, profile: Profile, packed_card: bytes) -> None:
        self.library = library
        self.path = path
        self.profile = profile
        self.id: str = profile["id"]
        #: Changes with any edit of the card.
        self.digest: int = profile["digest"]
        self._packed_card = packed_card

        self.score = 0.0
        self.raw_score = 0.0
        self.rank_score = 0.0
        self.post_selection_score = 0.0
        self.families: list[str] = []
        self.strong_anchor = False
        #: Recalled by a narrow signal or its own example, which no other card's words can explain away.
        self.promised = False
        self.in_long_prompt = False
        self.reasons: list[Reason] = []
        #: What each place in the prompt contributed, to tell whether two cards answer the same words.
        self.places: dict[int, float] = {}
        #: The card's words that were found: how well, and at which of those places.
        self.hits: dict[str, tuple[float, int]] = {}
        self.eligible = False
        self.rejection: str | None = None
        #: The near-duplicates that this card stands in for.
        self.similar: list[Candidate] = []

    @property
    def card(self) -> dict[str, Any]:
        """The whole card, as `Card.dump()` gave it."""
        card: dict[str, Any] = marshal.loads(self._packed_card)
        return card

    @property
    def key(self) -> str:
        """Tells this card from one of the same id in another library."""
        return f"{self.library.identity}/{self.id}"

    def lower(self, points: float, term: str, kind: str) -> None:
        """Take points off `post_selection_score`, with the reason. `score` never changes after scoring."""
        self.post_selection_score = round(max(self.post_selection_score - points, 0), 2)
        self.reasons.append(("selection", term, -round(points, 2), kind))


def digest(card: dict[str, Any]) -> int:
    """Version 2 of marshal has no back references, so equal cards give equal bytes."""
    return zlib.crc32(marshal.dumps(card, 2))


def aliases(card: dict[str, Any]) -> list[str]:
    """Those of a dumped card, without their labels."""
    return [alias for group in card.get("aliases", {}).values() for alias in group]
