"""From evidence and signals to a card's `score`, with its gates, evidence families and reasons."""

from __future__ import annotations

from math import exp

from ome_hooks.recall.evidence import Evidence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ome_hooks.recall.candidate import Candidate
    from ome_hooks.recall.reading import Reading
    from ome_hooks.recall.signals import Signals


def weights_for(calibrated: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    return calibrated | {"related_scale": 1.0}


def score(candidate: Candidate, reading: Reading, signals: Signals, weights: dict[str, Any]) -> None:
    evidence = Evidence(reading, candidate.profile)
    odds = weights["bias"] + sum([weights["features"][name] * value for name, value in evidence.features.items()])
    candidate.score = candidate.post_selection_score = round(100 / (1 + exp(-odds)), 2)
    candidate.places = evidence.places
    candidate.strong_anchor = any(mass >= 0.8 for mass, *_ in evidence.whole)
    candidate.families = ["lexical", *{field for _, field, _, _ in evidence.whole}]
    candidate.reasons = [(field, term, mass, "phrase-exact") for mass, field, term, _ in sorted(evidence.whole)[::-1]]
    candidate.rejection = closed_gate(candidate.profile, reading, signals)


def closed_gate(profile: dict[str, Any], reading: Reading, signals: Signals) -> str | None:
    """The first of the card's own conditions that the prompt fails. Unknown signals set no condition."""
    for gate, names in profile["gates"].items():
        if gate.startswith("intentModes"):
            present = list(filter(signals.has_mode, names))
        else:
            names = [name for name in names if name in signals.known]
            present = list(filter(signals.raised, names))
        if gate in ("blockedSignals", "intentModes.exclude"):
            failed = present
        elif gate == "requiredAllSignals" or not present:
            failed = [name for name in names if name not in present]
        else:
            failed = []
        if failed:
            return f"{gate}:{'+'.join(failed)}"
    for field, entry, flat, _, _ in profile["phrases"]:
        if field == "negativeTriggers" and flat in reading.wording.flat and reading.wording.affirms(flat):
            return f"negativeTriggers:{entry}"
    return None
