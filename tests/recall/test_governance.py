import pytest

from ome_hooks.library.folders import Library
from ome_hooks.recall import governance
from ome_hooks.recall.candidate import Candidate

PROMPT = "fix the stripe refund webhook"
TERMS = {"Vite": 1, "dev server": 0.6, "virtual module": 0.9, "ECONNRESET": 1, "pin vite 5": 1.8, "#build": 0.7}


def scored(score, origin=None, kind="experience", term=None, terms=TERMS):
    profile = {"id": f"card-{score}", "digest": 0, "kind": kind, "origin": origin}
    profile["phrases"] = [("triggers", entry, "", entry.split(), mass) for entry, mass in terms.items()]
    card = Candidate(Library("", "global"), "", profile, b"")
    card.score = card.post_selection_score = score
    card.strong_anchor = bool(term)
    card.reasons = [("triggers", term, 1, "phrase-exact")]
    return card


def governed(*cards, threshold=40, cooled=0):
    governance.govern(list(cards), threshold, lambda card: bool(card.profile["origin"]), lambda card: (cooled, []))
    return [card.post_selection_score for card in cards]


def test_no_threshold_lets_a_card_under_the_floor_in():
    weak, fair = scored(governance.FLOOR - 1), scored(governance.FLOOR)
    governed(weak, fair, threshold=0)
    assert (weak.rejection, fair.rejection) == ("post-selection:below-floor", None)


def test_the_page_is_empty_when_even_the_best_card_is_weak():
    weak, good = scored(governance.PAGE_FLOOR - 1), scored(governance.PAGE_FLOOR)
    assert governance.page([good, weak]) == [good, weak]
    assert (governance.page([weak]), weak.rejection) == ([], "post-selection:weak-page")


def test_only_an_experience_pays_for_coming_from_another_repository():
    assert governed(scored(55, "other"), scored(55, "other", "rule"), scored(55, "other", "workflow")) == [35, 55, 55]


def test_each_further_foreign_experience_needs_more():
    assert governed(scored(90, "other"), scored(80, "other"), scored(79, "other"), scored(50)) == [70, 45, 29, 50]


@pytest.mark.parametrize("term", ["virtual module", "ECONNRESET", "pin vite 5", "#build"])
def test_an_exact_anchor_keeps_a_card_at_the_threshold(term):
    assert governed(scored(60, "other", term=term), scored(60), cooled=40) == [40, 20]


@pytest.mark.parametrize("term", ["Vite", "dev server"])
def test_a_term_that_only_names_the_topic_is_no_such_anchor(term):
    assert governed(scored(60, term=term), cooled=40) == [20]


def test_the_rarest_term_is_an_anchor_only_where_no_term_is_a_name():
    assert governed(scored(60, term="Vite", terms={"Vite": 0.9, "build": 0.2}), cooled=40) == [40]
    assert governed(scored(60, term="Vite", terms={"Vite": 0.9, "#build": 0.2}), cooled=40) == [20]


def test_what_a_card_can_lose_is_bounded():
    assert governed(scored(99, "other"), scored(95, "other"), cooled=40) == [49, 45]


@pytest.mark.parametrize(
    ("origin", "foreign"), [("git@github.com:Acme/shop.git", False), ("github.com/acme/blog", True), (None, False)]
)
def test_explain_shows_the_bar_for_another_repository(ome, library, repository, origin, foreign):
    library.add("refunds", "stripe refund webhook", kind="experience", origin={"projectKey": origin} if origin else {})
    (match,) = ome("match", PROMPT, "--explain", "--cwd", repository()[0])["matches"]
    assert ("other-repository" in [reason["kind"] for reason in match["reasons"]]) == foreign
    assert (match["postSelectionScore"] < match["score"]) == foreign


def test_the_journal_tells_a_near_miss_from_nothing(ome, hook, library):
    from ome_hooks.usage import journal

    library.add("refunds", "stripe refund webhook")
    ome("config", "set", "retrieval.minScore", 100)
    for prompt, dropped in {PROMPT: 1, "thanks": 0}.items():
        assert ome("match", prompt, "--explain")["diagnostics"]["droppedByLowConfidence"] == dropped
        assert not hook.context(prompt)
        assert next(journal.newest_first(str(library.root)))["droppedByLowConfidence"] == dropped
