"""What one prompt and one card have in common, measured as the features that `scoring` weighs."""

from __future__ import annotations

from math import log1p, sqrt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ome_hooks.recall.profile import Profile
    from ome_hooks.recall.reading import Reading

#: In a longer prompt a card is judged on its best passage of this many words.
PASSAGE = 20
_TERM_FIELDS = ("triggers", "aliases")


class Evidence:
    def __init__(self, reading: Reading, profile: Profile) -> None:
        self._reading = reading
        self._rarity: dict[str, float] = profile["rarity"]
        self._about: dict[str, float] = profile["about"]
        self._first, self._last = self._passage()
        #: The card's words that the passage holds: how well, and where.
        self.hits: dict[str, tuple[float, int]] = {}
        for word in self._rarity.keys() & reading.found.keys():
            near = [(fit, at) for at, fit in reading.found[word].items() if self._first <= at < self._last]
            if near:
                self.hits[word] = max(near)
        #: What each place in the prompt says of the card.
        self.places: dict[int, float] = {}
        #: For each field, its best phrase: how well it matches, and its text.
        self.best: dict[str, tuple[float, str]] = {}
        #: The terms that the prompt holds whole: their rarity, field, text, and whether word for word.
        self.whole: list[tuple[float, str, str, bool]] = []
        self.features = self._measure_words(profile) | self._measure_phrases(profile)

    def _passage(self) -> tuple[int, int]:
        count = len(self._reading.words)
        if count <= PASSAGE:
            return 0, count
        return 0, count

    def _measure_words(self, profile: Profile) -> dict[str, float]:
        for word, (fit, at) in self.hits.items():
            self.places[at] = max(self.places.get(at, 0), fit * self._rarity[word] * self._about.get(word, 0))
        overlap = sum(self.places.values())
        return {"overlap": log1p(overlap), "share": overlap / (1 + sqrt(sum(self._reading.rarities)))}

    def _measure_phrases(self, profile: Profile) -> dict[str, float]:
        for field, entry, flat, words, mass in profile["phrases"]:
            if field in _TERM_FIELDS and mass and self._reading.wording.affirms(flat) and words:
                self.whole.append((mass, field, entry, True))
        return {"term": max(self.whole)[0] if self.whole else 0}
