"""Advice that takes the whole library: cards that answer to the same prompts."""

from collections import defaultdict
from collections.abc import Iterator

from ome_hooks import text
from ome_hooks.curation.lint import MOST_TRIED, Advice, advice, quoted, terms_of
from ome_hooks.curation.situations import length
from ome_hooks.index.reader import Index
from ome_hooks.library.card import Card
from ome_hooks.pipeline import Recall
from ome_hooks.recall.profile import terms
from ome_hooks.workspace import Workspace

_CROWD = 3  # cards with one term
_CLOSE = 0.75  # of a card's score for its own example
_MOST_RIVALS = 3  # named for one card


class Rivalry:
    """`cards` are those of `indexes`, by path. Each card's examples are recalled once, when first needed."""

    def __init__(self, workspace: Workspace, indexes: list[Index], cards: dict[str, Card]) -> None:
        self._workspace, self._indexes, self._cards = workspace, indexes, cards
        self._takers: dict[str, dict[str, str]] = {}
        self._holders: dict[str, set[str]] = defaultdict(set)
        for path, card in cards.items():
            for _, term in _single_words(card):
                self._holders[text.phrase(term)].add(path)

    def advise(self, path: str) -> Iterator[Advice]:
        for field, term in _single_words(self._cards[path]):
            if (count := len(self._holders[text.phrase(term)])) >= _CROWD:
                message = f"{quoted(term)} is a term of {count} cards, so it tells none apart. Add a word to it."
                yield advice("shared-term", field, message)
        mutual = [other for other in self._taking(path) if path in self._taking(other)]
        for other in mutual[:_MOST_RIVALS]:
            message = (
                f"This card and {self._cards[other].id} take each other's examples, such as "
                f"{quoted(self._taking(path)[other])}. Merge them, or make each one's examples the other's near misses."
            )
            yield advice("rival-card", "recall.examples", message)

    def _taking(self, path: str) -> dict[str, str]:
        """The other cards that score nearly as well on one of this card's examples, each with that example."""
        if path not in self._takers:
            takers = self._takers[path] = {}
            for example in self._cards[path].examples[:MOST_TRIED]:
                recall = Recall(self._workspace, example, None, None)
                for index in self._indexes:
                    recall.search(index)
                own = max((candidate.score for candidate in recall.candidates if candidate.path == path), default=0)
                for candidate in recall.candidates:
                    close = candidate.score >= max(recall.threshold, _CLOSE * own) and not candidate.rejection
                    if close and candidate.path != path and candidate.path in self._cards:
                        takers.setdefault(candidate.path, example)
        return self._takers[path]


def _single_words(card: Card) -> list[tuple[str, str]]:
    return [(field, term) for field, entry in terms_of(card) for term in terms([entry]) if 0 < length(term) <= 1]
