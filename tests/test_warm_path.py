"""Imports are most of the hook's time, so each event's are listed here. One more module costs about 0.15 ms."""

import json
import subprocess
import sys

import pytest

# Whatever these import in turn is theirs to choose, and differs between Python versions.
ALLOWED = "__future__ _thread functools gc itertools json marshal math operator os re _sqlite3 stat time zlib Stemmer"
ANY_EVENT = "__main__ hook hosts errors files locations adapters adapters.codex adapters.hook_json events workspace"
ANY_EVENT += " scoping project text index index.cache index.lexicon index.reader library library.folders recall"
ANY_EVENT += " recall.candidate recall.language usage usage.conversation"
RECALL = "injection pipeline context context.frame library.applicability usage.journal recall.evidence recall.reading"
RECALL += " recall.scoring recall.selection recall.signals recall.subjects recall.wording"
SHELL = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "make"}}
EVENTS = {
    "prompt": ({"hook_event_name": "UserPromptSubmit", "prompt": "fix the stripe refund webhook"}, RECALL),
    "stop": (
        {"hook_event_name": "Stop", "last_assistant_message": "Done."},
        "usage.journal usage.folding usage.rollup usage.tally usage.cooling",
    ),
    "quiet command": (SHELL | {"tool_response": "ok"}, "symptoms"),
    "edit": (
        {"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": {"file_path": "billing/api.py"}},
        f"{RECALL} after_tools globs recall.governance",
    ),
}
LISTING = f"""
import {", ".join(ALLOWED.split())}, sys
before, leave = set(sys.modules), os._exit
def report(status):
    os.write(2, " ".join(set(sys.modules) - before).encode())
    leave(status)
os._exit = report
from ome_hooks.__main__ import main
main()
"""


@pytest.mark.parametrize("event", EVENTS)
def test_a_warm_hook_imports_only_these_modules(hook, library, event):
    library.add("refunds", "stripe refund webhook", recall={"paths": ["billing/**"]})
    payload, own = EVENTS[event]
    for session in ("cold", "warm"):
        done = subprocess.run(
            [sys.executable, "-c", LISTING, "hook", "run", "--provider", "codex"],
            input=json.dumps(payload | {"session_id": session}),
            capture_output=True,
            text=True,
        )
    assert ("(refunds)" in done.stdout) == (event in ("prompt", "edit"))
    extra = {"sqlite3", "sqlite3.dbapi2", "datetime", "_datetime", "collections.abc"} if event == "stop" else set()
    loaded = set(done.stderr.split()) - extra
    assert loaded == {
        "ome_hooks",
        *(f"ome_hooks.{name}" for name in f"{ANY_EVENT} {own}".split()),
    }


def heavy_imports(*arguments, stdin=""):
    command = [sys.executable, "-X", "importtime", "-m", "ome_hooks", *arguments]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    return loaded & {"pydantic", "filelock", "rich", "requests"}


def test_the_first_prompt_after_init_is_warm(ome):
    ome("init", "--provider", "claude", "--examples")
    assert heavy_imports("hook", "run", stdin=json.dumps(EVENTS["prompt"][0])) == set()


@pytest.mark.parametrize(
    "command",
    ["config get", "experience list", "hook status", "project status", "reflect list", "stats", "uninstall --dry-run"],
)
def test_a_reading_command_imports_nothing_heavy(ome, command):
    ome("init", "--no-hook", "--examples")
    ome(*command.split())
    assert heavy_imports(*command.split()) == set()


def test_a_run_is_started_and_decided_on_without_the_model_of_a_card(ome):
    run = ome("reflect", "start")["runId"]
    card = ("--title", "Keep refund webhooks idempotent", "--summary", "They repeat.", "--rule", "Store the id.")
    assert heavy_imports("reflect", "add", run, *card) == {"pydantic", "filelock"}
    (candidate,) = ome("reflect", "show", run)["candidates"]
    assert heavy_imports("reflect", "decide", run, candidate["id"], "--action", "approve") == {"filelock"}
    assert heavy_imports("reflect", "start", "--focus", "refunds") == {"filelock"}
