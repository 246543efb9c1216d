"""The real hosts reach the agent tools: Codex and Claude Code over MCP, Hermes through its plugin."""

import json
from pathlib import Path

import pytest

LESSON = {
    "title": "Pin the Terraform provider",
    "summary": "An unpinned provider upgraded itself and replaced the database.",
    "rule": "Give each entry of required_providers an exact version, and commit the lock file.",
    "triggers": ["terraform provider"],
    "scope": "project",
}
ASSEMBLY = {"sections": [{"family": "memory", "limit": 2}]}
# The mock answers at once, and Codex waits for a server to start only if it is required.
SANDBOXED = ["--sandbox", "read-only", "-c", "mcp_servers.ome.required=true"]


def calling(host, tool, **arguments):
    names = {
        "codex": {"tool": tool, "namespace": "mcp__ome"},
        "claude": {"tool": f"mcp__ome__{tool}"},
        "hermes": {"tool": "powercontext_prepare_context" if tool == "prepare_context" else f"ome_{tool}"},
    }
    return names[host.name] | {"args": arguments}


def approving(host, tool):
    """The approval that a user gives when the host asks."""
    return {
        "codex": [*SANDBOXED, "-c", 'mcp_servers.ome.default_tools_approval_mode="approve"'],
        "claude": ["--allowedTools", f"mcp__ome__{tool}"],
        "hermes": [],
    }[host.name]


def test_the_agent_submits_a_candidate_that_waits_for_review(host, repository, ome):
    root, _ = repository()
    host.install()
    turn = host.turn("remember that", calling(host, "submit", **LESSON), arguments=approving(host, "submit"), cwd=root)

    assert "waits for review" in turn.sent()
    (waiting,) = ome("review", "--list", "--cwd", root)["pending"]
    assert (waiting["kind"], waiting["scope"], waiting["title"]) == ("candidate", "project", LESSON["title"])
    assert f"agent:{host.name}" in waiting["content"]["sources"]
    assert ome.recalled("upgrade the terraform provider", "--cwd", root) == []


def test_the_codex_sandbox_stops_the_command_but_not_the_tool(codex, ome):
    codex.install()
    learn = {"shell": "ome learn --title 'From the shell' --summary Why --rule How"}
    submit = calling(codex, "submit", **LESSON | {"scope": "global"})
    turn = codex.turn("remember that", learn, submit, arguments=approving(codex, "submit"))

    assert "Read-only file system" in turn.sent(1)
    assert [item["title"] for item in ome("review", "--list")["pending"]] == [LESSON["title"]]


def test_codex_reads_without_asking(codex, library):
    library.add("refunds", "refund webhook", rule="Key each refund on event.id.")
    codex.install()
    turn = codex.turn("hello", calling(codex, "show", id="refunds"), arguments=SANDBOXED)
    assert "Key each refund on event.id." in turn.sent()


def test_a_rating_joins_the_conversation_that_saw_the_card(host, library):
    library.add("refunds", "refund webhook")
    host.install()
    rate = calling(host, "feedback", id="refunds", rating="wrong")
    host.turn("fix the refund webhook", rate, arguments=approving(host, "feedback"))

    lines = [line for path in library.root.rglob("usage/**/*.jsonl") for line in path.read_text().splitlines()]
    assert [json.loads(line)["host"] for line in lines if '"kind":"feedback"' in line] == [host.name]


@pytest.fixture
def remembering(hermes, ome):
    ome("memory", "add", "The refund webhook is keyed on event.id.")
    hermes.install()
    hermes.environment["POWERCONTEXT_HERMES_CONTEXT_ASSEMBLY"] = json.dumps(ASSEMBLY)
    return hermes


def test_the_hermes_tool_prepares_context_with_the_configured_assembly(remembering):
    turn = remembering.turn("hello", calling(remembering, "prepare_context", query="refund webhook"))
    prepared = json.loads(turn.requests[-1]["messages"][-1]["content"])
    assert "## Memory" in prepared["content"]
    assert "keyed on event.id" in prepared["content"]


def test_the_hermes_command_prepares_context(remembering):
    typed = '/pc call prepare_context {"query": "refund webhook"}'
    script = f"import cli; cli.HermesCLI().process_command({typed!r})"
    shown = remembering.run(Path(remembering.binary).with_name("python"), "-c", script).stdout
    assert "keyed on event.id" in shown
    assert "## Memory" in shown
