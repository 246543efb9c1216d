"""Writers are forked from this process, so that many of them cost no start-up time."""

import itertools
import os
import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from ome_hooks import cli
from ome_hooks.index.cache import REBUILT
from ome_hooks.library.cardfile import parse_card
from ome_hooks.workspace import Workspace

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
LESSON = ["--summary", "It matters.", "--rule", "Handle it."]


def spawn(*arguments, killed_at=None):
    """Run a command in a child, which with `killed_at` dies just before its n-th change to a file's name."""
    if child := os.fork():
        return child
    steps = itertools.count()

    def counted(call):
        def step(*given, **options):
            if next(steps) == killed_at:
                os.kill(os.getpid(), signal.SIGKILL)
            return call(*given, **options)

        return step

    status = 1
    try:
        os.replace, os.rename, os.unlink = map(counted, (os.replace, os.rename, os.unlink))
        status = cli.run(list(arguments))
    finally:
        os._exit(status)


def ended(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def test_parallel_writers_lose_nothing(ome, library):
    run = ome("reflect", "start")["runId"]
    ome("reflect", "add", run, "--title", "first", *LESSON)
    children = [spawn("reflect", "add", run, "--title", f"lesson {number}", *LESSON) for number in range(32)]
    assert list(map(ended, children)) == [0] * 32
    assert len(ome("reflect", "show", run)["candidates"]) == 33

    for number in range(32):
        library.add(f"card-{number}", "blue widget", status="draft")
    children = [spawn("experience", "promote", f"card-{number}") for number in range(32)]
    assert list(map(ended, children)) == [0] * 32
    assert [card["status"] for card in ome("experience", "list")["experiences"]] == ["active"] * 32


@pytest.mark.parametrize(
    ("command", "changed"),
    [
        ("experience promote draft", {"draft": "active"}),
        ("experience archive active", {"active": "archived"}),
        ("experience restore archived", {"archived": "active"}),
        ("experience edit active --title Other", {}),
        ("experience move active --to project", {"active": None}),
        ("experience merge draft --target active", {"draft": "archived"}),
        ("learn --title new --rule Act. --activate", {"new": "active"}),
        ("reflect apply RUN", {"CANDIDATE": "draft"}),
        ("review --approve-all --kind candidate", None),
    ],
)
def test_a_killed_writer_leaves_whole_cards_and_running_it_again_finishes(
    ome, library, repository, monkeypatch, home, command, changed
):
    root, shelf = repository()
    monkeypatch.chdir(root)
    before = {status: status for status in ("draft", "active", "archived")}
    for status in before:
        library.add(status, "blue widget", status=status, rule=f"The {status} rule.")
    run = ome("reflect", "start")["runId"]
    new, merged = (ome("reflect", "add", run, "--title", title, *LESSON)["candidate"]["id"] for title in "ab")
    ome("reflect", "decide", run, new, "--action", "approve")
    ome("reflect", "decide", run, merged, "--action", "merge", "--target", "active")
    shutil.copytree(library.root, home / "start")
    arguments = command.replace("RUN", run).split()
    after = before | {name.replace("CANDIDATE", new): status for name, status in (changed or {new: "active"}).items()}
    after = before if changed == {} else after

    def statuses():
        files = list(library.root.glob("experiences/*/*.md"))
        cards = {card.id: card for card in (parse_card(file.read_text()) for file in files)}
        assert len(cards) == len(files)
        assert all(card.rule.count("Handle it.") <= 1 and card.rule.count("draft rule") <= 1 for card in cards.values())
        return {file.stem: cards[file.stem].status_in(file.parent.name) for file in files}

    for step in itertools.count():
        for folder in (library.root, shelf.root):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(home / "start", library.root)
        if ended(spawn(*arguments, killed_at=step)) == 0:
            break
        assert all(status in (before.get(name, "draft"), after[name]) for name, status in statuses().items())
        if "move" not in command or "active" in statuses():
            ome(*arguments)
        assert statuses() == {name: status for name, status in after.items() if status}, step
        assert "move" not in command or (shelf.root / "experiences/active/active.md").exists()
        assert "move" not in command or not list(library.root.glob("history/global/experiences/active/*.md"))
    assert step > 1


def test_a_card_is_written_although_the_index_of_ids_is_damaged(ome, library):
    library.add("widgets", "blue widget")
    ome("index")
    index = Workspace().cache.path_for(str(library.root / "experiences" / "active"), ".db")
    with closing(sqlite3.connect(index)) as db:
        db.execute("DROP TABLE files")
    assert ome("learn", "--title", "Gadgets", "--rule", "Paint them red.", "--triggers", "red gadget")["created"]


@pytest.mark.parametrize("command", ["doctor", "index", "eval recall --suite suite.json --use-current-library"])
@pytest.mark.parametrize("damage", ["DROP TABLE files", "UPDATE cards SET card = x'00'"])
def test_a_command_heals_an_index_whose_damage_shows_late(ome, library, home, command, damage):
    library.add("widgets", "blue widget")
    (home / "suite.json").write_text('{"cases": [{"id": "one", "prompt": "hello", "expectedCards": []}]}')
    ome("index")
    index = Workspace().cache.path_for(str(library.root / "experiences" / "active"), ".db")
    with closing(sqlite3.connect(index)) as db, db:
        db.execute(damage)
    assert ome(*command.split())["ok"]
    Path(Workspace().cache.folder, REBUILT).unlink(missing_ok=True)  # other tests' doctors share this cache
