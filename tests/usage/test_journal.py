import json
import os
import signal
import sqlite3
import stat
import subprocess
import sys
import time

import pytest

from ome_hooks.usage import DAY, folding, journal

PROMPT = "fix the stripe refund webhook"
SHOWN = {"chars": 900, "cards": [{"key": "global/refunds", "digest": 1}]}
FOREIGN = [
    b'{"v":1,"at":17',
    b"\xff\xfe junk",
    b"[1, 2]",
    b'{"kind":"hook","schemaVersion":2}',
    b'{"v":1,"at":"today","kind":"prompt","host":"codex"}',
    b'{"v":1,"at":1e300,"kind":"prompt","host":"codex"}',
    b'{"v":1,"at":1800000000,"kind":"prompt","host":"codex","cards":[7]}',
    b'{"v":1,"at":1800000000,"kind":"prompt","host":"\\ud800"}',
    b'{"v":1,"at":1800000000,"kind":"feedback","host":"codex","rating":"superb"}',
    b"[" * 5000,
]


def test_an_entry_is_small_private_and_ignored_by_git(hook, library, repository):
    library.add("make-refund-webhooks-idempotent-8651640e", "stripe refund webhook")
    root, _ = repository()
    hook.context(PROMPT, "01a2d6dd-7a94-7583-9983-d97b61c62867", cwd=str(root))
    (segment,) = library.root.glob("usage/journal/*.jsonl")
    assert b"8651640e" in segment.read_bytes()
    assert segment.stat().st_size < 600
    assert stat.S_IMODE(segment.stat().st_mode) == 0o600
    assert (segment.parent / ".gitignore").read_text() == "*\n"
    assert [path.name for path in root.iterdir()] == [".git"]


@pytest.mark.parametrize("fold", [lambda root: None, lambda root: folding.fold_a_little(root, urgent=True)])
def test_torn_and_foreign_lines_are_skipped(ome, library, write_journal, fold):
    segment = write_journal(SHOWN)
    segment.write_bytes(b"\n".join([segment.read_bytes(), *FOREIGN]))
    write_journal(SHOWN)
    fold(str(library.root))
    assert ome("stats")["prompts"] == 2
    assert next(journal.newest_first(str(library.root)))["chars"] == 900


def test_a_line_that_is_still_being_written_is_counted_when_it_is_whole(ome, write_journal):
    segment = write_journal(SHOWN, SHOWN)
    whole = segment.read_bytes()
    segment.write_bytes(whole[:-20])
    assert ome("stats")["prompts"] == 1
    segment.write_bytes(whole)
    assert ome("stats")["prompts"] == 2


def test_a_segment_cut_after_folding_loses_and_doubles_nothing(ome, write_journal):
    segment = write_journal(SHOWN, SHOWN, SHOWN)
    assert ome("stats")["prompts"] == 3
    segment.write_bytes(segment.read_bytes()[:200])
    write_journal(*[SHOWN] * 5)
    assert ome("stats")["prompts"] == 8


def test_newest_first_reads_across_blocks_and_days(library, write_journal):
    write_journal(*({"chars": number} for number in range(2000)), days_ago=1)
    write_journal({"chars": 2000})
    assert [entry["chars"] for entry in journal.newest_first(str(library.root))] == list(range(2000, -1, -1))


def test_old_segments_and_conversations_go_and_their_counts_stay(ome, library, write_journal, talk, counts):
    library.add("refunds", "stripe refund webhook")
    old, recent = write_journal(SHOWN, SHOWN, days_ago=32), write_journal(SHOWN, days_ago=29)
    talk().ask(PROMPT)
    (idle,) = library.root.glob("usage/conversations/*.jsonl")
    os.utime(idle, (time.time() - 31 * DAY,) * 2)
    chat = talk()
    chat.ask(PROMPT)
    chat.answer()
    assert (old.exists(), idle.exists(), recent.exists()) == (False, False, True)
    assert not chat.ask(PROMPT)
    assert counts("refunds")["recalls"] == 5


def test_a_prompt_never_folds_and_a_stop_folds_only_a_little(hook, library, write_journal, ome):
    library.add("refunds", "stripe refund webhook")
    write_journal(*[SHOWN] * 2000)
    assert hook.context(PROMPT, "s")
    assert not (library.root / "usage" / "rollup.db").exists()
    hook({"hook_event_name": "Stop", "session_id": "s", "last_assistant_message": "Done."}, "--provider", "codex")
    (folded,) = sqlite3.connect(library.root / "usage" / "rollup.db").execute("SELECT max(prompts) FROM activity")
    assert 0 < folded[0] < 500
    assert ome("stats")["prompts"] == 2001


