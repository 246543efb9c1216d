"""Judging what each case recalled, and summing it up."""

from collections import defaultdict
from collections.abc import Sequence
from math import log2
from typing import Any

from ome_hooks.curation.suite import Case
from ome_hooks.library.card import Strings


class Outcome(Case):
    """A case, with the cards that it recalled, best first."""

    returned_cards: Strings

    @property
    def found(self) -> set[str]:
        return set(self.expected_cards).intersection(self.returned_cards)

    @property
    def missing(self) -> list[str]:
        return [card for card in dict.fromkeys(self.expected_cards) if card not in self.returned_cards]

    @property
    def wrong(self) -> list[str]:
        shown = dict.fromkeys(self.returned_cards)
        if self.open_world:
            return [card for card in shown if card in self.unexpected_cards]
        return [card for card in shown if card not in self.expected_cards + self.allowed_extra_cards]

    @property
    def passed(self) -> bool:
        return not self.missing and not self.wrong

    @property
    def ranks(self) -> list[int]:
        """Where the expected cards stand, from 1."""
        return sorted(self.returned_cards.index(card) + 1 for card in self.found)

    @property
    def reciprocal_rank(self) -> float:
        return 1 / self.ranks[0] if self.found else 0

    def ndcg(self, limit: int) -> float:
        best = range(1, max(min(len(set(self.expected_cards)), limit), len(self.found)) + 1)
        return _gain(self.ranks) / _gain(best)

    def row(self) -> dict[str, Any]:
        return self.dump() | {"passed": self.passed, "missingCards": self.missing, "wrongCards": self.wrong}


def metrics(outcomes: Sequence[Outcome], limit: int) -> dict[str, float | None]:
    """Precision, recall and F1 count cards over all cases. A figure with nothing to count is None."""
    found = sum(len(outcome.found) for outcome in outcomes)
    missed = sum(len(outcome.missing) for outcome in outcomes)
    wrong = sum(len(outcome.wrong) for outcome in outcomes)
    positives = [outcome for outcome in outcomes if outcome.expected_cards]
    negatives = len(outcomes) - len(positives)
    false_recalls = sum(bool(outcome.wrong) for outcome in outcomes if not outcome.expected_cards)
    return {
        "cases": len(outcomes),
        "passRate": _share(sum(outcome.passed for outcome in outcomes), len(outcomes)),
        "precision": _share(found, found + wrong),
        "recall": _share(found, found + missed),
        "f1": _share(2 * found, 2 * found + wrong + missed),
        "negatives": negatives,
        "falseRecalls": false_recalls,
        "falseRecallRate": _share(false_recalls, negatives),
        "mrr": _share(sum(outcome.reciprocal_rank for outcome in positives), len(positives)),
        "ndcg": _share(sum(outcome.ndcg(limit) for outcome in positives), len(positives)),
        "cardsPerPrompt": _share(sum(len(outcome.returned_cards) for outcome in outcomes), len(outcomes)),
    }


def by_tag(outcomes: Sequence[Outcome], limit: int) -> dict[str, dict[str, float | None]]:
    tagged = defaultdict(list)
    for outcome in outcomes:
        for tag in set(outcome.tags):
            tagged[tag].append(outcome)
    return {tag: metrics(tagged[tag], limit) for tag in sorted(tagged)}


def _gain(ranks: Sequence[int]) -> float:
    return sum(1 / log2(rank + 1) for rank in ranks)


def _share(part: float, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None
