"""`ome mcp` as a real process, driven by the SDK's own client."""

import json
import os
import subprocess

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.conftest import OME

pytestmark = pytest.mark.usefixtures("_lexicon")
LESSON = {
    "title": "固定 Terraform provider 的版本",
    "summary": "An unpinned provider upgraded itself and replaced the database.",
    "rule": "Give each entry of required_providers an exact version, and commit the lock file.",
    "triggers": ["terraform provider"],
}


def drive(conversation, **options):
    async def connect():
        environment = {name: os.environ[name] for name in ("HOME", "XDG_CACHE_HOME")} | {"LC_ALL": "C"}
        async with Client(StdioServerParameters(command=OME, args=["mcp"], env=environment), **options) as client:
            await conversation(client)

    anyio.run(connect)


async def answer(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    assert not result.is_error, result.content
    return json.loads(result.content[0].text)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_lesson_goes_from_submission_to_feedback(ome, mode):
    async def conversation(client):
        reading = [tool.name for tool in (await client.list_tools()).tools if tool.annotations.read_only_hint]
        assert reading == ["recall", "show", "prepare_context", "unenriched"]

        await answer(client, "submit", **LESSON)
        assert (await answer(client, "recall", task="upgrade the terraform provider"))["cards"] == []
        ome("review", "--approve-all")
        (card,) = (await answer(client, "recall", task="upgrade the terraform provider"))["cards"]
        assert card["title"] == LESSON["title"]
        assert (await answer(client, "show", id=card["id"]))["card"]["rule"] == LESSON["rule"]
        assert "lock file" in (await answer(client, "prepare_context", query="terraform provider"))["content"]
        assert (await answer(client, "enrich", cards=[{"id": card["id"], "aliases": ["tf init"]}]))["pending"]
        await answer(client, "feedback", id=card["id"], rating="helpful")

    drive(conversation, mode=mode)
    assert ome("stats")["cards"][0]["helpful"] == 1


def test_a_refusal_reaches_the_model_and_the_server_goes_on(library):
    library.add("refunds", "refund webhook")
    wrong = [
        ("recal", {}, "Did you mean recall"),
        ("recall", None, "task"),
        ("recall", {"task": "x", "module": "a\0b"}, "module"),
        ("show", {"id": "refund"}, "Did you mean refunds"),
        ("feedback", {"id": "refunds", "rating": "great"}, "not_helpful"),
        ("prepare_context", {"query": "x", "max_bytes": 1}, "max_bytes"),
        ("submit", LESSON | {"rule": "export API_KEY=f4ke9value2here"}, "rule holds what looks like a secret"),
    ]

    async def conversation(client):
        for name, arguments, cause in wrong:
            result = await client.call_tool(name, arguments)
            assert result.is_error
            assert cause in result.content[0].text
            assert "f4ke9" not in result.content[0].text

    drive(conversation)


def test_nothing_outlives_a_closed_input():
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "recall", "arguments": {"task": "hello"}}},
    ]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([OME, "mcp"], **pipes, text=True, start_new_session=True) as server:
        try:
            for message in messages:
                print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
                assert "id" not in message or "result" in json.loads(server.stdout.readline())
            assert server.communicate(timeout=30) == ("", "")
        finally:
            server.kill()
    assert server.returncode == 0
    with pytest.raises(ProcessLookupError):
        os.killpg(server.pid, 0)
