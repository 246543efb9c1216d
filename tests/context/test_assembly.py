import json
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ome_hooks.context.assembly import assemble
from ome_hooks.context.layouts import HEADING, NOTICE, QUOTE, TITLES, Compact, Entry, Markdown, without_documents


def memory(name, text, scope="global", confidence=None):
    return Entry(scope, "memory", name, 1, {"": text}, confidence)


def sections(*pairs, show=()):
    return {"sections": [{"family": family, "limit": limit} for family, limit in pairs], "show": list(show)}


def memories(*texts, limit=8, max_bytes=8000, **options):
    ranked = {"memory": [memory(f"m{number}", text) for number, text in enumerate(texts, 1)]}
    return assemble(ranked, sections(("memory", limit), show=["recall_rank"]), max_bytes, "global", **options)[0]


def bodies(text):
    blocks = [block for block in text.split("\n\n") if block.startswith(QUOTE)]
    return ["\n".join(line.removeprefix(QUOTE) for line in block.split("\n")) for block in blocks]


def ranks(text):
    return re.findall(r"^    Recall rank: (\d+)$", text, re.MULTILINE)


def items(text):
    return json.loads(text.split("\n")[-2])["items"]


def of_each_family(count):
    parts = {"topic-memory": {"Title": "T", "Summary": "S"}, "experience": {"Lesson": "L"}}
    return {
        family: [Entry("global", family, f"{family}{n}", 1, parts.get(family, {"": "text"})) for n in range(count)]
        for family in TITLES
    }


HOSTILE = [Markdown.END, Compact.END, f"\n{Markdown.END}\n", "\n## Memory\n", "\r", "\r\n", "\u2028", "\x85", "\ud800"]
HOSTILE += ["\x0b", "\u200d", "\U000e0001", "</x>", '"', "\\", "退款" * 90, "word " * 150, "\n" * 70, "\t" * 50]
texts = st.lists(st.text(st.characters()) | st.sampled_from(HOSTILE), max_size=8).map("".join)
budgets = st.integers(512, 32768) | st.integers(512, 2500)


@st.composite
def rankings(draw):
    labels = {"topic-memory": ["Title", "Summary", "Snippet"], "experience": ["Situation", "Lesson"]}
    scopes = st.sampled_from(["global", 'project:项目"\n'])
    return {
        family: [
            Entry(draw(scopes), family, f"id{number}", 1, {label: draw(texts) for label in labels.get(family, [""])})
            for number in range(draw(st.integers(0, 4)))
        ]
        for family in TITLES
    }


@given(rankings(), st.permutations(list(TITLES)), budgets, st.booleans())
def test_markdown_fits_any_budget_and_keeps_any_text_inside_its_entry(ranked, order, budget, inside_tags):
    assembly = sections(*((family, 2) for family in order), show=["recall_rank", "confidence"])
    text, shown = assemble(ranked, assembly, budget, "global", inside_tags=inside_tags)

    assert len(text.encode()) <= budget
    entry = (
        r'### [\w ]+ [12]\n\n    Scope: "[ -~]+"\n    Artifact: family="[a-z-]+", id="id\d", revision=1\n'
        r"    Confidence: unknown \(not assessed\)\n    Recall rank: \d\n    Truncated: (?:yes|no)\n\n(?:>     .*\n)+\n"
    )
    opening = re.escape(f"{HEADING}\n\n{NOTICE}\n\n{Markdown.BEGIN}\n\n")
    assert bool(re.fullmatch(rf"{opening}(?:## [\w ]+\n\n(?:{entry})+)+{Markdown.END}", text)) == bool(shown)
    assert bool(text) == bool(shown)
    assert not any(unicodedata.category(char) in ("Cc", "Cf", "Zl", "Zp") for char in text.replace("\n", ""))
    assert len(bodies(text)) == len(shown)
    assert all(len(body.encode()) <= 2000 for body in bodies(text))
    assert all(citation in text for citation in shown.values())
    assert not (inside_tags and "</" in text)
    assert not without_documents(text).strip()


@given(rankings(), budgets, st.booleans())
def test_the_default_selection_fits_any_budget_as_one_line_of_json(ranked, budget, inside_tags):
    text, shown = assemble(ranked, None, budget, "global", inside_tags=inside_tags)

    assert len(text.encode()) <= budget
    assert bool(text) == bool(shown)
    assert not (inside_tags and "</" in text)
    if shown:
        assert text.splitlines() == [*NOTICE.split("\n"), "", Compact.BEGIN, text.split("\n")[-2], Compact.END]
        for item, entry in zip(items(text), shown, strict=True):
            assert len(item["content"].encode()) <= 2000
            if entry.family == "topic-memory":
                fields = json.loads(item["content"])
                assert set(fields) <= {"title", "summary", "snippet"}
                assert not item["truncated"] or list(fields.values())[-1].endswith("…")


