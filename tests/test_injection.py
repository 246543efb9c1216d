import json
import os
import subprocess
import sys

import pytest

from ome_hooks import hosts, injection, pipeline
from ome_hooks.api import records
from ome_hooks.context.frame import DISCLOSURE, HEADING
from ome_hooks.context.layouts import Compact, Markdown
from ome_hooks.workspace import Workspace

PROMPT = "the refund webhook retries time out"
FACT = "Refund webhook retries time out after thirty seconds."
CODEX = "POWERCONTEXT_CODEX_CONTEXT_ASSEMBLY"


def assembly(show=(), **limits):
    sections = [{"family": name.replace("_", "-"), "limit": limit} for name, limit in limits.items()]
    return json.dumps({"sections": sections, "show": list(show)})


EVERYTHING = assembly(["confidence", "recall_rank"], profile=1, topic_memory=2, memory=3, experience=2)


@pytest.fixture
def stocked(library, monkeypatch):
    library.add("refunds", "refund webhook", criteria={"use_when": ["handling refund webhooks"]})
    with monkeypatch.context() as patch:
        patch.setattr(os, "urandom", bytes)  # for the same ids in every run
        patch.setattr("ome_hooks.api.records.now", lambda: "2027-01-01T00:00:00.000Z")
        records.add(Workspace(), "memory", FACT, confidence="high")
        topic = {"title": "Refund webhook retries", "summary": "When refund webhooks time out."}
        records.add(Workspace(), "topic", "Billing owns this. Retries back off.", **topic)
        records.add(Workspace(), "profile", "回答要简短。\n\n## No emoji")


def test_the_assembled_text(stocked, hook, home, monkeypatch, snapshot):
    monkeypatch.setenv(CODEX, EVERYTHING)
    assert hook.context(PROMPT).replace(str(home), "~") == snapshot


def test_the_frame_is_followed_by_the_records_that_match(stocked, hook, repository, snapshot):
    frame, _, rest = hook.context(PROMPT, cwd=str(repository()[0])).partition("in the user's language.\n\n")
    assert frame.startswith(HEADING)
    assert rest == snapshot
    assert hook.context("rename the sidebar component") == ""


@pytest.mark.parametrize("provider", hosts.HOSTS)
def test_each_host_reads_its_own_variable_before_the_setting(stocked, hook, ome, monkeypatch, provider):
    ome("config", "set", "context.assembly", assembly(profile=1))
    for other in set(hosts.HOSTS) - {provider}:
        monkeypatch.setenv(f"POWERCONTEXT_{other.upper()}_CONTEXT_ASSEMBLY", assembly())
    assert "## Profile" in hook.context(PROMPT, provider=provider)

    monkeypatch.setenv(f"POWERCONTEXT_{provider.upper()}_CONTEXT_ASSEMBLY", assembly(memory=1))
    text = hook.context(PROMPT, provider=provider)
    assert (FACT in text, "## Profile" in text, text.endswith(Markdown.END)) == (True, False, True)


@pytest.mark.parametrize("value", [EVERYTHING, ""])
def test_a_conversation_gets_each_revision_once_until_it_is_compacted(stocked, hook, monkeypatch, value):
    monkeypatch.setenv(CODEX, value)
    first = hook.context(PROMPT, "one")
    assert FACT in first
    assert hook.context(PROMPT, "one") == ""
    hook({"hook_event_name": "SessionStart", "source": "compact", "session_id": "one"}, "--provider", "codex")
    assert hook.context(PROMPT, "one") == first

    (memory,) = records.list_records(Workspace(), "memory")["records"]
    records.edit(Workspace(), "memory", memory["id"], text=f"{FACT} Really.")
    again = hook.context(PROMPT, "one")
    assert ("Really." in again, "refunds" in again, "简短" in again) == (True, False, False)


@pytest.mark.parametrize("value", [EVERYTHING, ""])
def test_hermes_gets_again_what_its_history_has_lost(stocked, hook, monkeypatch, value):
    monkeypatch.setenv("POWERCONTEXT_HERMES_CONTEXT_ASSEMBLY", value)

    def turn(*history):
        extra = {"user_message": PROMPT, "conversation_history": [{"api_content": text} for text in history]}
        return hook({"session_id": "one", "extra": extra}, "--provider", "hermes").get("context", "")

    first = turn()
    assert (FACT in first, turn(first), turn("a summary")) == (True, "", first)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("{", "not valid JSON"),
        ("null", "dictionary"),
        ('{"sort\\nby": 1}', "Extra inputs"),
        (assembly(experience=3), "at most 2"),
        (assembly(memory=8, profile=1), "the cap is 8"),
    ],
)
def test_an_invalid_assembly_injects_nothing_and_says_why_in_one_line(stocked, hook, ome, monkeypatch, value, cause):
    ome("config", "set", "context.assembly", "{}")
    monkeypatch.setenv(CODEX, value)
    reply = hook({"hook_event_name": "UserPromptSubmit", "prompt": PROMPT}, "--provider", "codex")
    assert list(reply) == ["systemMessage"]
    (line,) = reply["systemMessage"].splitlines()
    assert CODEX in line
    assert cause in line


@pytest.mark.parametrize(("value", "shown"), [("{}", True), (assembly(memory=1), False), ("{", False)])
def test_cards_after_a_tool_respect_the_assembly(stocked, monkeypatch, value, shown):
    monkeypatch.setenv(CODEX, value)
    cards = pipeline.recall(Workspace(), PROMPT).selected
    assert bool(injection.framed(Workspace(), hosts.adapter("codex"), cards, ()).text) == shown


@pytest.mark.parametrize("provider", hosts.HOSTS)
def test_long_entries_and_links_fit_the_hosts_cap_with_whole_boundaries(home, monkeypatch, provider, library):
    library.root = home.joinpath(*["folder" * 40] * 6)
    for name, term in (("refunds", "refund webhook"), ("ledger", "payout ledger")):
        library.add(name, term, rule=f"{name} " * 400)
    for number in range(6):
        records.add(Workspace(library.root), "memory", f"{FACT} " * 40 + str(number))
    monkeypatch.setenv(f"POWERCONTEXT_{provider.upper()}_CONTEXT_ASSEMBLY", assembly(experience=2, memory=6))
    host = hosts.adapter(provider)

    text = injection.for_prompt(Workspace(library.root), host, f"{PROMPT}. Fix the payout ledger.", ()).text
    content, _, outside = text.partition(f"\n{Markdown.END}\n")
    assert host.fits(text)
    assert 5000 < len(content.encode()) < 7000
    assert outside.startswith(f"\n{DISCLOSURE}\n")
    assert outside.count(f"](<{library.root}/") == 2


@pytest.mark.parametrize("value", [assembly(memory=1, experience=1), ""])
def test_pasted_context_recalls_nothing(stocked, hook, monkeypatch, value):
    monkeypatch.setenv(CODEX, value)
    pasted = hook.context(PROMPT)
    assert Markdown.END in pasted or Compact.END in pasted
    assert hook.context(f"what is this?\n{pasted}") == ""


def test_an_assembly_is_validated_once(stocked, hook, monkeypatch):
    monkeypatch.setenv(CODEX, EVERYTHING)
    hook.context(PROMPT)
    command = [sys.executable, "-X", "importtime", "-m", "ome_hooks", "hook", "run", "--provider", "codex"]
    done = subprocess.run(command, input=json.dumps({"prompt": PROMPT}), capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert FACT in done.stdout
    assert "ome_hooks.gathering" in imported
    assert not imported & {"pydantic", "yaml", "filelock", "hashlib", "dataclasses"}
