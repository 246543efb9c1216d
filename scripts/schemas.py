"""Write `schemas/` from the models: python -m scripts.schemas"""

import json
from pathlib import Path

from ome_hooks.api import context, shapes
from ome_hooks.context.request import PrepareRequest
from ome_hooks.library.card import Card
from ome_hooks.settings import Settings

FOLDER = Path(__file__).parents[1] / "schemas"
INPUTS = {"match-request": shapes.MatchRequest, "prepare-request": PrepareRequest, "config": Settings}
OUTPUTS = {
    "budgeted-context": shapes.BudgetedContext,
    "card": Card,
    "match": shapes.Match,
    "match-explanation": shapes.MatchExplanation,
    "match-output": shapes.MatchOutput,
    "prepared-context": context.PreparedContext,
    "task-envelope": shapes.TaskEnvelope,
}


def generated() -> dict[str, str]:
    schemas = {name: model.model_json_schema() for name, model in INPUTS.items()}
    schemas |= {name: model.model_json_schema(mode="serialization") for name, model in OUTPUTS.items()}
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.schema.json": json.dumps(dialect | schema, ensure_ascii=False, indent=2) + "\n"
        for name, schema in schemas.items()
    }


if __name__ == "__main__":
    for file, text in generated().items():
        (FOLDER / file).write_text(text, encoding="utf-8")
