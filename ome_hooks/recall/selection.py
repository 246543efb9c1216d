"""Which of the scored cards are shown. Weak cards never fill the page."""

from __future__ import annotations

from math import log, sqrt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ome_hooks.recall.candidate import Candidate
    from ome_hooks.recall.profile import Profile

_FUSION_OFFSET = 60  # the usual constant of reciprocal rank fusion
_BM25_K, _BM25_B = 1.2, 0.75
_MOSTLY = 0.35  # a rival that explains less of a card's words answers another task
_IN_PASSING = 0.3  # a long prompt mentions much in passing, so there any better card counts this much
_ALIKE = 0.7  # cosine of two cards' words
_SAME_LESSON = 0.4  # share of summary and rule words that two cards have in common


def bm25f(about: dict[str, float], holders: dict[str, int], cards: int, average_length: float) -> float:
    """`about` is a field-weighted frequency that saturates at 1; `holders` counts the cards with each prompt word."""
    stretch = _BM25_K * (1 - _BM25_B + _BM25_B * len(about) / average_length)
    total = 0.0
    for word in sorted(about.keys() & holders.keys()):
        frequency = -log(1.0001 - about[word])
        total += log(1 + (cards - holders[word] + 0.5) / (holders[word] + 0.5)) * frequency / (frequency + stretch)
    return round(total * (_BM25_K + 1), 2)


def select(candidates: list[Candidate], threshold: float, limit: int, gap: float) -> list[Candidate]:
    """Sort `candidates`, note why each of the others is rejected, and return those to show."""
    _rank(candidates)
    admitted = [candidate for candidate in candidates if _admit(candidate, threshold)]
    standing = _collapse(admitted)
    protected = best_global(standing)
    for at, candidate in enumerate(standing):
        if candidate.post_selection_score < threshold:
            candidate.rejection = "post-selection:below-threshold"
            continue
        rivals = [rival for rival in standing[:at] if not rival.rejection]
        if rivals and candidate is not protected and not candidate.promised:
            _apply_gap(candidate, rivals, gap)
            if candidate.post_selection_score < threshold:
                candidate.rejection = "post-selection:confidence-gap"
    passed = [candidate for candidate in standing if not candidate.rejection]
    chosen = passed[:limit]
    if (protected := best_global(passed)) and protected not in chosen:
        chosen[-1] = protected
    for candidate in passed:
        if candidate not in chosen:
            candidate.rejection = "post-selection:limit"
    return chosen


def best_global(ordered: list[Candidate]) -> Candidate | None:
    """The user's own best card, or its stand-in. A cloned repository's cards can never crowd it out."""
    return next((one for one in ordered if any(card.library.trusted for card in (one, *one.similar))), None)


def _rank(candidates: list[Candidate]) -> None:
    candidates.sort(key=lambda one: (-one.profile["priority"], one.library.trusted, one.id))
    for order in (sorted(candidates, key=lambda one: -one.score), sorted(candidates, key=lambda one: -one.raw_score)):
        for position, candidate in enumerate(order, 1):
            candidate.rank_score = round(candidate.rank_score + 1000 / (_FUSION_OFFSET + position), 2)
    candidates.sort(key=lambda one: (-one.post_selection_score, -one.rank_score))


def _admit(candidate: Candidate, threshold: float) -> bool:
    if not candidate.rejection and candidate.score < threshold:
        candidate.rejection = f"below-threshold:{candidate.score:g}<{threshold:g}"
    if not candidate.rejection and not candidate.strong_anchor and len(candidate.families) < 2:
        candidate.rejection = "insufficient-independent-evidence"
    candidate.eligible = not candidate.rejection
    return candidate.eligible


def _collapse(admitted: list[Candidate]) -> list[Candidate]:
    """Keep one of each set of near-duplicates, in the place of the best of them: a project's card if there is one."""
    standing: list[Candidate] = []
    for candidate in admitted:
        twin = next((other for other in standing if alike(other.profile, candidate.profile)), None)
        if twin is None:
            standing.append(candidate)
        elif twin.library.trusted and not candidate.library.trusted:
            candidate.similar, twin.similar = [twin, *twin.similar], []
            standing[standing.index(twin)] = candidate
        else:
            twin.similar.append(candidate)
    for candidate in standing:
        for omitted in candidate.similar:
            omitted.rejection = f"post-selection:duplicate:{candidate.library.scope}:{candidate.id}"
    return standing


def alike(one: Profile, other: Profile) -> bool:
    """Whether two cards say the same. Copying another card's title and terms is not enough."""
    shared = sum(
        [
            one["about"][word] * other["about"][word] * one["rarity"][word] ** 2
            for word in one["about"].keys() & other["about"].keys()
        ]
    )
    if shared <= _ALIKE * one["norm"] * other["norm"]:
        return False
    first, second = set(one["lesson"].split()), set(other["lesson"].split())
    return len(first & second) >= _SAME_LESSON * sqrt(len(first) * len(second))


def _apply_gap(candidate: Candidate, rivals: list[Candidate], gap: float) -> None:
    """A better card explains the words that both matched. One that answers another task loses nothing."""
    own = sum(candidate.places.values()) or 1

    def points(rival: Candidate) -> float:
        explained = sum([min(gain, rival.places.get(at, 0)) for at, gain in candidate.places.items()]) / own
        share = explained if explained > _MOSTLY else _IN_PASSING * candidate.in_long_prompt
        return gap * share * (rival.score - candidate.score)

    rival = max(rivals, key=points)
    if points(rival) >= 0.5:
        candidate.lower(points(rival), rival.id, "gap-to-better-card")
