"""What one prompt and one card have in common, measured as the features that `scoring` weighs."""

from __future__ import annotations

from math import log, log1p, sqrt

from ome_hooks.recall.language import SPECIFIC
from ome_hooks.recall.reading import PASSAGE
from ome_hooks.recall.subjects import dot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ome_hooks.recall.profile import Profile
    from ome_hooks.recall.reading import Reading

TERM_FIELDS = ("triggers", "aliases")
#: What makes a name of a word, as in `.env`, `#build`, `@Value`, `$HOME` and `--force`.
NAME_MARKS = (".", "#", "@", "$", "--")
# The suites have no smaller cards, so the weights say nothing of them.
_FEWEST_WORDS, _FEWEST_TERMS = 15, 2
_TERSE = 5  # words
_FOREIGN_AREA = 0.15  # a card's outline has less than this of an area that it is not about


class Evidence:
    def __init__(self, reading: Reading, profile: Profile) -> None:
        self.reading = reading
        self._profile = profile
        self._rarity: dict[str, float] = profile["rarity"]
        #: The card's words that its passage of the prompt holds: how well, and at which place.
        self.hits: dict[str, tuple[float, int]] = {}
        #: What each place in the passage says of the card.
        self.places: dict[int, float] = {}
        #: The terms that the prompt holds whole: their rarity, field, text, and whether word for word.
        self.terms: list[tuple[float, str, str, bool]] = []
        #: How much of a request is a specific term of the card's, word for word: from 0 to 1.
        self.focus = 0.0
        #: For each other field, how far its closest phrase is matched, and that phrase.
        self.closest: dict[str, tuple[float, str]] = {}

        shared = sorted(self._rarity.keys() & reading.found.keys())
        first, everywhere = self._choose_passage(shared)
        self._passage = reading.passage(first)
        for word in shared:
            if near := [(fit, -at) for at, fit in reading.found[word].items() if first <= at < first + PASSAGE]:
                fit, at = max(near)
                self.hits[word] = fit, -at
        self.features = self._of_words(everywhere) | self._of_terms() | self._of_phrases() | self._of_subjects()

    def _choose_passage(self, shared: list[str]) -> tuple[int, float]:
        """Where the stretch starts that says most of the card, and how much the whole prompt says of it."""
        last_start = len(self.reading.words) - PASSAGE
        if last_start <= 0:
            return 0, 0.0
        about = self._profile["about"]
        gains: dict[int, tuple[float, str]] = {}
        for word in shared:
            weight = self._rarity[word] * about.get(word, 0)
            for at, fit in self.reading.found[word].items():
                gains[at] = max(gains.get(at, (0.0, "")), (fit * weight, word))
        places = sorted(gains)

        def distinct(stretch: list[int]) -> list[float]:
            return list({word: gain for gain, word in sorted(map(gains.__getitem__, stretch))}.values())

        def worth(index: int) -> float:
            stretch = [at for at in places[index : index + PASSAGE] if at < places[index] + PASSAGE]
            return sum([gain * sqrt(gain) for gain in distinct(stretch)])

        first = places[max(range(len(places)), key=worth)] if places else 0
        return min(first, last_start), sum(distinct(places))

    def _of_words(self, everywhere: float) -> dict[str, float]:
        about, words, rarities = self._profile["about"], self.reading.words, self.reading.rarities
        for word, (fit, at) in self.hits.items():
            if word in about:
                self.places[at] = max(self.places.get(at, 0), fit * self._rarity[word] * about[word])
        overlap = sum(self.places.values())
        in_order = [
            sqrt(rarities[at] * rarities[at + 1])
            for at in self.places
            if at + 1 in self.places and f"|{words[at]} {words[at + 1]}|" in self._profile["pairs"]
        ]
        return {
            "overlap": log1p(overlap),
            "breadth": log1p(len(self.places)),
            "word_order": log1p(sum(in_order)),
            "elsewhere": log1p(max(everywhere - overlap, 0)),
            # A long prompt or a wordy card meets more words by chance.
            "long_prompt": log(max(len(words) / PASSAGE, 1)),
            "card_words": log1p(max(len(about), _FEWEST_WORDS)),
        }

    def _of_terms(self) -> dict[str, float]:
        hits, reading = self.hits, self.reading
        phrases = [phrase for phrase in self._profile["phrases"] if phrase[0] in TERM_FIELDS]
        places: set[int] = set()
        for field, entry, flat, words, mass in phrases:
            names_error = len(words) > 1 and flat in reading.error_names
            exact = names_error or (flat in reading.wording.flat and reading.wording.affirms(flat))
            # `.env` and `too many requests` are names, though their words are everyday ones.
            if marked := mass < SPECIFIC and entry.startswith(NAME_MARKS):
                exact = exact and entry in reading.wording.text
            quotes = exact and len(reading.words) <= PASSAGE // 2 and (_is_a_quotation(flat) or is_error_code(entry))
            if quotes or (exact and marked):
                mass = max(mass, SPECIFIC)
            if exact or (words and all(map(hits.__contains__, words))):
                fit = 1 if exact else min([hits[word][0] for word in words])
                self.terms.append((mass * fit, field, entry, exact))
                places.update([hits[word][1] for word in words if word in hits])
            if exact and mass >= SPECIFIC:
                # A card's only term is all that its author asks of a prompt.
                whole = names_error or quotes or len(phrases) == 1
                self.focus = max(self.focus, 1.0 if whole else self._focus_on(flat, len(words) > 1))
        self.terms.sort(reverse=True)
        return {"terms": log1p(len(places)), "card_terms": log1p(max(len(phrases), _FEWEST_TERMS)), "focus": self.focus}

    def _of_phrases(self) -> dict[str, float]:
        hits, rarity, examples = self.hits, self._rarity, 0
        for field, entry, _, words, _ in self._profile["phrases"]:
            examples += field == "examples"
            if field not in TERM_FIELDS and (matched := [hits[w][0] * rarity[w] for w in words if w in hits]):
                # One shared word is chance. What counts is how much more there is.
                closeness = log1p(sum(matched) - max(matched))
                self.closest[field] = max(self.closest.get(field, (0.0, "")), (closeness, entry))
        closeness_of = {field: closeness for field, (closeness, _) in self.closest.items()}.get
        return {
            # A card with examples has said how it is asked for, so a prompt unlike them all counts against it.
            "card_examples": min(examples / 5, 1),
            "situation": closeness_of("situations", 0),
            "example": closeness_of("examples", 0),
            "ignore_when": closeness_of("negativeTriggers", 0),
            "near_miss": closeness_of("nearMisses", 0),
        }

    @property
    def is_broad(self) -> bool:
        """Whether more matches than one word, or two everyday ones such as `git push` that make up no term."""
        rarest = max([self.reading.rarities[at] for at in self.places], default=0)
        return len(self.places) > 2 or (len(self.places) == 2 and (bool(self.terms) or rarest >= SPECIFIC))

    def _focus_on(self, term: str, several_words: bool) -> float:
        """The term's share of its clause; for one word in a longer prompt, which may be a list, of the whole."""
        reading, about = self.reading, self._profile["about"]
        best, by_clause = 0.0, several_words or len(reading.words) <= _TERSE
        for start, end in reading.wording.occurrences(term):
            around = reading.clause(start, end) if by_clause else range(len(reading.words))
            known = [
                reading.rarities[at] * (1 if start <= reading.starts[at] < end else about.get(reading.words[at], 0))
                for at in around
            ]
            best = max(best, sum(known) / (sum(reading.rarities[around.start : around.stop]) or 1))
            if best > 0.9 or not by_clause:
                break
        return best

    def _of_subjects(self) -> dict[str, float]:
        passage, areas = self._passage, self._profile["areas"]
        shared = dot(self._profile["subjects"], passage.subjects)
        foreign = [weight for area, weight in passage.areas.items() if areas.get(area, 0) < _FOREIGN_AREA]
        return {
            "same_subject": shared / passage.subject_length,
            "same_area": dot(areas, self.reading.areas),
            "other_area": log1p(max(foreign, default=0)),
            # Words that any prompt on this subject has do not single out this card.
            "stock_words": log1p(shared),
            "topic_words": sum(
                [fit * self._rarity[word] for word, (fit, _) in self.hits.items() if word in self._profile["topics"]]
            ),
        }


def is_error_code(term: str) -> bool:
    """As `P2021`, `E501` and `ORA-00942` are."""
    letters = term.rstrip("0123456789")
    return term.isascii() and term.isupper() and len(term) - len(letters) > 2 and letters.rstrip("-").isalpha()


def _is_a_quotation(flat: str) -> bool:
    """Whether a term reads like a message: `too many requests`, `HTTP 429`. One with an article describes a task."""
    units = flat.split()
    has_code = len(units) == 2 and units[1].isdigit() and len(units[1]) > 2
    return flat.isascii() and (has_code or len(units) > 2) and {"a", "an", "the"}.isdisjoint(units)
