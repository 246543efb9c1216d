"""What keeps noise off the page, beyond the threshold. It changes `post_selection_score`, never `score`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ome_hooks.recall.candidate import Candidate

#: However low the threshold is set, no card under the floor is shown, and none at all unless one reaches the other.
FLOOR, PAGE_FLOOR = 15, 25
#: What an experience from another repository loses, and what it loses again for each such card that is ahead of it.
OTHER_REPOSITORY, SOFT_CAP = 20, 15


def reject_muted(contenders: list[Candidate], is_muted: Callable[[Candidate], bool]) -> None:
    for candidate in filter(is_muted, contenders):
        _reject(candidate, "by a person", "muted")


def govern(
    contenders: list[Candidate],
    threshold: float,
    is_foreign: Callable[[Candidate], bool],
    cooling: Callable[[Candidate], float],
) -> None:
    """Lower or reject cards that reach the threshold."""
    foreign_ahead = 0
    for candidate in sorted(contenders, key=lambda one: (-one.score, one.id)):
        if candidate.rejection:
            continue
        if candidate.score < FLOOR:
            _reject(candidate, f"under {FLOOR}", "below-floor")
        else:
            _lower(candidate, cooling(candidate), threshold, "often shown here and hardly used", "cooled")
            if candidate.profile["kind"] == "experience" and is_foreign(candidate):
                origin = candidate.profile["origin"]
                _lower(candidate, OTHER_REPOSITORY, threshold, origin, "other-repository")
                _lower(candidate, SOFT_CAP * foreign_ahead, threshold, origin, "other-repository-cap")
                foreign_ahead += candidate.post_selection_score >= threshold


def page(selected: list[Candidate]) -> list[Candidate]:
    """Nothing, when even the best card is weak."""
    if any(candidate.post_selection_score >= PAGE_FLOOR or has_exact_anchor(candidate) for candidate in selected):
        return selected
    for candidate in selected:
        _reject(candidate, f"no card reaches {PAGE_FLOOR}", "weak-page")
    return []


def has_exact_anchor(candidate: Candidate) -> bool:
    """Whether one of the card's own specific terms was found word for word, or one of its files was edited."""
    return candidate.strong_anchor and any(
        field == "paths" or (field in ("triggers", "aliases") and kind == "phrase-exact")
        for field, _, _, kind in candidate.reasons
    )


def _lower(candidate: Candidate, points: float, threshold: float, term: str, kind: str) -> None:
    if has_exact_anchor(candidate):
        points = min(points, int(candidate.post_selection_score - threshold))
    if points > 0:
        candidate.lower(points, term, kind)


def _reject(candidate: Candidate, term: str, kind: str) -> None:
    candidate.lower(candidate.post_selection_score, term, kind)
    candidate.rejection = f"post-selection:{kind}"
