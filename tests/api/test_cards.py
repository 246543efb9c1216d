import json
import os
import subprocess
import sys
from pathlib import Path

from ome_hooks.workspace import Workspace


def shown(card_id):
    """The reply of a real process, and whether it imported pydantic."""
    command = [sys.executable, "-X", "importtime", "-m", "ome_hooks", "experience", "show", card_id, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return done.stdout, "pydantic" in done.stderr


def index_of(library):
    return Path(Workspace().cache.path_for(str(library.root / "experiences" / "active"), ".db"))


def test_a_current_index_gives_the_same_card_without_pydantic(ome, library):
    library.add_examples()
    library.write("stray.md", library.add("stray", "red gadget", status="draft").read_bytes())
    files = set(library.root.rglob("*"))
    slow = {name: shown(name)[0] for name in ("store-times-in-utc", "stray")}
    assert set(library.root.rglob("*")) == files
    assert not index_of(library).exists()
    ome("index")
    assert {name: shown(name) for name in slow} == {name: (reply, False) for name, reply in slow.items()}


def test_an_outdated_or_damaged_index_is_neither_believed_nor_rebuilt(ome, library):
    library.add("widgets", "blue widget")
    ome("index")
    library.add("widgets", "blue widget", rule="Changed.")
    for content in (index_of(library).read_bytes(), b"damaged" * 1000):
        index_of(library).write_bytes(content)
        assert json.loads(shown("widgets")[0])["card"]["rule"] == "Changed."
        assert index_of(library).read_bytes() == content


def test_a_card_has_the_times_that_oh_my_experience_gives(ome, library):
    os.utime(library.add("widgets", "blue widget"), (0, 86_400))
    for card in (ome("experience", "list")["experiences"][0], ome("experience", "show", "widgets")["card"]):
        assert (card["createdAt"], card["updatedAt"], card["staleAfter"]) == (*["1970-01-02T00:00:00.000Z"] * 2, None)
