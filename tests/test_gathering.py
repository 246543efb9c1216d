"""Records have no terms, so these pin how they are presented to the scorer. The cases are model-labelled."""

import tomllib
from pathlib import Path

import pytest

from ome_hooks.gathering import Gathering
from ome_hooks.workspace import Workspace

CASES = tomllib.loads(Path(__file__).with_name("record_cases.toml").read_text(encoding="utf-8"))


@pytest.fixture
def found(library):
    for family, folder in (("memory", "memories"), ("topic", "topics")):
        (library.root / folder / "active").mkdir(parents=True)
        for name, case in CASES[family].items():
            front = "".join(f"{key}: {case[key]}\n" for key in ("title", "summary") if key in case)
            text = f"---\nschema: ome-{family}\n{front}---\n{case['text']}\n"
            (library.root / folder / "active" / f"{name}.md").write_text(text, encoding="utf-8")

    def ids(query):
        ranked = Gathering(Workspace(), query, ("memory", "topic-memory")).ranked
        return [entry.id for entries in ranked.values() for entry in entries]

    return ids


def test_the_documented_query_finds_its_memory_alone(found):
    assert found("修改 OpenAPI 后，如何修复客户端契约不一致的问题？") == ["openapi"]


def test_nearly_every_query_finds_first_the_record_that_it_concerns(found):
    expected = {query: name for name, case in (CASES["memory"] | CASES["topic"]).items() for query in case["queries"]}
    missed = [query for query, name in expected.items() if found(query)[:1] != [name]]
    assert len(missed) <= 3, missed


def test_no_unrelated_query_finds_a_record(found):
    wrong = {query: ids for query in CASES["unrelated"] if (ids := found(query))}
    assert wrong == {}
