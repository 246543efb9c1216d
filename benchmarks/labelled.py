"""The labelled suites in `suites/`, each with plain cards and, where it has them, with examples."""

import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]
FOLDER = Path(__file__).with_name("suites")
#: The weights are fitted on these. `device-team` never is: it tells how well they carry over.
FITTED = ("web-team", "data-team", "platform-team", "workflows")
HELD_OUT = ("device-team",)


def variants(name: str) -> dict[str, list[Json]]:
    """The suite's cards, under the labels `plain` and `examples`."""
    plain = _read(name, "cards.json")["experiences"]
    if not (FOLDER / name / "enrichment.json").exists():
        return {"plain": plain}
    added = _read(name, "enrichment.json")
    return {"plain": plain, "examples": [card | {"recall": card["recall"] | added[card["id"]]} for card in plain]}


def cases(name: str) -> dict[str, list[Json]]:
    """The suite's prompts, under the labels `cases` and, for terse ones, `short`."""
    present = [label for label in ("cases", "short") if (FOLDER / name / f"{label}.json").exists()]
    return {label: _read(name, f"{label}.json")["cases"] for label in present}


def _read(name: str, file: str) -> Any:
    return json.loads((FOLDER / name / file).read_text(encoding="utf-8"))
