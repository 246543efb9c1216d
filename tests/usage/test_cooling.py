import time

import pytest

from ome_hooks import usage
from ome_hooks.api import statistics
from ome_hooks.usage import cooling
from ome_hooks.workspace import Workspace

PROMPT = "fix the stripe refund webhook"
SHOP, BLOG, WIKI = (f"github.com/acme/{name}" for name in ("shop", "blog", "wiki"))


@pytest.fixture
def card(library):
    return library.add("refunds", "stripe refund webhook")


@pytest.fixture
def places(repository):
    return {key: repository(key.rpartition("/")[2], f"https://{key}")[0] for key in (SHOP, BLOG, WIKI)}


@pytest.fixture
def converse(talk, card, places):
    def run(project, times=1, cite=False, **options):
        for _ in range(times):
            chat = talk(places[project], **options)
            assert chat.ask(PROMPT)
            chat.answer(str(card) if cite else "Done.")

    return run


@pytest.fixture
def lost(ome, places):
    """The points that the card loses in a project, on a prompt that it is sure to reach the threshold with."""

    def points(project):
        told = ome("match", PROMPT, "--explain", "--threshold", 0, "--cwd", places[project])
        (row,) = told["diagnostics"]["candidates"]
        taken = -sum(reason["weight"] for reason in row["reasons"] if reason["kind"] == "cooled")
        assert row["postSelectionScore"] == pytest.approx(row["score"] - taken)
        return taken

    return points


def test_a_few_silences_are_forgiven(converse, lost):
    converse(SHOP, cite=True)
    converse(BLOG, cooling.FORGIVEN)
    assert lost(BLOG) == 0


def test_a_card_cools_first_where_it_is_noise_and_never_where_it_is_used(converse, lost, counts, repository, places):
    places["new"] = repository("new", "https://github.com/acme/new")[0]
    converse(SHOP, cite=True)
    converse(BLOG, 20)
    assert (lost(BLOG), lost(SHOP), lost("new")) == (cooling.MOST_POINTS, 0, 0)
    assert counts("refunds")["state"] == "cooled"
    converse(WIKI, 10)
    assert lost("new") > 0 == lost(SHOP)


def test_cooling_leaves_the_score_and_the_file_alone_and_an_exact_anchor_still_shows(ome, converse, places, card):
    before, text = ome("match", PROMPT, "--cwd", places[BLOG])["matches"][0], card.read_text()
    converse(SHOP, cite=True)
    converse(BLOG, 15)
    (after,) = ome("match", PROMPT, "--cwd", places[BLOG], "--threshold", before["score"] - 5)["matches"]
    assert after["score"] == before["score"] > after["postSelectionScore"]
    assert card.read_text() == text


@pytest.fixture
def vite(ome, talk, converse, library, places):
    """Has the card ignored on one prompt, and then says whether another still gets it."""
    summary = "A pinned Vite in devDependencies breaks the virtual modules that Nuxt generates."
    library.add("vite", "Vite", "Nuxt", "pin Vite beside Nuxt", summary=summary)
    converse(SHOP, cite=True)

    def after(noise, prompt):
        assert ome.recalled(noise) == ome.recalled(prompt) == ["vite"]
        for _ in range(8):
            chat = talk(places[BLOG])
            chat.ask(noise)
            chat.answer()
        return bool(talk(places[BLOG]).ask(prompt))

    return after


@pytest.mark.parametrize(("where", "shown"), [("the handbook", False), ("the devDependencies of both modules", True)])
def test_cooling_spares_a_prompt_that_shares_more_than_the_terms_behind_the_noise(vite, where, shown):
    assert vite("compare Vite and Nuxt for the newsletter", f"mention Vite in {where}") == shown


def test_noise_that_comes_from_no_term_is_cooled_too(vite):
    assert not vite("list the pinned modules in devDependencies", "sort the pinned modules in devDependencies")


def test_the_silence_of_a_model_that_never_cites_cools_nothing(converse, lost):
    converse(SHOP, cite=True)
    converse(BLOG, 12, host="claude")
    converse(BLOG, 12, model="terse-model")
    assert lost(BLOG) == 0
    converse(SHOP, cite=True, host="claude")
    assert lost(BLOG) == cooling.MOST_POINTS


def test_bad_ratings_cool_whatever_the_model_does(ome, card, places, lost):
    for _ in range(3):
        ome("feedback", "refunds", "not_helpful", "--cwd", places[BLOG])
    assert lost(BLOG) > 0 == lost(SHOP)


@pytest.mark.parametrize("remedy", ["edit", "helpful", "used", "setting"])
def test_cooling_is_lifted(ome, converse, lost, library, remedy):
    converse(SHOP, cite=True)
    converse(BLOG, 8)
    assert lost(BLOG) > 0
    if remedy == "edit":
        library.add("refunds", "stripe refund webhook", rule="Do the other careful thing.")
    elif remedy == "setting":
        ome("config", "set", "recall.governance", "off")
    else:
        ome("feedback", "refunds", remedy)
    assert lost(BLOG) == 0


def test_cooling_fades_with_time(converse, lost, monkeypatch):
    converse(SHOP, cite=True)
    converse(BLOG, 15)
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + cooling.HALF_LIFE)
    assert lost(BLOG) == cooling.MOST_POINTS / 2
    monkeypatch.setattr(time, "time", lambda: now + 200 * usage.DAY)
    assert (lost(BLOG), statistics.card_usage(Workspace(), "refunds")["state"]) == (0, "active")


@pytest.mark.parametrize("governance", ["on", "off"])
def test_a_muted_card_stays_away_even_on_its_own_term(ome, card, counts, governance):
    ome("config", "set", "recall.governance", governance)
    ome("govern", "mute", "refunds")
    ome("feedback", "refunds", "helpful")
    assert (ome.recalled(PROMPT), counts("refunds")["state"]) == ([], "muted")
    assert "muted" in ome.text("match", PROMPT, "--explain")
    assert [row["id"] for row in ome("govern")["muted"]] == ["refunds"]
    ome("govern", "unmute", "refunds")
    assert ome.recalled(PROMPT) == ["refunds"]