@pytest.mark.parametrize("after", ["tally.Tally.add", "tally.Tally.save", "cooling.rewrite", "os.unlink"])
def test_a_kill_during_compaction_loses_and_doubles_nothing(ome, library, write_journal, counts, after):
    write_journal(*[SHOWN] * 50, days_ago=40)
    write_journal(*[SHOWN] * 50, {"kind": "mute", "muted": True, "cards": SHOWN["cards"]}, days_ago=35)
    script = f"""
import os, sys
from ome_hooks.usage import cooling, folding, tally
real = {after}
def fatal(*arguments):
    real(*arguments)
    os.kill(os.getpid(), 9)
{after} = fatal
folding.fold_all(sys.argv[1])
"""
    assert subprocess.run([sys.executable, "-c", script, library.root]).returncode == -signal.SIGKILL
    assert counts("refunds")["recalls"] == ome("stats")["prompts"] == 100


def test_a_damaged_rollup_is_set_aside_and_built_again_with_its_mutes(ome, library, write_journal, counts):
    library.add("refunds", "stripe refund webhook")
    ome("govern", "mute", "refunds")
    next(library.root.glob("usage/journal/*.jsonl")).unlink()
    write_journal(SHOWN)
    (library.root / "usage" / "rollup.db").write_bytes(b"junk" * 5000)
    ome("feedback", "refunds", "helpful")
    assert (counts("refunds")["recalls"], counts("refunds")["state"]) == (1, "muted")
    assert "rollup.damaged.db" in ome("stats")["warnings"][0]


def test_a_deleted_cooling_table_is_derived_again(ome, library, write_journal, counts):
    library.add("refunds", "stripe refund webhook")
    ome("govern", "mute", "refunds")
    (library.root / "usage" / "cooling.jsonl").unlink()
    write_journal(SHOWN)
    assert counts("refunds")["state"] == "muted"


def test_a_damaged_cooling_table_stops_no_recall(hook, library):
    library.add("refunds", "stripe refund webhook")
    (library.root / "usage").mkdir()
    for content in (b"\xff junk", b'{"v":1}\n["global/refunds", {"at": 1, "mu', b'{"v":1}\n["global/refunds", 7]\n'):
        (library.root / "usage" / "cooling.jsonl").write_bytes(content)
        assert hook.context(PROMPT)


def test_a_newer_rollup_is_refused_and_left_untouched(ome, hook, library, write_journal):
    library.add("refunds", "stripe refund webhook")
    write_journal(SHOWN)
    rollup = library.root / "usage" / "rollup.db"
    sqlite3.connect(rollup).execute("PRAGMA user_version = 99")
    before = rollup.read_bytes()
    assert "Upgrade ome" in ome.error("stats")
    assert hook.context(PROMPT)
    assert rollup.read_bytes() == before


def test_newer_entries_are_named_and_never_dropped(ome, write_journal):
    segment = write_journal(SHOWN, SHOWN | {"v": 2}, days_ago=40)
    found = ome("stats")
    assert (found["prompts"], segment.exists()) == (1, True)
    assert "newer ome" in found["warnings"][0]


def test_a_held_lock_delays_no_hook_and_loses_no_count(ome, hook, library, counts):
    library.add("refunds", "stripe refund webhook")
    ome("feedback", "refunds", "helpful")
    holder = sqlite3.connect(library.root / "usage" / "rollup.db", isolation_level=None)
    holder.execute("BEGIN EXCLUSIVE")
    assert hook.context(PROMPT, "s")
    hook({"hook_event_name": "Stop", "session_id": "s", "last_assistant_message": "Done."}, "--provider", "codex")
    holder.close()
    assert (counts("refunds")["ignored"], ome("stats")["errors"]) == (1, 0)


def _no_room():
    """Every write to a file then fails, as on a full disk. Unlike permissions, this also holds for root."""
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def _run(*arguments, prefix=(), **options):
    done = subprocess.run([*prefix, sys.executable, "-m", "ome_hooks", *arguments], capture_output=True, **options)
    return json.loads(done.stdout)


def _read_only(folder):
    prefix = ["unshare", "-rm", "sh", "-c", 'mount --bind -o ro "$0" "$0" && exec "$@"', str(folder)]
    if sys.platform != "linux" or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("this machine allows no read-only mount in a private namespace")
    return {"prefix": prefix}


@pytest.mark.parametrize("disk", [lambda folder: {"preexec_fn": _no_room}, _read_only], ids=["full", "read-only"])
def test_on_a_disk_that_takes_no_write_only_feedback_fails(ome, hook, library, disk):
    library.add("refunds", "stripe refund webhook")
    ome("feedback", "refunds", "helpful")
    hook.context(PROMPT, "s")
    options = disk(library.root)
    assert "(refunds)" in str(_run("hook", "run", input=json.dumps({"prompt": PROMPT}).encode(), **options))
    stop = {"hook_event_name": "Stop", "session_id": "s", "turn_id": "t", "last_assistant_message": "Done."}
    assert _run("hook", "run", input=json.dumps(stop).encode(), **options) == {}
    assert _run("stats", "--json", **options)["prompts"] == 1
    assert "Nothing was recorded" in _run("feedback", "refunds", "wrong", "--json", **options)["error"]["message"]
