import json

import jsonschema

from scripts import schemas


def test_the_committed_schemas_are_those_of_the_models():
    committed = {path.name: path.read_text(encoding="utf-8") for path in schemas.FOLDER.glob("*.json")}
    assert committed == schemas.generated(), "run: python -m scripts.schemas"


def test_what_match_prints_follows_its_schemas(ome, library):
    library.add_examples()
    for name, flags in (("match-output", []), ("match-explanation", ["--explain"])):
        printed = ome("match", "Fix UI and validate in browser", *flags)
        schema = json.loads((schemas.FOLDER / f"{name}.schema.json").read_text(encoding="utf-8"))
        jsonschema.validate(printed, schema)
        assert printed["matches"]
        assert printed.keys() == schema["properties"].keys()
