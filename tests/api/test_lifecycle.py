import json
import shutil
import sys
from pathlib import Path

import pytest

from ome_hooks.api import cards, lifecycle
from ome_hooks.errors import OmeError
from ome_hooks.workspace import Workspace

RULE = "Run this first:\n\n```sh\nmake gate\n```\n\nThen tag."
BY_HAND = f"""\
---
# Agreed at the retro.
schema: ome-card
id: gate
status: draft
title: Release gate
summary: >-
  Unit tests skip the
  packaged build.
owner: 1.10  # not a number
recall:
  triggers:
    - release gate  # what we call it
  tuned: off
---
Read me first.

## Full Rule

````markdown
{RULE}
````

## Notes

Ask before changing this.
"""
KEPT = ["# Agreed at the retro.", "owner: 1.10  # not a number", "# what we call it", "tuned: off", "Read me first."]
LESSON = ["--title", "Purge the CDN", "--summary", "Stale assets stay.", "--rule", "Purge by tag after each deploy."]


@pytest.fixture
def editor(home, monkeypatch):
    """Makes $EDITOR a program that replaces texts in its file."""

    def types(*pairs):
        script = "import sys, pathlib\nfile = pathlib.Path(sys.argv[1])\n"
        script += "".join(f"file.write_text(file.read_text().replace({a!r}, {b!r}))\n" for a, b in pairs)
        (home / "editor.py").write_text(script)
        monkeypatch.setenv("VISUAL", f"{sys.executable} {home / 'editor.py'}")
        monkeypatch.setattr("tempfile.tempdir", str(home))

    return types


@pytest.mark.parametrize("saved_as", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_hand_edited_card_with_fences_survives_every_transition(ome, library, repository, monkeypatch, saved_as):
    library.write("gate.md", saved_as(BY_HAND), "draft")
    monkeypatch.chdir(repository()[0])
    steps = [
        (["promote"], "active"),
        (["edit", "--triggers", "release gate, tag a release"], "active"),
        (["archive", "--reason", "paused"], "archived"),
        (["restore"], "active"),
        (["move", "--to", "project"], "active"),
        (["move", "--to", "global"], "active"),
    ]
    for revision, ((command, *options), status) in enumerate(steps, 2):
        card = ome("experience", command, "gate", *options)
        assert (card["revision"], card["status"], card["rule"]) == (revision, status, RULE)
        (file,) = Path.home().rglob("experiences/*/gate.md")
        assert (str(file), file.parent.name) == (card["path"], status)
        assert all(piece in file.read_text() for piece in [*KEPT, "## Notes\n\nAsk before changing this."])
    assert ome.recalled("run the release gate") == ["gate"]
    original = ome("experience", "history", "gate")["revisions"][0]["revision"]
    assert ome("experience", "show", "gate", "--revision", original)["text"] == BY_HAND


def test_learn_makes_a_recalled_card_with_its_origin_and_advice(ome, repository):
    root, _ = repository()
    wording = ["--when", "When deploying assets", "--triggers", "cdn purge, code", "--near-miss", "cdn prices, please"]
    card = ome("learn", *LESSON, *wording, "--example", "old css after cdn purge", "--activate", "--cwd", root)
    assert (card["id"], card["origin"]["projectKey"]) == ("purge-the-cdn", "github.com/acme/shop")
    assert card["nearMisses"] == ["cdn prices, please"]
    assert "generic-term" in [note["code"] for note in card["advice"]]
    assert ome.recalled("do a cdn purge") == ["purge-the-cdn"]


def test_learning_again_adds_nothing_and_another_lesson_of_that_title_overwrites_nothing(ome):
    first, again, other = ome("learn", *LESSON), ome("learn", *LESSON), ome("learn", *LESSON[:-1], "Never purge all.")
    assert (first["status"], again["created"], other["created"]) == ("draft", False, True)
    assert len(ome("experience", "list")["experiences"]) == 2


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("card.md", BY_HAND),
        ("card.md", f"---\ntitle: Release gate\ntriggers: [release gate]\n---\n{RULE}\n"),
        ("card.json", json.dumps({"title": "Release gate", "rule": RULE, "recall": {"triggers": ["release gate"]}})),
        ("card.yaml", f"title: Release gate\ntriggers: release gate\nrule: {json.dumps(RULE)}\n"),
    ],
)
def test_learn_reads_a_file(ome, home, name, content):
    (home / name).write_text(content)
    card = ome("learn", name, "--risk", "high")
    assert (card["title"], card["rule"], card["triggers"], card["risk"]) == (
        "Release gate",
        RULE,
        ["release gate"],
        "high",
    )


