"""`ome serve` as a real process on loopback, and the same API in this process."""

import re
import subprocess

import pytest
from fastapi.testclient import TestClient

from ome_hooks.server.app import create_app
from tests.conftest import OME, interrupt


@pytest.fixture
def serve(_lexicon):
    """Starts a server and returns its URL. Each must end cleanly on Ctrl+C, having logged no fault."""
    started = []

    def start(*arguments, default_port=False):
        command = [OME, "serve", *arguments, *([] if default_port else ["--port", "0"])]
        started.append(server := subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        if announced := re.match(r"Listening on (http://127\.0\.0\.1:\d+)", server.stdout.readline()):
            return announced[1]
        complaint = started.pop().communicate()[1]
        assert default_port, complaint
        assert "Port 8000 on 127.0.0.1 is already in use" in complaint
        return start(*arguments)

    yield start
    for server in started:
        status, logged = interrupt(server)
        assert (status, [line for line in logged.splitlines() if not line.startswith("WARNING")]) == (0, [])


@pytest.fixture
def client(library):
    return TestClient(create_app(str(library.root)), base_url="http://127.0.0.1:8000")


@pytest.fixture
def demo(ome, library):
    """The scope `project:demo`, which references `global`. Returns the reference of its topic."""
    ome("scope", "create", "project:demo")
    ome("scope", "link", "project:demo", "global")
    ome("memory", "add", "修改 OpenAPI 后要重新生成客户端，否则客户端契约不一致。", "--scope-id", "project:demo")
    topic = ome("topic", "add", "Ledger", "--summary", "The ledger only grows.", "--scope-id", "project:demo")["record"]
    library.add("refunds", "refund webhook")
    return {"family": "topic-memory", "artifact_id": topic["id"], "revision": topic["revision"]}
