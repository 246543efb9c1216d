"""A prompt's words, and every spelling under which a card could hold each of them."""

from __future__ import annotations

from ome_hooks import text
from ome_hooks.recall.language import Language, compounds
from ome_hooks.recall.wording import Wording


class Reading:
    def __init__(self, prompt: str, language: Language, related_scale: float = 1.0) -> None:
        self.wording = wording = Wording(prompt, language.data["envelope"]["cues"])
        self._strength = language.data["weights"]["strength"]
        self._related = min(self._strength["related"] * related_scale, 0.99)
        #: The words that say something, in order, and how much each says.
        self.words: list[str] = []
        self.rarities: list[float] = []
        #: For each word that a card may hold: the places in `words` that stand for it, and how well, up to 1.
        self.found: dict[str, dict[int, float]] = {}
        #: The place in `words` that each unit belongs to or precedes.
        self.places: list[int] = []

        joined = list(compounds(wording.units))
        language.fetch([*wording.units, *(spelling for _, _, spelling in joined)])
        self._read_words(language)
        for start, end, spelling in joined:
            if entry := language.entry(spelling):
                if entry[1] and self.places[start] < len(self.words):
                    self._note(spelling, start, self._strength["compound"], entry[2])
            elif end - start == 2 and spelling.isascii() and self.places[start] < len(self.words):
                self._note(spelling, start, self._strength["compound"])

    def _read_words(self, language: Language) -> None:
        for word in language.words(self.wording.units):
            start, chinese = len(self.places), text.is_chinese(word)
            self.places += [len(self.words)] * (len(word) if chinese else 1)
            if not (rarity := language.rarity(word)):
                continue
            self.words.append(word)
            self.rarities.append(rarity)
            entry = language.entry(word)
            self._note(word, start, 1.0, entry[2] if entry else "")
            if chinese:
                for character in word if len(word) == 2 else ():
                    self._note(character, start, self._strength["character"])
            elif not entry:
                for part in text.identifier_parts(self.wording.tokens[start]) or [word.removeprefix("/")]:
                    self._note(part, start, self._strength["part"])

    def _note(self, word: str, start: int, strength: float, related: str = "") -> None:
        place = self.places[start]
        if start in self.wording.excluded:
            strength *= self._strength["excluded"]
        self._offer(word, place, strength)
        for other in related.split() if self._related else ():
            self._offer(other, place, strength * self._related)

    def _offer(self, word: str, place: int, strength: float) -> None:
        places = self.found.setdefault(word, {})
        if strength > places.get(place, 0):
            places[place] = strength