def test_learn_opens_the_editor(ome, editor):
    editor(("title:", "title: Purge the CDN"), ("```text\n", "```text\nPurge by tag.\n"))
    assert ome("learn")["rule"] == "Purge by tag."


def test_an_invalid_edit_keeps_both_the_card_and_the_typing(ome, library, editor):
    file = library.write("gate.md", BY_HAND, "draft")
    editor(("tuned: off", "risk: enormous"))
    message = ome.error("experience", "edit", "gate")
    assert "risk" in message
    assert "enormous" in Path(message.rpartition("Your text is in ")[2]).read_text()
    assert file.read_text() == BY_HAND
    editor(("Then tag.", "Then push."))
    assert ome("experience", "edit", "gate")["rule"].endswith("Then push.")


def test_an_edit_of_a_card_that_changed_meanwhile_is_a_conflict(library):
    file = library.write("gate.md", BY_HAND, "draft")
    seen = cards.show_card(Workspace(), "gate")["digest"]
    file.write_text(theirs := BY_HAND.replace("retro", "standup"))
    with pytest.raises(OmeError) as raised:
        lifecycle.edit(Workspace(), "gate", {"title": "Mine"}, expected=seen)
    assert (raised.value.code, raised.value.details["text"], file.read_text()) == ("conflict", theirs, theirs)


def test_narrowing_a_scope_keeps_its_project(ome, library, repository):
    library.add("theirs", "blue widget", scope={"level": "project", "projectKey": "github.com/acme/other"})
    scope = ome("experience", "edit", "theirs", "--module-path", "web", "--cwd", repository()[0])["applicability"]
    assert (scope["level"], scope["projectKey"], scope["modulePath"]) == ("project", "github.com/acme/other", "web")


def test_aliases_that_oh_my_experience_wrote_twice_change_in_both_places(ome, library):
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "ome-library", library.root)
    card = ome("experience", "edit", "build-postgres-indexes-concurrently-df4f7efd", "--aliases", "table lock")
    assert card["aliases"] == {"related": ["table lock"]}


def test_an_archived_draft_is_restored_as_a_draft_and_is_not_promoted_by_accident(ome, library):
    library.add("maybe", "blue widget", status="draft")
    ome("experience", "archive", "maybe")
    assert "restore" in ome.error("experience", "enable", "maybe")
    assert ome("experience", "restore", "maybe")["status"] == "draft"
    assert ome("experience", "enable", "maybe")["status"] == "active"


def test_a_move_never_replaces_another_card(ome, library, repository):
    root, shelf = repository()
    files = [library.add("same", "blue widget"), shelf.add("same", "red gadget")]
    assert "another card" in ome.error("experience", "move", "same", "--to", "project", "--cwd", root)
    assert all(file.exists() for file in files)


@pytest.mark.parametrize("command", ["promote", "archive", "restore", "edit", "history"])
def test_an_unknown_card_lists_near_names_and_creates_nothing(ome, library, command):
    library.add("release-gate", "release gate")
    before = set(library.root.rglob("*"))
    assert "Did you mean release-gate?" in ome.error("experience", command, "relase-gate")
    assert "There is no card" in ome.error("experience", command, "../../gate")
    assert {path for path in library.root.rglob("*") if "indexes" not in path.parts} == before


def test_no_id_or_title_leads_outside_the_library(ome, library, home):
    assert Path(ome("learn", "--title", "../../../x", "--rule", "Do it.")["path"]).parent.name == "draft"
    (home / "card.json").write_text(json.dumps({"id": "../../x", "title": "X", "rule": "Do it."}))
    assert "id: use only letters" in ome.error("learn", "card.json")