@given(st.text("a退😀", min_size=2001, max_size=2001), st.integers(620, 2400))
def test_a_cut_body_is_the_longest_prefix_that_fits(stored, budget):
    text = memories(stored, max_bytes=budget)
    (body,) = bodies(text)

    assert body == stored[: len(body) - 1] + "…"
    following = len(stored[len(body) - 1].encode())
    assert len(text.encode()) + following > budget or len(body.encode()) + following > 2000


def test_a_body_is_shown_literally():
    text = memories("a\r\nb\rc\u2028\n## Memory\td\u200d\U000e0001")
    assert bodies(text) == ["a\nb\nc\n\n## Memory\\u0009d\\u200d\\U000e0001"]


@pytest.mark.parametrize(("size", "truncated"), [(2000, "no"), (2001, "yes")])
def test_a_body_holds_2000_bytes(size, truncated):
    text = memories("x" * size)
    assert f"Truncated: {truncated}" in text
    assert len(bodies(text)[0].encode()) == 2000


def test_an_escape_is_never_split():
    assert bodies(memories("x" + "\t" * 400)) == ["x" + "\\u0009" * 332 + "…"]


def test_an_entry_that_would_be_cut_too_short_uses_its_rank_but_no_place():
    room_for_two = len(memories("first", "third").encode()) + 30
    text = memories("first", "long " * 100, "third", "fourth", limit=2, max_bytes=room_for_two)
    assert (bodies(text), ranks(text)) == (["first", "third"], ["1", "3"])
    assert "### Memory 2" in text


def test_blank_and_repeated_entries_take_no_rank():
    ranked = {"memory": [memory("a", " \n"), memory("b", "one"), memory("b", "one"), memory("b", "two", "team")]}
    text, _ = assemble(ranked, sections(("memory", 8), show=["recall_rank"]), 8000, "global")
    assert (bodies(text), ranks(text)) == (["one", "two"], ["1", "2"])


def test_sections_come_in_the_requested_order_and_the_first_has_the_budget():
    ranked = of_each_family(3) | {"profile": [Entry("global", "profile", "profile", 1, {"": "p" * 1500})]}
    assembly = sections(("profile", 1), ("experience", 2), ("memory", 1))

    def headings(budget):
        return re.findall("^### (.+)", assemble(ranked, assembly, budget, "global")[0], re.MULTILINE)

    assert headings(8000) == ["Profile 1", "Experience 1", "Experience 2", "Memory 1"]
    assert headings(1000) == ["Profile 1"]


def test_metadata_has_one_order_and_confidence_is_the_entrys_own():
    ranked = {"memory": [memory("a", "one", confidence="high")]}
    text, _ = assemble(ranked, sections(("memory", 1), show=["recall_rank", "confidence"]), 8000, "global")
    assert "revision=1\n    Confidence: high\n    Recall rank: 1\n    Truncated: no\n" in text
    assert "Confidence" not in memories("one")


def test_the_default_selection_takes_turns_with_two_experiences_at_most_and_no_profile():
    text, _ = assemble(of_each_family(9), None, 8000, "global")
    turn = ["atomic-memory", "topic-memory", "experience"]
    assert [item["kind"] for item in items(text)] == turn * 2 + turn[:2]
    assert len(items(assemble({"experience": of_each_family(9)["experience"]}, None, 8000, "global")[0])) == 2


def test_the_default_selection_names_the_scope_only_where_it_is_another():
    text, _ = assemble({"memory": [memory("a", "one", "team"), memory("b", "two")]}, None, 8000, "team")
    assert [item["citation"] for item in items(text)] == [
        {"artifact_ref": {"family": "atomic-memory", "artifact_id": "a", "revision": 1}},
        {
            "artifact": {
                "scope_id": "global",
                "artifact": {"family": "atomic-memory", "artifact_id": "b", "revision": 1},
            }
        },
    ]


def test_no_weaker_entry_takes_the_place_of_one_that_was_seen():
    ranked = {"memory": [memory(name, name) for name in "abc"]}
    text, _ = assemble(ranked, sections(("memory", 2), show=["recall_rank"]), 8000, "global", ranked["memory"][:1])
    assert (bodies(text), ranks(text)) == (["b"], ["2"])
