import io
import sys

import pytest

from ome_hooks.api import pending, submitting
from ome_hooks.errors import OmeError
from ome_hooks.workspace import Workspace

CDN = {"title": "Purge the CDN", "summary": "Stale assets stay.", "rule": "Purge by tag.", "triggers": ["cdn purge"]}


@pytest.fixture
def answers(monkeypatch):
    return lambda *lines: monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))


@pytest.fixture
def queue(library):
    library.add("widgets", "blue widget")
    library.add("gadgets", "red gadget", status="draft")
    submitting.submit_card(Workspace(), CDN | {"status": "active"}, agent="hermes")
    submitting.enrich(Workspace(), "widgets", ["azure sprocket"], ["the sprocket is loose"])
    submitting.submit_record(Workspace(), "memory", {"text": "Staging runs in Frankfurt."})


def waiting(ome):
    return [item["kind"] for item in ome("review", "--list")["pending"]]


def test_what_an_agent_submits_changes_nothing_until_it_is_approved(ome, queue):
    prompts = ["do a cdn purge", "fix the azure sprocket", "fix the red gadget"]
    assert waiting(ome) == ["candidate", "enrichment", "draft", "memory"]
    assert not any(map(ome.recalled, prompts))
    assert [item["outcome"] for item in ome("review", "--approve-all")["decided"]] == ["active", "enriched"] + [
        "active"
    ] * 2
    assert all(map(ome.recalled, prompts))
    assert waiting(ome) == []


def test_an_agent_that_oh_my_experience_does_not_know_is_named_as_a_source(queue):
    (item,) = pending.list_pending(Workspace(), kind="candidate")["pending"]
    assert (item["content"]["origin"]["agent"], item["content"]["sources"]) == ("unknown", ["agent:hermes"])


def test_the_terminal_walk_takes_each_answer_and_stops_at_the_end_of_input(ome, queue, answers):
    answers("what?", "r", "", "m", "nowhere", "m", "widgets")
    shown = ome.text("review")
    assert all(piece in shown for piece in ("Purge by tag.", "+ alias: azure sprocket", "Advice", "Frankfurt"))
    assert waiting(ome) == ["enrichment", "memory"]
    assert ome.recalled("fix the red gadget") == ["widgets"]


def test_an_item_edited_in_review_is_approved_as_edited(ome, queue, answers, monkeypatch, home):
    (home / "editor.py").write_text(
        "import sys, pathlib\nfile = pathlib.Path(sys.argv[1])\n"
        "file.write_text(file.read_text().replace('by tag', 'by URL').replace('azure', 'teal').replace('Frank', 'Er'))"
    )
    monkeypatch.setenv("VISUAL", f"{sys.executable} {home / 'editor.py'}")
    answers(*["e", "a"] * 4)
    ome.text("review")
    assert ome("experience", "search", "cdn")["experiences"][0]["rule"] == "Purge by URL."
    assert ome("experience", "show", "widgets")["card"]["aliases"] == {"related": ["teal sprocket"]}
    assert [record["text"] for record in ome("memory", "list")["records"]] == ["Staging runs in Erfurt."]


def test_a_librarys_enrichments_are_approved_in_one_go_and_nothing_else_is(ome, library, repository, queue):
    root, shelf = repository()
    shelf.add("local", "green gizmo", recall={"examples": ["mine"]})
    for example in ("first", "Mine", "second"):
        submitting.enrich(Workspace(cwd=root), "local", examples=[example])
    assert len(ome(*submitting.APPROVE_ENRICHMENTS.split()[1:], "--cwd", root)["decided"]) == 2
    card = ome("experience", "show", "local", "--scope", "project", "--cwd", root)["card"]
    assert card["examples"] == ["mine", "first", "second"]
    assert waiting(ome) == ["candidate", "draft", "memory"]


def test_items_are_decided_by_id_and_an_unknown_one_decides_nothing(ome, queue):
    assert "Did you mean gadgets" in ome.error("review", "--approve", "widgets", "--reject", "gadget")
    assert len(waiting(ome)) == 4
    ome("review", "--approve", "widgets", "--reject", "gadgets")
    assert waiting(ome) == ["candidate", "memory"]


def test_one_failure_does_not_stop_the_rest(ome, library, queue):
    (library.root / "experiences/active/widgets.md").unlink()
    assert ome.run("review", "--approve-all")[0] == 1
    assert waiting(ome) == ["enrichment"]
    ome("review", "--reject", "widgets")
    assert waiting(ome) == []


def test_what_was_proposed_after_the_reviewer_looked_is_not_approved_unseen(queue):
    seen = pending.find(Workspace(), ["widgets"])
    submitting.enrich(Workspace(), "widgets", ["later"])
    assert "Look at it again" in pending.decide(Workspace(), seen, "approve")["failed"][0]["error"]


def test_a_proposed_merge_shows_its_target_and_is_made_on_approval(ome, library):
    library.add("cdn", "cdn purge", rule="Purge after each deploy.")
    submitting.submit_card(Workspace(), CDN | {"mergeInto": "cdn"})
    (item,) = pending.list_pending(Workspace())["pending"]
    assert pending.describe(Workspace(), item)["nearest"]["rule"] == "Purge after each deploy."
    ome("review", "--approve", item["key"])
    assert [card["rule"] for card in ome("experience", "list")["experiences"]] == [
        "Purge after each deploy.\n\nPurge by tag."
    ]


def test_an_enrichment_of_an_unknown_card_creates_nothing(library):
    library.add("widgets", "blue widget")
    with pytest.raises(OmeError, match="Did you mean widgets"):
        submitting.enrich(Workspace(), "widget", ["sprocket"])
    assert not (library.root / "enrichments").exists()


def test_ending_the_input_at_the_question_for_a_target_merges_nothing(ome, library, answers):
    library.add("widgets", "blue widget")
    library.add("more-widgets", "blue widget", status="draft")
    answers("m")
    assert "Into which card? [widgets]" in ome.text("review")
    assert waiting(ome) == ["draft"]


def test_two_decisions_on_one_item_change_nothing(ome, queue):
    before = waiting(ome)
    assert "two different decisions" in ome.error("review", "--approve", "gadgets", "--reject", "gadgets")
    assert waiting(ome) == before