def test_search_finds_any_status_by_stem_or_in_chinese_with_titles_first(ome, library):
    library.add("mention", "blue widget", rule="Mind the refund queue. 注意退款回调。")
    library.add("refund-rules", "red gadget", status="archived")
    library.add("other", "green gizmo")
    found = [
        [card["id"] for card in ome("experience", "search", word)["experiences"]] for word in ("Refunds", "退款", "zz")
    ]
    assert found == [["refund-rules", "mention"], ["mention"], []]


def test_a_legacy_card_is_migrated_with_its_comments(ome, library):
    legacy = (
        "---\n# old\nid: old\nsummary: Why.\nrule: Do it.\ntriggers: [blue widget]\nrecall_policy: must\n---\nNotes\n"
    )
    file = library.write("old.md", legacy)
    library.write("broken.md", "no front matter")
    assert len(ome("experience", "migrate-legacy", "--dry-run")["migrated"]) == 1
    assert file.read_text() == legacy
    assert len(ome("experience", "migrate-legacy")["skipped"]) == 1
    card = ome("experience", "show", "old")
    assert (card["card"]["rule"], card["card"]["recallPolicy"]) == ("Do it.", "must")
    assert all(piece in card["text"] for piece in ("# old", "Notes", "recall:\n"))
    assert ome.recalled("paint the blue widget") == ["old"]


def learn(ome, rule, *arguments):
    return ome("learn", "--title", "Cache", "--rule", rule, "--triggers", "redis cache", "--activate", *arguments)


def past(ome, *arguments):
    numbers = [one["revision"] for one in ome("experience", "history", "cache", *arguments)["revisions"]]
    return [ome("experience", "show", "cache", "--revision", number, *arguments)["card"]["rule"] for number in numbers]


def test_history_follows_a_moved_card_and_no_successor_inherits_it(ome, repository, monkeypatch):
    monkeypatch.chdir(repository()[0])
    learn(ome, "First.")
    ome("experience", "edit", "cache", "--rule", "Second.")
    ome("experience", "move", "cache", "--to", "project")
    assert past(ome, "--scope", "project") == ["First.", "Second.", "Second."]
    assert learn(ome, "Unrelated.")["revision"] == 3
    assert past(ome) == ["Unrelated."]
    assert ome("experience", "show", "cache", "--revision", 1)["card"]["rule"] == "First."


def test_a_moved_card_takes_over_no_number_that_was_cited_in_its_new_library(ome, repository, monkeypatch):
    monkeypatch.chdir(repository()[0])
    Path(learn(ome, "Deleted.", "--scope", "project")["path"]).unlink()
    learn(ome, "Moved.")
    ome("experience", "move", "cache", "--to", "project")
    assert past(ome, "--scope", "project") == ["Moved."] * 2
    assert ome("experience", "show", "cache", "--revision", 1, "--scope", "project")["card"]["rule"] == "Deleted."
    ome("experience", "move", "cache", "--to", "global")
    assert set(past(ome)) == {"Moved."}


@pytest.mark.parametrize("status", ["active", "draft"])
@pytest.mark.parametrize("command", ["archive", "promote", "restore", "edit --title Other", "move --to project"])
def test_a_change_is_refused_while_two_files_have_the_id(ome, library, repository, command, status):
    card = library.add("redis", "redis cache")
    copy = library.write("redis copy.md", before := card.read_bytes(), status)
    message = ome.error("experience", *command.split(), "redis", "--cwd", repository()[0])
    assert f"{card} and {copy}" in message
    assert card.read_bytes() == copy.read_bytes() == before


@pytest.mark.parametrize("command", ["show", "promote", "history"])
def test_a_card_of_the_project_is_pointed_to(ome, repository, command):
    root, shelf = repository()
    shelf.add("redis", "redis cache", status="draft")
    assert "--scope project" in ome.error("experience", command, "redis", "--cwd", root)
    assert "--scope" not in ome.error("experience", command, "other", "--cwd", root)


@pytest.mark.parametrize("command", ["show", "apply"])
def test_a_run_of_the_project_is_pointed_to(ome, repository, command):
    root, _ = repository()
    run = ome("reflect", "start", "--scope", "project", "--cwd", root)["runId"]
    assert "--scope project" in ome.error("reflect", command, run, "--cwd", root)
