"""Why a card was shown or rejected, in plain words."""

_REJECTIONS = {
    "blockedSignals": "it is blocked by the signal {}",
    "requiredSignals": "it needs the signal {}",
    "requiredAllSignals": "it also needs the signal {}",
    "intentModes.exclude": "it excludes the intent {}",
    "intentModes.include": "it needs the intent {}",
    "negativeTriggers": 'the prompt has its ignore_when phrase "{}"',
    "nearMisses": 'the prompt is its near miss "{}"',
    "below-threshold": "its score is below the threshold",
    "insufficient-independent-evidence": "it has no strong term, and only one kind of evidence",
    "post-selection:duplicate": "it says the same as {}",
    "post-selection:limit": "better cards took every place",
    "post-selection:confidence-gap": "a better card answers the same words",
    "post-selection:below-threshold": "selection took it below the threshold",
}


def verdict(reason: str | None) -> str:
    """For a candidate's `rejectionReason`."""
    if not reason:
        return "shown"
    for code, wording in _REJECTIONS.items():
        if reason == code or reason.startswith(f"{code}:"):
            return f"rejected: {wording.format(reason[len(code) + 1 :])}"
    return f"rejected: {reason.removeprefix('post-selection:').replace('-', ' ')}"
