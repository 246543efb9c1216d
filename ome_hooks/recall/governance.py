"""What keeps noise off the page, beyond the threshold. It changes `post_selection_score`, never `score`."""

from __future__ import annotations

from ome_hooks.recall.evidence import NAME_MARKS, TERM_FIELDS, is_error_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ome_hooks.recall.candidate import Candidate

#: However low the threshold is set, no card under the floor is shown, and none at all unless one reaches the other.
FLOOR, PAGE_FLOOR = 15, 25
#: What an experience from another repository loses, and what it loses again for each such card that is ahead of it.
OTHER_REPOSITORY, SOFT_CAP = 20, 15
#: All of this and cooling together take no more, so a prompt that leaves no doubt always gets its card.
MOST_LOST = 50

#: The rarity of `force push`. Two everyday words, such as `dev server`, have less.
_TELLING = 0.75
#: What one uncommon word of the card's, or a few everyday ones, give. `tests/usage/test_replay.py` shows its effect.
_FRESH = 0.6


def reject_muted(contenders: list[Candidate], is_muted: Callable[[Candidate], bool]) -> None:
    for candidate in filter(is_muted, contenders):
        _reject(candidate, "by a person", "muted")


def govern(
    contenders: list[Candidate],
    threshold: float,
    is_foreign: Callable[[Candidate], bool],
    cooling: Callable[[Candidate], tuple[float, list[str]]],
) -> None:
    """Lower or reject cards that reach the threshold. `cooling` gives a card's points and its worn terms."""
    foreign_ahead = 0
    for candidate in sorted(contenders, key=lambda one: (-one.score, one.id)):
        if candidate.rejection:
            continue
        if candidate.score < FLOOR:
            _reject(candidate, f"under {FLOOR}", "below-floor")
        else:
            least = max(candidate.score - MOST_LOST, threshold if has_exact_anchor(candidate) else 0)
            points, worn = cooling(candidate)
            if points and not _goes_beyond(candidate, worn):
                _lower(candidate, points, least, "often shown here and hardly used", "cooled")
            if candidate.profile["kind"] == "experience" and is_foreign(candidate):
                origin = candidate.profile["origin"]
                _lower(candidate, OTHER_REPOSITORY, least, origin, "other-repository")
                _lower(candidate, SOFT_CAP * foreign_ahead, least, origin, "other-repository-cap")
                foreign_ahead += candidate.post_selection_score >= threshold


def page(selected: list[Candidate]) -> list[Candidate]:
    """Nothing, when even the best card is weak."""
    if any(candidate.post_selection_score >= PAGE_FLOOR or has_exact_anchor(candidate) for candidate in selected):
        return selected
    for candidate in selected:
        _reject(candidate, f"no card reaches {PAGE_FLOOR}", "weak-page")
    return []


def exact_terms(candidate: Candidate) -> list[str]:
    """The card's own terms that were found word for word."""
    return [term for field, term, _, kind in candidate.reasons if field in TERM_FIELDS and kind == "phrase-exact"]


def has_exact_anchor(candidate: Candidate) -> bool:
    """Whether one of the card's files was edited, or a term was found that names its case and not just its topic.

    `Vite` is a rare word, yet most prompts that hold it have no use for a card about pinning its version.
    """
    if not candidate.strong_anchor or "paths" in candidate.families:
        return candidate.strong_anchor
    phrases = candidate.profile["phrases"]
    terms = {entry: (len(words), mass) for field, entry, _, words, mass in phrases if field in TERM_FIELDS}
    # Without a name, the rarest term is the nearest that the card has to one.
    rarest = None if any(map(_is_a_name, terms)) else max([mass for _, mass in terms.values()], default=0)
    found = exact_terms(candidate)
    return any(
        mass == rarest or (words > 1 and mass >= _TELLING) or _is_a_name(term)
        for term, (words, mass) in terms.items()
        if term in found
    )


def _goes_beyond(candidate: Candidate, worn: list[str]) -> bool:
    """Whether the prompt has much in common with the card apart from the terms that its noise comes from."""
    stale = {word for _, entry, _, words, _ in candidate.profile["phrases"] if entry in worn for word in words}
    explained = {at for word, (_, at) in candidate.hits.items() if word in stale}
    return bool(stale) and sum([gain for at, gain in candidate.places.items() if at not in explained]) >= _FRESH


def _is_a_name(term: str) -> bool:
    """As `ECONNRESET`, `TS2307`, `DuplicateKeyException` and `#build` are."""
    is_code = is_error_code(term) or (term.isupper() and len(term) > 5)
    return term.isascii() and (is_code or term.endswith(("Error", "Exception")) or term.startswith(NAME_MARKS))


def _lower(candidate: Candidate, points: float, least: float, term: str, kind: str) -> None:
    if (points := min(points, int(candidate.post_selection_score - least + 1e-9))) > 0:
        candidate.lower(points, term, kind)


def _reject(candidate: Candidate, term: str, kind: str) -> None:
    candidate.lower(candidate.post_selection_score, term, kind)
    candidate.rejection = f"post-selection:{kind}"
