"""From evidence and signals to a card's `score`, with its gates, evidence families and reasons."""

from __future__ import annotations

from math import exp, log

from ome_hooks.recall.evidence import Evidence
from ome_hooks.recall.language import SPECIFIC
from ome_hooks.recall.reading import PASSAGE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ome_hooks.recall.candidate import Candidate, Reason
    from ome_hooks.recall.profile import Profile
    from ome_hooks.recall.reading import Reading
    from ome_hooks.recall.signals import Signals

#: The settings that scale a channel: the value that means the calibrated balance, and the channel's features.
_CHANNELS = {
    "recall.weights.w_exact": (0.30, ("terms",)),
    "recall.weights.w_lexical": (0.03, ("overlap", "breadth", "word_order", "elsewhere")),
}
_RELATED = ("recall.weights.w_glossary_semantic", 0.25)
#: The least score for a narrow signal, for one of the card's examples, and for a term that is the whole request.
_PROMISED_SCORE = 45
#: The evidence family of each field.
_FAMILIES = {"triggers": "triggers", "situations": "triggers", "aliases": "aliases", "examples": "aliases"}
_FAMILIES |= {name: name for name in ("title", "topics", "lexical")}
_SAME_SUBJECT = 0.3
_POINTS = 25  # for one unit of log odds, which is the score's slope at its middle


def weights_for(calibrated: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """The calibrated weights, with each channel scaled as the settings say."""
    features = dict(calibrated["features"])
    for key, (default, names) in _CHANNELS.items():
        features |= {name: features[name] * settings[key] / default for name in names}
    return calibrated | {
        "features": features,
        "related_scale": settings[_RELATED[0]] / _RELATED[1],
        "exact": settings["recall.weights.w_exact"] > 0,
    }


def features_of(evidence: Evidence, signals: Signals) -> dict[str, float]:
    return evidence.features | {"explain_only": float(signals.raised("explain_only"))}


def score(candidate: Candidate, reading: Reading, signals: Signals, weights: dict[str, Any]) -> None:
    profile = candidate.profile
    whole = Evidence(reading, profile)
    evidence, parts = _best_reading(whole, profile, signals, weights["features"])
    gates = profile["gates"]
    supporting = [
        (name, signals.known[name])
        for name in gates.get("requiredSignals", []) + gates.get("requiredAllSignals", [])
        if signals.raised(name)
    ]
    support = max([signal["weight"] for _, signal in supporting], default=0) * weights["signal"]
    odds = weights["bias"] + sum(parts.values()) + support

    narrow = any(signal["narrow"] for _, signal in supporting)
    doubt = parts["explain_only"] + parts["ignore_when"] + parts["near_miss"]
    taught = any(f == "examples" and reading.wording.amounts_to(flat) for f, _, flat, _, _ in profile["phrases"])
    if narrow or taught or (weights["exact"] and evidence.focus >= weights["focus"] and -doubt <= weights["doubt"]):
        odds = max(odds, log(_PROMISED_SCORE / (100 - _PROMISED_SCORE)))

    candidate.score = candidate.post_selection_score = round(100 / (1 + exp(-max(odds, -30))), 2)
    candidate.places, candidate.hits = whole.places, whole.hits
    candidate.promised = narrow or taught
    candidate.in_long_prompt = len(reading.words) > 2 * PASSAGE
    candidate.strong_anchor = candidate.promised or any(
        exact and mass >= SPECIFIC for mass, _, _, exact in evidence.terms
    )
    candidate.families = _families(evidence) + ["signals"] * bool(supporting)
    candidate.rejection = closed_gate(profile, reading, signals)
    candidate.reasons = _reasons(evidence, parts)
    candidate.reasons += [("ruleSignals", name, round(support * _POINTS, 1), s["reason"]) for name, s in supporting]


def _best_reading(
    whole: Evidence, profile: Profile, signals: Signals, weights: dict[str, float]
) -> tuple[Evidence, dict[str, float]]:
    """The evidence and its weighted parts: of the prompt, or of the card's own task if the others only dilute it."""

    def weighed(evidence: Evidence) -> dict[str, float]:
        return {name: weights[name] * value for name, value in features_of(evidence, signals).items()}

    parts = weighed(whole)
    # The next sentence may be just what says that the card does not apply.
    if not (parts["ignore_when"] or parts["near_miss"]) and (task := whole.reading.task(whole.places)):
        alone = Evidence(task, profile)
        if sum((own := weighed(alone)).values()) > sum(parts.values()):
            return alone, own
    return whole, parts


def closed_gate(profile: Profile, reading: Reading, signals: Signals) -> str | None:
    """The first of the card's own conditions that the prompt fails. An unknown signal sets no condition."""
    for gate, names in profile["gates"].items():
        if gate.startswith("intentModes"):
            present = list(filter(signals.has_mode, names))
        else:
            names = [name for name in names if name in signals.known]
            present = list(filter(signals.raised, names))
        missing = [name for name in names if name not in present]
        if gate in ("blockedSignals", "intentModes.exclude"):
            failed = present
        else:
            failed = missing if gate == "requiredAllSignals" or not present else []
        if failed:
            return f"{gate}:{'+'.join(failed)}"
    for field, entry, flat, _, _ in profile["phrases"]:
        if field == "negativeTriggers" and flat in reading.wording.flat and reading.wording.affirms(flat):
            return f"negativeTriggers:{entry}"
        if field == "nearMisses" and reading.wording.amounts_to(flat):
            return f"nearMisses:{entry}"
    return None


def _families(evidence: Evidence) -> list[str]:
    fields = {field for _, field, _, _ in evidence.terms}
    if evidence.is_broad:  # else it is one piece of evidence, in however many fields it stands
        fields.update(field for field, (closeness, _) in evidence.closest.items() if closeness)
        fields.add("lexical")
        if evidence.features["topic_words"] or evidence.features["same_subject"] >= _SAME_SUBJECT:
            fields.add("topics")
    return list(dict.fromkeys(family for field, family in _FAMILIES.items() if field in fields))


def _reasons(evidence: Evidence, parts: dict[str, float]) -> list[Reason]:
    """Each part of the score in points, terms first. What only corrects for length is left out."""
    terms = evidence.terms[:4]
    for_each = parts["terms"] / (sum([mass for mass, _, _, _ in terms]) or 1)
    rows = [(f, term, mass * for_each, "phrase-exact" if exact else "phrase-words") for mass, f, term, exact in terms]
    near = {"situation": "situations", "example": "examples"}
    near |= {"ignore_when": "negativeTriggers", "near_miss": "nearMisses"}
    others = [(f, evidence.closest[f][1], parts[name], "phrase-overlap") for name, f in near.items() if parts[name]]
    strongest = sorted(evidence.places, key=evidence.places.__getitem__, reverse=True)[:5]
    others += [
        (
            "lexical",
            "+".join(map(evidence.reading.spelled, strongest)),
            parts["overlap"] + parts["word_order"],
            "shared-words",
        ),
        ("topics", "subject", parts["same_subject"] + parts["same_area"], "same-subject"),
        ("topics", "subject", parts["other_area"], "other-subject"),
        ("ruleSignals", "explain_only", parts["explain_only"], "asks only for an explanation"),
    ]
    rows += sorted([row for row in others if abs(row[2]) * _POINTS >= 1], key=lambda row: -row[2])
    return [(field, term, round(odds * _POINTS, 1), kind) for field, term, odds, kind in rows]
