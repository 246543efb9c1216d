import time

from ome_hooks.api import governing, standing
from ome_hooks.workspace import Workspace


def settled(queue):
    deadline = time.monotonic() + 60
    while (found := queue.look(Workspace()))["outdated"] and time.monotonic() < deadline:
        time.sleep(0.05)
    return found["queue"]


def test_a_large_librarys_queue_comes_later_and_follows_changes(library, ome, monkeypatch):
    monkeypatch.setattr(standing, "MOST_AT_ONCE", 0)
    library.add_examples()
    ome("feedback", "retry-with-backoff", "wrong")
    queue = standing.StandingQueue()
    assert not queue.look(Workspace())["ready"]
    (item,) = settled(queue)
    assert [item] == governing.queue(Workspace())["queue"]

    queue.apply(Workspace(), item["action"])
    assert queue.look(Workspace())["queue"] == []
    ome("feedback", "store-times-in-utc", "outdated")
    assert [item["id"] for item in settled(queue)] == ["store-times-in-utc"]
