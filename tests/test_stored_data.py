"""What 0.1.0 stored opens whole in every later version, and what a later version stores is safe from this one."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from ome_hooks.usage import cooling

STORED = Path(__file__).with_name("fixtures") / "stored-v1" / "home"
RUN = "2027-01-02T16-48-08-332Z-manual"
MEMORY, TOPIC = "the-staging-database-listens-b1322923", "release-train-eb6f2e81"
VERSION_MARK = re.compile(rb'^schema: ome-card$|^version: 1$|"version": 1\b|"v":[12]\b', re.MULTILINE)
NEVER_READ_BACK = "experience-review.md"


@pytest.fixture
def stored(home, library):
    """The fixture as this test's home; returns its library."""
    for source in filter(Path.is_file, sorted(STORED.rglob("*"))):
        copy = home / source.relative_to(STORED)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(source.read_bytes().replace(b"/HOME/", f"{home}/".encode()))
    return library.root


def make_newer(path):
    """Raise a file's version, and return its new content."""
    if path.suffix == ".db":
        with closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA user_version = 2")
    else:
        raised, count = VERSION_MARK.subn(lambda mark: mark[0] + b"0", path.read_bytes())
        assert count
        path.write_bytes(raised)
    return path.read_bytes()


def test_cards_open_with_their_statuses_and_history(stored, ome):
    listing = ome("experience", "list")
    assert listing["invalidCards"] == []
    assert {card["id"]: card["status"] for card in listing["experiences"]} == {
        **dict.fromkeys(["refunds", "时区", "snapshots"], "active"),
        **dict.fromkeys(["lockfile", "canary"], "draft"),
        "jquery": "archived",
    }
    history = ome("experience", "history", "refunds")
    assert (history["current"], [kept["writtenByOme"] for kept in history["revisions"]]) == (2, [True, True])
    rules = [ome("experience", "show", "refunds", "--revision", number)["card"]["rule"] for number in (1, 2)]
    assert rules == ["Store the event id.", "Store the event id under a unique constraint."]
    assert ome("experience", "show", "jquery")["card"]["archivedReason"] == "jQuery is gone"
    assert ome.recalled("时区转换") == ["时区"]
    assert ome("doctor")["errors"] == []


def test_a_run_and_an_enrichment_can_be_finished(stored, ome):
    assert [decision["candidateId"] for decision in ome("reflect", "show", RUN)["decisions"]] == ["canary"]
    assert sorted(item["id"] for item in ome("review", "--list")["pending"]) == [
        *("canary", "flags", "lockfile", "refunds")
    ]
    ome("review", "--approve", "flags", "--approve", "refunds")
    assert (ome.recalled("feature flag"), ome.recalled("退款回调")) == (["flags"], ["refunds"])


def test_records_scopes_tokens_and_settings_open(stored, ome):
    assert ome("memory", "show", MEMORY)["record"]["text"] == "The staging database listens on port 5433."
    assert ome("topic", "show", TOPIC)["record"]["text"] == "The release train leaves on Tuesdays."
    assert ome("profile", "show")["record"]["revision"] == 2
    assert ome("profile", "show", "--revision", 1)["record"]["text"] == "Answer in English."
    assert "drained at midnight" in ome.text("context", "prepare", "when is the billing queue drained")
    assert [(token["scopes"], token["write"]) for token in ome("token", "list")["tokens"]] == [
        (["global", "team"], True)
    ]
    assert ome("config", "get", "retrieval.maxCards")["value"] == 3


@pytest.mark.parametrize("lost", [None, "rollup.db"])
def test_usage_adds_up_from_the_rollup_and_from_the_journal(stored, ome, lost):
    if lost:
        (stored / "usage" / lost).unlink()
    stats = ome("stats")
    assert (stats["prompts"], stats["shown"], stats["used"], stats["warnings"]) == (2, 2, 1, [])
    assert {card["id"]: card["helpful"] for card in stats["cards"]}["refunds"] == 1
    assert [card["id"] for card in ome("govern")["muted"]] == ["snapshots"]


