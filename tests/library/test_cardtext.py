from hypothesis import assume, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from ome_hooks.library.card import Card, checked_id, slug
from ome_hooks.library.cardfile import parse_card
from ome_hooks.library.cardtext import render, revised
from ome_hooks.library.editing import with_fields

AWKWARD = [
    "off",
    "1.10",
    "null",
    "~",
    "a: b",
    "# c",
    "- d",
    "*x",
    "&y",
    "```",
    "~~~",
    "\n",
    "---",
    " ",
    "'",
    '"',
    "退款",
    "\t",
]
words = st.lists(st.sampled_from([*AWKWARD, "## 完整规则"]) | st.text(max_size=6), min_size=1, max_size=6).map("".join)
prose = words.filter(str.strip)
entries = st.lists(words, max_size=3)
fields = st.fixed_dictionaries(
    {"title": prose, "summary": prose, "rule": prose},
    optional={
        "situations": entries,
        "triggers": entries,
        "examples": entries,
        "evidence": entries,
        "observation": words,
        "aliases": st.dictionaries(st.sampled_from(["related", "no", "中文"]), entries, max_size=2),
        "recall_policy": st.sampled_from(["off", "must"]),
        "applicability": st.fixed_dictionaries({"level": st.just("project"), "project_key": prose}),
    },
)


def said(card):
    return card.model_dump(exclude={"body"})


@hypothesis_settings(max_examples=150)
@given(fields)
def test_any_card_reads_back_as_it_was_written(given_fields):
    card = Card.model_validate({"id": "card"} | given_fields)
    assert said(parse_card(render(card))) == said(card)


@hypothesis_settings(max_examples=100)
@given(fields, fields)
def test_any_change_gives_the_changed_card_and_keeps_the_rest(first, second):
    assume(first.get("triggers") != first.get("situations") or "triggers" not in first)
    text = render(Card.model_validate({"id": "card"} | first)) + "\n## Notes\n\nMine.\n"
    changed = revised(text, second)
    assert said(parse_card(changed)) == said(Card.model_validate({"id": "card"} | first | second))
    assert changed.endswith("\n## Notes\n\nMine.\n")


@given(st.text() | st.sampled_from(["README", "../../etc/passwd", "-rf", "退" * 300]))
def test_any_title_gives_an_id_that_is_read_as_a_card(title):
    assert checked_id(slug(title)) != "readme"


def test_a_longer_fence_is_used_only_where_the_rule_needs_it():
    assert "\n```text\n" in render(Card(id="a", summary="s", rule="Write ``` inline."))
    assert "\n`````text\n" in render(Card(id="a", summary="s", rule="````\ncode\n````"))


def test_a_fenced_rule_has_one_current_copy_that_oh_my_experience_can_read():
    text = revised(render(Card(id="a", summary="s", rule="```\nold\n```")), {"rule": "```sh\nnew\n```"})
    assert text.endswith("## 完整规则\n\n```text\n~~~sh\nnew\n~~~\n```\n")
    assert "old" not in text.partition("## Full Rule")[2]
    assert revised(text, {"rule": "Plain."}) == render(Card(id="a", summary="s", rule="Plain."))


def test_untouched_values_keep_their_spelling_and_comments_their_place():
    text = "---\nversion: 1.10  # pinned\nday: 2024-13-45\nowner: null\nlist:\n  - a\n\n# about z\nz: off\n---\nBody\n"
    assert with_fields(text, {"list": ["a", "b"]}) == text.replace("  - a\n", "  - a\n  - b\n")
