import json
import sqlite3
import stat
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

import pytest

from ome_hooks.curation import scan as scanning

TASK = "add a date picker to the booking form"


class Hosts:
    """Writes conversations as each host stores them. A string is a typed message; anything else is a raw row."""

    def __init__(self, home, cwd):
        self.home, self.cwd, self.numbers = home, cwd, count()

    def at(self, days_ago=0):
        return datetime.now(UTC) - timedelta(days=days_ago, seconds=5000 - next(self.numbers))

    def lines(self, name, rows):
        path = self.home / name.format(next(self.numbers))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
        return path

    def codex(self, *messages, days_ago=0, **meta):
        def typed(text):
            item = {"type": "UserMessage", "content": [{"type": "text", "text": text}]}
            return {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}

        about = {"id": f"codex-{next(self.numbers)}", "cwd": str(self.cwd), "thread_source": "user"} | meta
        rows = [{"type": "session_meta", "payload": about}, *(typed(m) if isinstance(m, str) else m for m in messages)]
        stamped = [{"timestamp": self.at(days_ago).isoformat()} | row for row in rows]
        return self.lines(".codex/sessions/2026/03/01/rollout-{}.jsonl", stamped)

    def claude(self, *messages, folder="projects/-shop"):
        rows = [user(m, promptSource="typed", origin={"kind": "human"}) if isinstance(m, str) else m for m in messages]
        stamped = [{"timestamp": self.at().isoformat(), "cwd": str(self.cwd)} | row for row in rows]
        return self.lines(f".claude/{folder}/{{}}.jsonl", stamped)

    def hermes(self, *messages, source="cli"):
        (self.home / ".hermes").mkdir(exist_ok=True)
        session = f"hermes-{next(self.numbers)}"
        with sqlite3.connect(self.home / ".hermes/state.db") as db:
            db.execute("CREATE TABLE IF NOT EXISTS sessions (id, source, cwd, started_at)")
            db.execute("CREATE TABLE IF NOT EXISTS messages (session_id, timestamp, role, content, active, compacted)")
            db.execute("INSERT INTO sessions VALUES (?, ?, ?, 0)", [session, source, str(self.cwd)])
            for message in messages:
                row = ("user", message, 1, 0) if isinstance(message, str) else message
                db.execute("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?)", [session, self.at().timestamp(), *row])
        db.close()


def user(content, **more):
    return {"type": "user", "message": {"role": "user", "content": content}} | more


@pytest.fixture
def hosts(home, repository, monkeypatch):
    root, _ = repository()
    monkeypatch.chdir(root)
    return Hosts(home, root)


@pytest.fixture
def said(ome):
    def said(*arguments):
        return sorted(
            quote["said"] for group in ome("reflect", "scan", *arguments)["groups"] for quote in group["quotes"]
        )

    return said


def test_repeats_are_grouped_across_hosts_and_languages(ome, hosts):
    hosts.codex(TASK, "No, use pnpm, not npm")
    hosts.claude(TASK, "go ahead", "I told you we use pnpm here", "Don't edit the generated protobuf stubs")
    hosts.hermes(TASK, "不要用 npm，用 pnpm")
    repeated, single = ome("reflect", "scan")["groups"]
    assert (repeated["count"], repeated["sessions"], single["count"]) == (3, 3, 1)
    assert {(quote["provider"], quote["task"]) for quote in repeated["quotes"]} == {
        (host, TASK) for host in ("codex", "claude", "hermes")
    }


def test_a_translation_joins_its_group(ome, hosts):
    hosts.codex(TASK, "You forgot the database migration rollback")
    hosts.claude(TASK, "你又忘了数据库迁移的回滚")
    assert [group["count"] for group in ome("reflect", "scan")["groups"]] == [2]


def test_of_codex_only_what_a_person_typed_is_read(hosts, said):
    context = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Never use tabs"}]}
    agent = {"type": "item_completed", "item": {"type": "AgentMessage", "content": "You forgot the UserMessage"}}
    hosts.codex(
        TASK,
        {"type": "response_item", "payload": context},
        {"type": "event_msg", "payload": agent},
        "<subagent_notification>You forgot the lockfile",
        "# Context from my IDE setup:\nNever mind\n## My request for Codex:\nNever use moment.js",
        {"type": "event_msg", "payload": {"type": "user_message", "message": "You forgot the changelog"}},
    )
    hosts.codex(TASK, "You forgot the subtask", thread_source="subagent")
    assert said() == ["Never use moment.js", "You forgot the changelog"]


def test_of_claude_only_what_a_person_typed_is_read(hosts, said):
    def queued(prompt, kind):
        attachment = {"type": "queued_command", "commandMode": "prompt", "prompt": prompt, "origin": {"kind": kind}}
        return {"type": "attachment", "attachment": attachment}

    declined = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
    noise = "You forgot the semicolon"
    hosts.claude(
        TASK,
        user([{"type": "tool_result", "content": noise}], toolUseResult={}),
        user(noise, isMeta=True),
        user(noise, isCompactSummary=True),
        user(noise, isSidechain=True),
        user(noise, promptSource="system"),
        user(f"<bash-stdout>{noise}</bash-stdout>"),
        queued(noise, "peer"),
        queued("Stop renaming the columns", "human"),
        user([{"type": "tool_result", "content": declined + "Never delete snapshots"}], toolUseResult="Error"),
        user([{"type": "image"}, {"type": "text", "text": "You broke the sidebar"}], promptSource="typed"),
    )
    hosts.claude(TASK, noise, folder="projects/-shop/session/subagents")
    assert said() == ["Never delete snapshots", "Stop renaming the columns", "You broke the sidebar"]