def test_a_mute_holds_and_an_open_conversation_goes_on(stored, ome, hook):
    assert ome.recalled("snapshot update") == []
    answer = f"[时间一律存 UTC](<{stored}/experiences/active/时区.md>)"
    hook({"hook_event_name": "Stop", "session_id": "open", "last_assistant_message": answer}, "--provider", "codex")
    assert ome("stats")["used"] == 2
    ome("govern", "unmute", "snapshots")
    assert ome.recalled("snapshot update") == ["snapshots"]


def test_a_cooling_table_of_version_2_opens(stored):
    table = cooling.Table((STORED.parents[1] / "stored-v2" / "cooling.jsonl").read_bytes())
    assert table.muted() == ["global/snapshots"]
    assert table.of("global/refunds", 0, None)[1] == ["refund webhook"]


def test_an_old_receipt_still_undoes_the_registration(stored, home, ome):
    ome("init", "--provider", "claude", "--yes")
    assert (home / ".claude" / "settings.json").exists()
    (home / ".codex" / "ome-hooks").mkdir(parents=True)
    # Another host's receipt keeps the uninstall from deleting the cache, which the other tests share.
    shutil.copy(STORED / ".claude/ome-hooks/receipt.json", home / ".codex/ome-hooks")
    ome("uninstall", "--provider", "claude")
    assert not (home / ".claude").exists()


def test_every_file_written_today_carries_a_version(home, library, ome, hook):
    ome("init", "--provider", "claude", "--yes")
    card = [
        "--title",
        "Refunds",
        "--summary",
        "They repeat.",
        "--rule",
        "Store the id.",
        "--triggers",
        "refund webhook",
    ]
    card_id = ome("learn", *card, "--activate")["id"]
    hook.context("refund webhook")
    ome("govern", "mute", card_id)
    run = ome("reflect", "start")["runId"]
    ome("reflect", "decide", run, ome("reflect", "add", run, *card)["candidate"]["id"], "--action", "reject")
    ome("memory", "add", "The staging database listens on port 5433.")
    ome("scope", "create", "team")
    ome("token", "create", "--scope", "team")
    written = [
        path
        for path in [*library.root.rglob("*"), home / ".claude/ome-hooks/receipt.json"]
        if path.suffix in (".md", ".json", ".jsonl") and path.name != NEVER_READ_BACK
    ]
    assert {"usage", "history", "retrospectives", "tokens"} <= {part for path in written for part in path.parts}
    assert [path for path in written if not VERSION_MARK.search(path.read_bytes())] == []
    with closing(sqlite3.connect(library.root / "usage" / "rollup.db")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)


REFUSALS = [
    ("config.json", "config set retrieval.maxCards 5"),
    ("config.json", "match refund"),
    ("config.json", "init --no-hook"),
    ("scopes.json", "scope create other"),
    ("tokens/tokens.json", "token create --scope global"),
    ("experiences/active/refunds.md", "experience edit refunds --title Other"),
    ("experiences/active/refunds.md", "experience archive refunds"),
    ("experiences/active/refunds.md", "review --kind enrichment --approve refunds"),
    (f"memories/active/{MEMORY}.md", f"memory edit {MEMORY} Other"),
    (f"memories/active/{MEMORY}.md", f"memory show {MEMORY}"),
    (f"topics/active/{TOPIC}.md", f"topic archive {TOPIC}"),
    ("profiles/active/profile.md", "profile set Other"),
    ("enrichments/refunds.json", "review --approve refunds"),
    (f"retrospectives/{RUN}/candidates.json", "review --approve flags"),
    *[
        (f"retrospectives/{RUN}/{name}.json", f"reflect {command}")
        for name in ("input", "state", "candidates")
        for command in (f"decide {RUN} flags --action reject", f"apply {RUN}")
    ],
    ("usage/rollup.db", "stats"),
    ("usage/rollup.db", "feedback refunds helpful"),
    ("usage/cooling.jsonl", "govern mute refunds"),
    ("../.claude/ome-hooks/receipt.json", "init --provider claude --yes"),
    ("../.claude/ome-hooks/receipt.json", "uninstall --provider claude"),
]


