"""A prompt's words, and every spelling under which a card could hold each of them."""

from __future__ import annotations

from functools import cached_property
from math import hypot

from ome_hooks import text
from ome_hooks.recall.language import Language, compounds
from ome_hooks.recall.subjects import outline, subjects_of
from ome_hooks.recall.wording import Wording

#: In a longer prompt, each card is judged on its own best passage of this many words.
PASSAGE = 16
_SHORTEST_TASK = 2  # words
_ERROR_NAME_ENDS = ("Error", "Exception", "Warning")
_CLAUSE_ENDS = (*text.BREAKS, "and", "then", "also", "再")


class Passage:
    def __init__(self, words: list[tuple[str, float]], language: Language) -> None:
        self.subjects, self.areas = subjects_of(dict(words).items(), language)
        self.subject_length = hypot(*self.subjects.values()) or 1


class Reading:
    def __init__(self, prompt: str | Wording, language: Language, related_scale: float = 1.0) -> None:
        self._cues, self._related_scale = language.data["envelope"]["cues"], related_scale
        self.wording = wording = Wording(prompt, self._cues) if isinstance(prompt, str) else prompt
        self._strength = language.data["weights"]["strength"]
        self._related = min(self._strength["related"] * related_scale, 0.99)
        #: The words that say something, in order, and how much each says.
        self.words: list[str] = []
        self.rarities: list[float] = []
        #: The unit at which each of them starts.
        self.starts: list[int] = []
        #: For each word that a card may hold: the places in `words` that stand for it, and how well, up to 1.
        self.found: dict[str, dict[int, float]] = {}
        #: The words inside names such as `DuplicateKeyException`, as flat text.
        self.error_names = ""
        #: The place in `words` that each unit belongs to or precedes.
        self._places: list[int] = []

        #: The words again, each with its rarity, or none if the writer rules it out.
        self._meant: list[tuple[str, float]] = []
        self._language = language
        self._passages: dict[int, Passage] = {}
        self._tasks: dict[range, Reading] = {}

        joined = list(compounds(wording.units))
        language.fetch([*wording.units, *(spelling for _, _, spelling in joined)])
        self._read_words(language)
        for start, end, spelling in joined:
            if entry := language.entry(spelling):
                if entry[1] and self._places[start] < len(self.words):
                    self._note(spelling, start, self._strength["compound"], entry[2])
            elif end - start == 2 and spelling.isascii() and self._places[start] < len(self.words):
                self._note(spelling, start, self._strength["compound"])
        whole = self.passage(0) if len(self.words) <= PASSAGE else Passage(self._meant, language)
        self.areas = outline(whole.areas, len(whole.areas))

    def sought(self) -> dict[str, float]:
        """What to look up in an index. Words that are ruled out are too: a term may be "don't fork the engine"."""
        return dict.fromkeys(self.words, 0.5) | {word: max(places.values()) for word, places in self.found.items()}

    def passage(self, first: int) -> Passage:
        if first not in self._passages:
            self._passages[first] = Passage(self._meant[first : first + PASSAGE], self._language)
        return self._passages[first]

    def task(self, gains: dict[int, float]) -> Reading | None:
        """Of a short prompt with several tasks, the one that holds most of these places, read on its own."""
        if not self._task_spans or not gains:
            return None
        span = max(self._task_spans, key=lambda span: sum([g for at, g in gains.items() if self.starts[at] in span]))
        if span not in self._tasks:
            self._tasks[span] = Reading(self.wording.part(span.start, span.stop), self._language, self._related_scale)
        return self._tasks[span]

    @cached_property
    def _task_spans(self) -> list[range]:
        """The units of each task; none for a single one. In a longer prompt, passages do this job."""
        if len(self.words) > PASSAGE:
            return []
        units, found = self.wording.units, self.wording.occurrences
        cuts = {at for at, unit in enumerate(units) if unit == text.SENTENCE_END}
        cuts.update(start for start, _ in found(self._cues["next_task"]))
        cuts.update(at for at, _ in found(self._cues["next_task_after_comma"]) if units[at - 1] == text.CLAUSE_END)
        edges = [0, *sorted(cuts), len(units)]
        spans = list(map(range, edges, edges[1:]))
        tasks = [span for span in spans if sum(map(span.__contains__, self.starts)) >= _SHORTEST_TASK]
        return tasks if len(tasks) > 1 else []

    def clause(self, start: int, end: int) -> range:
        """The places of the words in the clause around these units."""
        units = self.wording.units
        while start and units[start - 1] not in _CLAUSE_ENDS:
            start -= 1
        while end < len(units) and units[end] not in _CLAUSE_ENDS:
            end += 1
        return range(self._places[start], self._places[end] if end < len(units) else len(self.words))

    def spelled(self, place: int) -> str:
        """A word as it was typed."""
        word = self.words[place]
        return word if text.is_chinese(word) else self.wording.tokens[self.starts[place]]

    def _read_words(self, language: Language) -> None:
        for word in language.words(self.wording.units):
            start, chinese = len(self._places), text.is_chinese(word)
            self._places += [len(self.words)] * (len(word) if chinese else 1)
            if not (rarity := language.rarity(word)):
                continue
            self.words.append(word)
            self.starts.append(start)
            self.rarities.append(rarity)
            self._meant.append((word, 0 if start in self.wording.excluded else rarity))
            entry = language.entry(word)
            self._note(word, start, 1.0, entry[2] if entry else "")
            if chinese:
                for character in word if len(word) == 2 else ():
                    self._note(character, start, self._strength["character"])
            elif not entry:
                parts = text.identifier_parts(token := self.wording.tokens[start])
                if token.endswith(_ERROR_NAME_ENDS) and start not in self.wording.excluded:
                    self.error_names += text.flat([*parts, text.CLAUSE_END])
                for part in parts or [word.removeprefix("/")]:
                    self._note(part, start, self._strength["part"])

    def _note(self, word: str, start: int, strength: float, related: str = "") -> None:
        place = self._places[start]
        if start in self.wording.excluded:
            return
        self._offer(word, place, strength)
        for other in related.split() if self._related else ():
            self._offer(other, place, strength * self._related)

    def _offer(self, word: str, place: int, strength: float) -> None:
        places = self.found.setdefault(word, {})
        if strength > places.get(place, 0):
            places[place] = strength
