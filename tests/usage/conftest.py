import json
import os
import time
import uuid

import pytest

from ome_hooks import events, hosts
from ome_hooks.usage import DAY, journal
from ome_hooks.workspace import Workspace


class Talk:
    """One conversation, through the hook's own code but in this process, for tests that need many."""

    def __init__(self, cwd=None, host="codex", model="careful-model"):
        self.host = hosts.adapter(host)
        self.payload = {"session_id": uuid.uuid4().hex, "cwd": str(cwd or os.getcwd()), "model": model}

    def send(self, name, **fields):
        event = self.host.read(self.payload | {"hook_event_name": name} | fields)
        workspace, record = Workspace(None, event.cwd), {"host": self.host.NAME, "ms": 10}
        reply = events.handle(workspace, self.host, event, record)
        if "kind" in record:
            journal.append(workspace.data_dir, record)
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def ask(self, prompt):
        return self.send("UserPromptSubmit", prompt=prompt)

    def answer(self, text="Done."):
        return self.send("Stop", last_assistant_message=text)


@pytest.fixture
def talk():
    return Talk


@pytest.fixture
def write_journal(library):
    """Appends entries to the segment of some days ago, and returns its path."""

    def write(*entries, days_ago=0):
        at = time.time() - days_ago * DAY
        path = library.root / "usage" / "journal" / journal.segment_name(at)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            for entry in entries:
                file.write("\n" + json.dumps({"v": 1, "at": at, "host": "codex", "kind": "prompt"} | entry))
        return path

    return write


@pytest.fixture
def counts(ome):
    """A card's row of `ome stats`."""
    return lambda card_id, *arguments: next(row for row in ome("stats", *arguments)["cards"] if row["id"] == card_id)