@pytest.mark.parametrize(("name", "command"), REFUSALS)
def test_a_newer_file_is_refused_with_the_cause_and_left_untouched(stored, ome, name, command):
    newer = make_newer(stored / name)
    status, out, err = ome.run(*command.split())
    assert (status, (stored / name).read_bytes()) == (1, newer)
    assert re.search("Upgrade ome|newer ome", out + err)
    assert Path(name).name in out + err


def test_a_newer_enrichment_is_named_and_outlives_a_review(stored, ome):
    newer = make_newer(enrichment := stored / "enrichments/refunds.json")
    assert "refunds.json has version" in ome.text("review", "--list")
    ome.run("review", "--kind", "enrichment", "--approve-all")
    assert enrichment.read_bytes() == newer


def test_a_newer_decision_is_refused_and_left_untouched(stored, ome):
    ome("reflect", "decide", RUN, "flags", "--action", "reject")
    assert "version" not in ome("reflect", "show", RUN)["decisions"][0]
    newer = make_newer(decisions := stored / "retrospectives" / RUN / "decisions.jsonl")
    assert "decisions.jsonl has version 10" in ome.run("reflect", "apply", RUN)[2]
    assert decisions.read_bytes() == newer


def test_a_newer_cooling_table_is_reported(stored, ome):
    make_newer(stored / "usage/cooling.jsonl")
    assert "cooling.jsonl" in ome.run("doctor")[1]


@pytest.mark.parametrize("name", ["config.json", "scopes.json", "usage/rollup.db", "usage/cooling.jsonl"])
def test_the_hook_answers_and_leaves_a_newer_file_untouched(stored, hook, name):
    newer = make_newer(stored / name)
    assert ("(refunds)" in hook.context("refund webhook", "new")) == (name != "config.json")
    hook({"hook_event_name": "Stop", "session_id": "new", "last_assistant_message": "Done."}, "--provider", "codex")
    assert (stored / name).read_bytes() == newer


def test_a_newer_card_is_named_and_not_taken_for_a_legacy_one(stored, ome):
    newer = make_newer(card := stored / "experiences/active/refunds.md")
    assert ome.recalled("refund webhook") == []
    assert "newer ome" in ome("experience", "list")["invalidCards"][0]["message"]
    ome.run("experience", "migrate-legacy")
    assert card.read_bytes() == newer


def test_newer_journal_lines_are_reported_and_outlive_their_thirty_days(stored, ome):
    segment = shutil.copy(stored / "usage/journal/2027-01-02.jsonl", stored / "usage/journal/2020-01-01.jsonl")
    newer = make_newer(segment)
    stats = ome("stats")
    assert (stats["prompts"], segment.read_bytes()) == (2, newer)
    assert "newer ome" in stats["warnings"][0]


def test_newer_lines_of_a_conversation_are_kept(stored, hook):
    newer = make_newer(conversation := stored / "usage/conversations/open.jsonl")
    assert "(时区)" in hook.context("时区转换", "open")
    assert conversation.read_bytes().startswith(newer)


def test_a_newer_evaluation_report_is_refused(stored, home, ome):
    cases = [{"id": "one", "prompt": "refund webhook", "expectedCards": ["refunds"]}]
    (home / "suite.json").write_text(json.dumps({"name": "small", "cases": cases}))
    report = home / "report.json"
    report.write_text(json.dumps(ome("eval", "recall", "--suite", "suite.json", "--use-current-library")))
    make_newer(report)
    assert "Upgrade ome" in ome.error("eval", "recall", "--compare", report, report)
