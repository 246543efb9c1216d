"""Derive the scorer's weights from the labelled suites, and report them by cross-validation grouped by card.

python -m benchmarks.calibrate [--write]
"""

import argparse
import json
import os
import tempfile
import zlib
from collections import Counter, defaultdict
from copy import copy
from math import log
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks import labelled
from benchmarks.hookbench import card_markdown, figures, judge
from benchmarks.labelled import Json
from ome_hooks import pipeline
from ome_hooks.index.cache import PACKAGE
from ome_hooks.recall import scoring, selection
from ome_hooks.recall.candidate import Candidate
from ome_hooks.recall.evidence import Evidence
from ome_hooks.workspace import Workspace

WEIGHTS = Path(PACKAGE, "recall", "data", "weights.json")
FOLDS = 5
THRESHOLD = 40
#: These may only lower a score, and all other features only raise it.
AGAINST = {"long_prompt", "card_words", "card_terms", "ignore_when", "near_miss", "explain_only"}
AGAINST |= {"card_examples", "other_area", "stock_words", "topic_words"}
RIDGE = 0.3
#: The suites have few tasks buried in long prompts, and a fit that counts each once learns to give up on them.
BURIED = 3
#: Fitted log odds are flattened by this, so that scores spread over the scale.
SPREAD = 0.5
#: A wrong card costs more than a missed one: the cut maximises F-beta with this beta.
BETA = 0.6
CUTS = (-0.9, -0.8, -0.7, -0.6, -0.5)
GAPS = (2, 3, 4)


class Trial(NamedTuple):
    suite: str
    case: Json
    recall: pipeline.Recall


class Pair(NamedTuple):
    """A prompt and a card."""

    fold: int
    features: dict[str, float]
    expected: bool
    weight: float


def run_suites(names: tuple[str, ...], scratch: Path) -> list[Trial]:
    trials = []
    for name in names:
        for variant, cards in labelled.variants(name).items():
            active = scratch / name / variant / "experiences" / "active"
            active.mkdir(parents=True)
            for card in cards:
                (active / f"{card['id']}.md").write_text(card_markdown(card), encoding="utf-8")
            workspace = Workspace(active.parents[1], scratch)
            for label, cases in labelled.cases(name).items():
                suite = f"{name} {variant} {label}".removesuffix(" cases")
                trials += [Trial(suite, case, pipeline.recall(workspace, case["prompt"])) for case in cases]
    return trials


def fold_of(candidate: Candidate) -> int:
    return zlib.crc32(candidate.id.encode()) % FOLDS


def measured(trials: list[Trial]) -> list[Pair]:
    """Each pair whose label is sure."""
    return [
        Pair(
            fold_of(candidate),
            scoring.features_of(Evidence(recall.reading, candidate.profile), recall.signals(candidate.library)),
            candidate.id in case["expectedCards"],
            BURIED if "long" in case["tags"] and candidate.id in case["expectedCards"] else 1,
        )
        for _, case, recall in trials
        for candidate in recall.candidates
        if candidate.id not in case.get("allowedExtraCards", [])
    ]


def fit(pairs: list[Pair]) -> tuple[dict[str, float], float]:
    """Ridge logistic regression in which each feature keeps its sign."""
    names = list(pairs[0].features)
    x = np.array([[1.0, *pair.features.values()] for pair in pairs])
    y = np.array([pair.expected for pair in pairs], dtype=float)
    weight = np.array([pair.weight for pair in pairs])
    ridge = np.array([0.0] + [RIDGE] * len(names))

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        z = x @ w
        value = weight @ (np.logaddexp(0, z) - y * z) + ridge @ (w * w) / 2
        return value, x.T @ (weight * (expit(z) - y)) + ridge * w

    bounds = [(None, None)] + [(None, 0) if name in AGAINST else (0, None) for name in names]
    # The default tolerance stops early, at a place that differs from run to run and can tip the choice of the cut.
    best = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-14).x
    return dict(zip(names, best[1:].tolist(), strict=True)), float(best[0])


def scaled(model: tuple[dict[str, float], float], cut: float) -> Json:
    """The weights under which log odds of `cut` score exactly the default threshold."""
    features, bias = model
    return {
        "bias": round(SPREAD * (bias - cut) + log(THRESHOLD / (100 - THRESHOLD)), 3),
        "features": {name: round(SPREAD * weight, 3) for name, weight in features.items()},
    }


def rescore(trials: list[Trial], by_fold: list[Json]) -> None:
    for _, _, recall in trials:
        signals = recall.signals(recall.workspace.global_library)
        for candidate in recall.candidates:
            scoring.score(candidate, recall.reading, signals, recall.weights | by_fold[fold_of(candidate)])


def tally(trials: list[Trial], gap: float) -> dict[str, dict[str, Counter[str]]]:
    """For each suite, the counts under each tag and under `all`."""
    counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for suite, case, recall in trials:
        candidates = [copy(candidate) for candidate in recall.candidates if candidate.score >= THRESHOLD]
        for candidate in candidates:
            candidate.similar, candidate.reasons = [], []
        shown = [candidate.id for candidate in selection.select(candidates, THRESHOLD, recall.limit, gap)]
        for tag in ("all", case["tags"][0]):
            counts[suite][tag] += judge(case, shown)
    return counts


def merit(counts: dict[str, dict[str, Counter[str]]]) -> float:
    totals = [by_tag["all"] for by_tag in counts.values()]
    weighed = 1 + BETA**2
    return mean(weighed * n["hit"] / (weighed * n["hit"] + BETA**2 * n["missed"] + n["wrong"]) for n in totals)


def report(heading: str, counts: dict[str, dict[str, Counter[str]]]) -> None:
    print(f"{heading:30}    F1  precision  recall  long recall  noisy unrelated and chatter")
    for suite, by_tag in counts.items():
        total, idle = figures(by_tag["all"]), by_tag["unrelated"] + by_tag["chatter"]
        long = figures(by_tag["long"])["recall"]
        print(
            f"{suite:30} {total['f1']:.3f}  {total['precision']:9.3f}  {total['recall']:6.3f}  {long or '-':>11}"
            f"  {idle['noisy_negatives']} of {idle['negatives']}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help=f"save the weights to {WEIGHTS.name}")
    write = parser.parse_args().write
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        trials = run_suites(labelled.FITTED, Path(scratch))
        held_out = run_suites(labelled.HELD_OUT, Path(scratch))
        pairs = measured(trials)
        models = [fit([pair for pair in pairs if pair.fold != fold]) for fold in range(FOLDS)]
        choices = []
        for cut in CUTS:
            rescore(trials, [scaled(model, cut) for model in models])
            choices += [(tally(trials, gap), cut, gap) for gap in GAPS]
    counts, cut, gap = max(choices, key=lambda choice: merit(choice[0]))
    report("Out of fold", counts)
    weights = json.loads(WEIGHTS.read_text()) | scaled(fit(pairs), cut) | {"gap": gap}
    rescore(held_out, [weights] * FOLDS)
    report("Held out", tally(held_out, gap))
    if write:
        WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
