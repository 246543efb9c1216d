import os
import time

import pytest

from ome_hooks.api import governing
from ome_hooks.errors import OmeError
from ome_hooks.usage import DAY
from ome_hooks.workspace import Workspace

PROMPT, STRAY = "fix the stripe refund webhook", "restyle the kanban swimlane tooltip"
RULE = "Store each stripe event id under a unique index before paying out a refund."


def kinds(ome):
    return [(item["id"], item["kind"], item["action"]["type"]) for item in ome("govern")["queue"]]


@pytest.fixture
def noisy(library, repository, talk):
    """A card that is used at home on one term, and ignored elsewhere on another."""
    path = library.add("refunds", "stripe refund webhook", "kanban swimlane tooltip")
    shop, blog = repository()[0], repository("blog", "https://github.com/acme/blog")[0]
    for root, prompt, answer in [(shop, PROMPT, str(path))] + [(blog, STRAY, "Done.")] * 6:
        chat = talk(root)
        assert chat.ask(prompt)
        chat.answer(answer)
    return shop, blog


def test_a_healthy_library_has_an_empty_queue(ome, library):
    library.add_examples()
    assert "No card needs a decision" in ome.text("govern")


def test_a_noisy_card_comes_with_the_term_and_the_project_to_blame(ome, noisy):
    (item,) = ome("govern")["queue"]
    assert (item["kind"], item["evidence"]["ignored"]) == ("noisy", 6)
    assert item["action"]["term"] == "kanban swimlane tooltip"
    assert [action["type"] for action in item["alternatives"]] == ["scope", "split", "mute"]
    assert "ome govern apply refunds narrow" in ome.text("govern")


@pytest.mark.parametrize("action", ["narrow", "scope", "split"])
def test_a_remedy_ends_the_noise_and_keeps_the_use(ome, noisy, action):
    shop, blog = noisy
    ome("govern", "apply", "refunds", action)
    assert (ome.recalled(PROMPT, "--cwd", shop), ome.recalled(STRAY, "--cwd", blog)) == (["refunds"], [])
    assert kinds(ome) == []
    drafts = ome("experience", "list", "--status", "draft")["experiences"]
    assert [draft["triggers"] for draft in drafts] == [["kanban swimlane tooltip"]] * (action == "split")


def test_a_term_can_be_replaced_but_the_last_cannot_be_dropped(ome, library):
    library.add("refunds", "webhook")
    action = {"type": "narrow", "id": "refunds", "term": "webhook"}
    with pytest.raises(OmeError, match="no term"):
        governing.apply(Workspace(), action)
    governing.apply(Workspace(), action | {"replacement": "refund webhook"})
    assert ome("experience", "show", "refunds")["card"]["triggers"] == ["refund webhook"]


@pytest.mark.parametrize(
    "action",
    [{}, {"type": "burn", "id": "refunds"}, {"type": "merge", "id": "refunds"}, {"type": "archive", "id": "gone"}],
)
def test_a_malformed_action_is_refused(library, action):
    library.add("refunds", "stripe refund webhook")
    with pytest.raises(OmeError):
        governing.apply(Workspace(), action)


def test_a_card_often_shown_with_no_sign_of_use_is_listed_though_not_cooled(ome, library, talk, counts):
    library.add("refunds", "stripe refund webhook")
    for _ in range(10):
        talk().ask(PROMPT)
    assert (kinds(ome), counts("refunds")["state"]) == ([("refunds", "noisy", "archive")], "active")


@pytest.mark.parametrize("rating", ["wrong", "outdated"])
def test_a_complaint_stands_until_the_card_is_edited_and_archives_nothing(ome, library, rating):
    library.add("refunds", "stripe refund webhook")
    ome("feedback", "refunds", rating, "--note", "接口已经\n换成 v2")
    assert kinds(ome) == [("refunds", rating, "archive")]
    assert "接口已经 换成 v2" in ome.text("govern")
    assert ome.recalled(PROMPT) == ["refunds"]
    library.add("refunds", "stripe refund webhook", rule="Use v2.")
    assert kinds(ome) == []


def test_a_card_that_no_prompt_recalls_is_archived_only_on_request(ome, library, write_journal):
    path = library.add("refunds", "stripe refund webhook")
    write_journal(*[{"chars": 0}] * 200)
    assert kinds(ome) == [("refunds", "never-recalled", "enrich")]
    os.utime(path, (time.time() - 40 * DAY,) * 2)
    assert kinds(ome) == [("refunds", "never-recalled", "archive")]
    ome("govern", "apply", "refunds", "archive")
    assert not path.exists()


def test_a_duplicate_is_merged_into_the_more_used_card(ome, library):
    for card_id in ("first", "second"):
        library.add(card_id, "stripe refund webhook", title="Idempotent refunds", rule=RULE)
    library.add("other", "stripe invoice timezone", rule="Render invoice dates in the customer's zone.")
    ome("feedback", "second", "helpful")
    (item,) = ome("govern")["queue"]
    assert (item["id"], item["kind"], item["action"]["into"]) == ("first", "duplicate", "second")
    governing.apply(Workspace(), item["action"])
    assert (kinds(ome), ome.recalled(PROMPT)) == ([], ["second"])
