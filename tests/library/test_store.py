import errno
import os
import shutil
from pathlib import Path

import pytest

from ome_hooks.errors import OmeError
from ome_hooks.library import store as store_module
from ome_hooks.library.editing import compose
from ome_hooks.library.folders import Library
from ome_hooks.library.history import FIRST_DERIVED, Version
from ome_hooks.library.store import Store


@pytest.fixture
def store(home):
    with Store(str(home / "data"), Library(str(home / "data"), "global")) as entered:
        yield entered


@pytest.fixture
def path(store):
    return store.library.path("memories", "active", "note.md")


def save(store, path, body):
    return store.write(path, compose({"id": "note"}, body), path if os.path.exists(path) else None)


def test_each_write_is_the_next_revision_and_the_earlier_ones_stay_readable(store, path):
    texts = [save(store, path, body) for body in ("one", "two", "three")]
    history = store.history(path, "note")
    assert [history.cite(text) for text in texts] == [1, 2, 3]
    assert [history.find(number, texts[-1]) for number in (1, 2, 3, 4)] == [*texts, None]


def test_a_hand_edit_is_cited_under_a_number_of_its_own(store, path):
    written, history = save(store, path, "one"), store.history(path, "note")
    edited = written.replace("one", "edited")
    Path(path).write_text(edited)
    number = history.cite(edited)
    assert FIRST_DERIVED <= number < 2**53
    assert (history.find(1, edited), history.find(number, edited)) == (written, edited)
    assert history.find(number, written.replace("one", "edited again")) is None
    assert history.find(number, save(store, path, "two")) == edited


def test_a_comment_changes_no_citation(store, path):
    assert store.history(path, "note").cite(save(store, path, "one").replace("id:", "# mine\nid:")) == 1


def test_a_number_is_not_used_again_after_a_revert_or_a_deletion(store, path):
    first, _ = save(store, path, "one"), save(store, path, "two")
    Path(path).write_text(first)
    assert Version(save(store, path, "other")).revision == 3
    os.unlink(path)
    assert Version(save(store, path, "anew")).revision == 4


def test_another_branchs_revision_of_the_same_number_is_never_served_for_ours(store, path):
    theirs = save(store, path, "theirs")
    shutil.rmtree(store.history(path, "note").folder)
    os.unlink(path)
    save(store, path, "ours")
    history = store.history(path, "note")
    assert history.find(1, theirs) is None
    assert history.find(history.cite(theirs), theirs) == theirs


def test_a_new_item_never_overwrites_a_file(store, path):
    written = save(store, path, "one")
    with pytest.raises(OmeError, match="already exists"):
        store.write(path, compose({"id": "note"}, "two"))
    assert Path(path).read_text() == written


@pytest.mark.parametrize(
    ("number", "message"), [(errno.EROFS, "MCP"), (errno.EACCES, "MCP"), (errno.ENOSPC, "No space left")]
)
def test_a_refused_write_names_its_cause_and_leaves_the_card(ome, library, monkeypatch, number, message):
    card = library.add("keep-me", "blue widget", status="draft")
    before = card.read_bytes()

    def refuse(path, *arguments):
        raise OSError(number, os.strerror(number), path)

    monkeypatch.setattr(store_module, "write_atomic", refuse)
    assert message in ome.error("experience", "promote", "keep-me")
    assert card.read_bytes() == before


@pytest.mark.parametrize("link", [".", "experiences", "experiences/draft", "retrospectives"])
def test_no_write_follows_a_link_out_of_a_cloned_library(ome, repository, home, link):
    root, shelf = repository()
    (outside := home / "outside").mkdir()
    (shelf.root / link).parent.mkdir(parents=True, exist_ok=True)
    (shelf.root / link).symlink_to(outside)
    command = ["reflect", "start"] if link == "retrospectives" else ["learn", "--title", "A lesson", "--rule", "Do it."]
    assert "symbolic link" in ome.error(*command, "--scope", "project", "--cwd", root)
    assert list(outside.iterdir()) == []


def test_a_linked_run_file_in_a_clone_is_not_written_through(ome, repository, home):
    root, _ = repository()
    here = ["--scope", "project", "--cwd", root]
    run = ome("reflect", "start", *here)
    (mine := home / "notes.md").write_text("mine")
    os.unlink(run["reviewFile"])
    os.symlink(mine, run["reviewFile"])
    assert "link" in ome.error("reflect", "add", run["runId"], "--title", "T", "--summary", "S", "--rule", "R", *here)
    assert mine.read_text() == "mine"