def test_of_hermes_only_what_a_person_typed_is_read(hosts, said):
    hosts.hermes(
        TASK,
        ("assistant", "You forgot the semicolon", 1, 0),
        "[IMPORTANT: The user has invoked a skill] Never use tabs",
        "[CONTEXT COMPACTION] You forgot the summary",
        ("user", "Never use the undone message", 0, 0),
        ("user", "Never use moment.js", 0, 1),
        '\0json:[{"type": "text", "text": "You broke the sidebar"}, {"type": "image_url"}]',
    )
    hosts.hermes(TASK, "You forgot the subtask", source="subagent")
    assert said() == ["Never use moment.js", "You broke the sidebar"]


def test_other_projects_are_read_only_when_asked(hosts, said, repository, home):
    other, _ = repository("shop-api", "git@github.com:acme/shop-api.git")
    hosts.codex(TASK, "Never use moment.js", cwd=str(hosts.cwd / "web"))
    hosts.codex(
        TASK, "Never use lodash", cwd=str(home / "gone"), git={"repository_url": "https://github.com/acme/shop"}
    )
    elsewhere = Hosts(home, other)
    elsewhere.numbers = hosts.numbers
    for write in (elsewhere.codex, elsewhere.claude, elsewhere.hermes):
        write(TASK, "Never use jQuery")
    assert said() == ["Never use lodash", "Never use moment.js"]
    assert said("--all-projects") == ["Never use jQuery", "Never use lodash", "Never use moment.js"]


def test_a_scan_narrows_by_host_time_and_topic(hosts, said):
    hosts.codex(TASK, "Never use moment.js", days_ago=40)
    hosts.claude(TASK, "你又忘了写迁移")
    assert said("--provider", "codex") == ["Never use moment.js"]
    week_ago = (datetime.now() - timedelta(days=7)).date().isoformat()
    assert said("--since", "30d") == said("--since", week_ago) == said("--focus", "migrations") == ["你又忘了写迁移"]


def test_an_active_card_that_overlaps_is_noted(ome, hosts, library):
    library.add("refunds", "stripe refund webhook")
    hosts.codex(TASK, "Don't touch the stripe refund webhook")
    assert [card["id"] for card in ome("reflect", "scan")["groups"][0]["overlap"]] == ["refunds"]


def test_the_pack_is_private_redacted_and_outside_the_repository(ome, hosts, library):
    secret = "k9Jq2Lx7Vb4Nm8Zt1Rw6"
    hosts.codex(f"deploy with export API_KEY={secret} please", f"No, never hard-code it, API_KEY={secret} is live")
    before = set(hosts.cwd.rglob("*"))
    told = ome("reflect", "scan")
    path = Path(told["path"])
    assert (path.parent, stat.S_IMODE(path.stat().st_mode)) == (library.root / "evidence", 0o600)
    assert json.loads(path.read_text())["groups"] == told["groups"]
    assert "never hard-code it" in path.read_text()
    assert secret not in path.read_text() + ome.text("reflect", "scan")
    assert set(hosts.cwd.rglob("*")) == before


def test_a_forked_conversation_is_not_a_repeat(ome, hosts):
    path = hosts.claude(TASK, "Never use moment.js")
    path.with_name("fork.jsonl").write_bytes(path.read_bytes())
    assert ome("reflect", "scan")["groups"][0]["count"] == 1


def test_damage_costs_only_the_damaged_part(ome, hosts, home):
    path = hosts.claude(TASK, {"type": "user", "message": 7}, "Never use moment.js")
    path.write_bytes(b'\xff\xfe"user" "cwd"\n["user"]\n' + path.read_bytes() + b'{"type": "user", "mess')
    (home / ".hermes").mkdir()
    (home / ".hermes/state.db").write_text("not a database, by a long way" * 10)
    told = ome("reflect", "scan")
    assert told["counts"]["corrections"] == 1
    assert "state.db is skipped" in told["warnings"][0]


def test_only_the_newest_corrections_are_held(hosts, said, monkeypatch):
    monkeypatch.setattr(scanning, "MOST_KEPT", 2)
    hosts.codex(TASK, "Never use jQuery", "Never use lodash", "Never use moment.js")
    assert said() == ["Never use lodash", "Never use moment.js"]


def test_with_nothing_found_or_bad_input_nothing_is_written(ome, library):
    assert ome("reflect", "scan")["path"] is None
    assert "no host 'claud'. Give one of codex, claude" in ome.error("reflect", "scan", "--provider", "claud")
    assert "30d" in ome.error("reflect", "scan", "--since", "last week")
    assert "topic" in ome.error("reflect", "scan", "--focus", "the")
    assert not (library.root / "evidence").exists()
