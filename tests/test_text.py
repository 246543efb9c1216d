import pytest
from hypothesis import given
from hypothesis import strategies as st

from ome_hooks import text


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Retrying webhooks", "retry webhook"),
        ("rebalanced", "rebalance"),
        ("ＳＴＲＩＰＥ　４２９", "stripe 429"),
        ("修改stripe退款", "修改 stripe 退款"),
        ("checkout-api", "checkout_api"),
        ("don’t", "dont"),
        ("the user's token", "the user token"),
    ],
)
def test_spellings_of_the_same_words_give_the_same_units(one, other):
    assert text.units(one) == text.units(other)


def test_a_dot_ends_a_sentence_only_before_a_space():
    assert text.units("edit app.py. 好的，再见。") == ["edit", "app", "py", ".", "好", "的", ",", "再", "见", "."]


def test_a_slash_command_is_one_word_and_a_path_is_not():
    assert text.units("/goal now, see /src/goal") == ["/goal", "now", ",", "see", "src", "goal"]


def test_identifiers_come_apart():
    assert text.identifier_parts("parseHTTPHeader") == ["pars", "http", "header"]
    assert text.identifier_parts("Header") == []


@given(st.text())
def test_units_never_hold_what_separates_them(anything):
    assert all(unit and " " not in unit and "|" not in unit for unit in text.units(anything))


@given(st.text(), st.text("abc 退款", min_size=1), st.text())
def test_a_phrase_is_found_in_any_text_that_holds_it(before, phrase, after):
    assert text.phrase(phrase) in text.flat(text.units(f"{before} {phrase} {after}"))


@given(st.text(), st.integers(2, 50))
def test_one_line_is_one_short_printable_line(anything, limit):
    line = text.one_line(anything, limit)
    assert line.isprintable()
    assert len(line) <= limit + 2
