"""The hook as its hosts meet it: a real process. The `hook` fixture checks exit status 0, JSON and a silent stderr."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ome_hooks.context.frame import CLOSING, HEADING
from ome_hooks.hook import HOST_TIMEOUT_SECONDS, LARGEST_PAYLOAD
from ome_hooks.usage import journal

PROMPT = "fix the stripe refund webhook"
TYPED = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": PROMPT}
HOSTS = ["codex", "claude", "hermes"]
COMMAND = [str(Path(sys.executable).with_name("ome")), "hook", "run"]


@pytest.fixture(autouse=True)
def card(library):
    return library.add("refunds", "stripe refund webhook")


@pytest.fixture
def entries(library):
    return lambda: list(journal.newest_first(str(library.root)))


def written(*folders):
    return b"".join(path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("stdin", [b"", b"{bad", b"[]", b"null", b"\xff\xfe\x00", b"[" * 100_000], ids=range(6))
def test_a_broken_payload_gets_no_context_and_leaves_its_cause(hook, entries, stdin):
    assert hook(stdin) == {}
    assert "payload" in entries()[0]["error"]


@pytest.mark.parametrize("provider", [*HOSTS, "other"])
@pytest.mark.parametrize("value", [None, 7, ["a"], {"a": 1}])
def test_fields_of_the_wrong_type_get_no_context(hook, provider, value):
    names = ["prompt", "session_id", "cwd", "extra", "tool_input", "user_message"]
    assert hook(TYPED | dict.fromkeys(names, value), "--provider", provider) == {}


@pytest.mark.parametrize("flags", [["--nonsense"], ["--provider"], ["--provider=x", "-z", "stray"], ["--json"]])
def test_unknown_flags_are_passed_over(hook, flags):
    assert "(refunds)" in str(hook(TYPED, *flags))


def test_broken_settings_or_an_unreadable_library_block_nothing(hook, library, entries, card):
    assert hook(TYPED, "--data-dir", str(card)) == {}
    (library.root / "config.json").write_text("{broken")
    assert hook(TYPED) == {}
    assert "config.json" in entries()[0]["error"]


def test_one_bad_card_leaves_the_others_recalled(hook, library):
    library.write("bad.md", "---\nid: [\n---\n")
    assert "(refunds)" in hook.context(PROMPT)


@pytest.mark.parametrize(
    "odd", [{"session_id": "../../escape"}, {"cwd": "/no/such/folder"}, {"prompt": PROMPT + "\ud800"}]
)
def test_odd_values_still_recall_and_stay_in_the_usage_folder(hook, library, odd):
    assert "(refunds)" in str(hook(TYPED | odd))
    assert {path.parent.name for path in library.root.parent.rglob("*.jsonl")} == {"journal", "conversations"}


def test_a_payload_with_a_byte_order_mark_recalls(hook):
    assert "(refunds)" in str(hook(b"\xef\xbb\xbf" + json.dumps(TYPED).encode() + b"\r\n"))


def test_both_ends_of_a_huge_prompt_are_read_and_past_the_limit_none(hook, entries):
    assert "(refunds)" in hook.context("0123456789 " * (LARGEST_PAYLOAD // 11 - 100) + f"\n{PROMPT}")
    assert not hook.context(PROMPT + " " * LARGEST_PAYLOAD)
    assert "16 MB" in entries()[0]["error"]


@pytest.mark.parametrize(
    ("sent", "error"), [(b"", "timeout"), (json.dumps(TYPED).encode(), None)], ids=["mute", "whole"]
)
def test_the_hook_ends_by_itself_when_stdin_stays_open(hook, entries, sent, error):
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(sent)
        assert process.wait(30) == 0
        assert bool(json.loads(process.stdout.read())) == bool(sent)
    assert entries()[0].get("error") == error


def test_a_deadline_above_the_hosts_is_clamped_and_a_timeout_is_not_a_miss(hook, ome, library, entries):
    ome("config", "set", "retrieval.hookTimeoutMs", 60_000)
    hook.context("thanks")
    (library.root / "usage" / "conversations").mkdir()
    os.mkfifo(library.root / "usage" / "conversations" / "s.jsonl")  # opening it stalls, as a dead mount would
    assert hook(TYPED) == {}
    timeout, miss = entries()
    assert (timeout["error"], "error" in miss) == ("timeout", False)
    assert timeout["ms"] < 2000 * HOST_TIMEOUT_SECONDS


def test_a_stalled_journal_does_not_hold_the_hook(hook, ome, library):
    import time

    ome("config", "set", "retrieval.hookTimeoutMs", 1500)
    ome("index")
    (library.root / "usage" / "journal").mkdir(parents=True)
    os.mkfifo(library.root / "usage" / "journal" / journal.segment_name(time.time()))
    assert "(refunds)" in hook.context(PROMPT)


def test_no_process_outlives_the_hook(hook):
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True) as process:
        assert b"(refunds)" in process.communicate(json.dumps(TYPED).encode())[0]
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


@pytest.mark.parametrize("provider", ["codex", "claude"])
def test_the_reply_has_only_the_keys_that_hosts_take(hook, library, ome, provider):
    library.add("refunds", "stripe refund webhook", title="[db] migrate\nfirst")
    reply = hook(TYPED, "--provider", provider)
    assert reply.pop("systemMessage") == "OME: [db] migrate first"
    assert reply["hookSpecificOutput"].pop("additionalContext").startswith(HEADING)
    assert reply == {"hookSpecificOutput": {"hookEventName": "UserPromptSubmit"}}
    ome("config", "set", "hooks.systemMessage", "false")
    assert hook(TYPED | {"session_id": "next"}, "--provider", provider).keys() == {"hookSpecificOutput"}


@pytest.mark.parametrize(
    ("payload", "host"),
    [
        (TYPED | {"turn_id": "t"}, "codex"),
        (TYPED | {"prompt_id": "p"}, "claude"),
        ({"hook_event_name": "pre_llm_call", "extra": {"user_message": PROMPT}}, "hermes"),
        (TYPED, "unknown"),
    ],
)
def test_the_host_is_inferred(hook, entries, payload, host):
    assert "(refunds)" in str(hook(payload))
    assert entries()[0]["host"] == host


def test_an_event_of_an_unknown_host_gets_nothing(hook):
    assert hook({"hook_event_name": "beforeSubmitPrompt", "conversation_id": "c", "prompt": PROMPT}) == {}


@pytest.mark.parametrize(
    ("provider", "size"), [("codex", lambda text: len(text.encode())), ("claude", len), ("hermes", len)]
)
def test_long_cards_are_dropped_whole_to_fit_the_hosts_cap(hook, ome, library, provider, size):
    terms = ["kafka consumer rebalance", "terraform state lock", "redis eviction policy", "nginx upstream keepalive"]
    terms += ["graphql dataloader batching", "gradle daemon heap", "webpack chunk splitting", "celery beat schedule"]
    for number, term in enumerate(terms):
        long = ["".join(chr(0x3400 + 700 * number + 130 * part + at) for at in range(130)) for part in range(5)]
        criteria = {"use_when": long[:3], "ignore_when": long[3:]}
        library.add(
            f"card-{number}-{'x' * 100}", term, title=long[0], summary=long[1] * 2, rule=term, criteria=criteria
        )
    ome("config", "set", "retrieval.maxCards", 8)
    ome("config", "set", "retrieval.additionalContextMaxChars", 32768)
    prompt = ". ".join(terms)
    context = hook.context(prompt, provider=provider)
    assert size(context) <= 10_000
    assert context.endswith(CLOSING)
    assert 0 < context.count("Summary:") == context.count("Final link if used:") < len(ome.recalled(prompt))


@pytest.mark.parametrize("provider", HOSTS)
def test_a_card_comes_once_then_in_a_new_conversation_and_after_an_edit(hook, library, provider):
    shown = [bool(hook.context(prompt, "a", provider)) for prompt in (PROMPT, "thanks", PROMPT, PROMPT)]
    assert shown == [True, False, False, False]
    assert hook.context(PROMPT, "b", provider)
    library.add("refunds", "stripe refund webhook", rule="A better rule.")
    assert hook.context(PROMPT, "a", provider)


def test_a_card_comes_again_after_compaction_but_not_after_a_resume(hook):
    hook.context(PROMPT, "s")
    for source, again in {"resume": False, "compact": True}.items():
        assert hook({"hook_event_name": "SessionStart", "session_id": "s", "source": source}, "--provider=codex") == {}
        assert bool(hook.context(PROMPT, "s")) == again


def test_in_hermes_a_card_comes_again_once_the_history_has_lost_it(hook):
    def turn(*history):
        extra = {"user_message": PROMPT, "conversation_history": list(history)}
        return hook({"hook_event_name": "pre_llm_call", "session_id": "s", "extra": extra}).get("context")

    frame = turn()
    assert not turn({"role": "user", "content": PROMPT, "api_content": f"{PROMPT}\n\n{frame}"})
    assert turn({"role": "user", "content": "A summary of the conversation."}) == frame


def test_two_routes_to_the_hook_give_one_frame_and_one_recall(hook, ome):
    ome("index")
    with ThreadPoolExecutor(6) as pool:
        assert sum(map(bool, pool.map(lambda _: hook.context(PROMPT, "s"), range(6)))) == 1
    assert ome("stats")["shown"] == 1


@pytest.mark.parametrize("paste", [str, lambda frame: "what is this?\n> " + frame.replace("\n", "\n> ")])
def test_our_own_frame_recalls_nothing(hook, paste):
    assert not hook.context(paste(hook.context(PROMPT)))


@pytest.mark.parametrize(
    ("provider", "prompt", "fields"),
    [
        ("claude", f"<task-notification>\n{PROMPT}", {}),
        ("codex", PROMPT, {"agent_id": "helper"}),
        ("hermes", PROMPT, {"platform": "subagent"}),
        ("hermes", f"[ASYNC DELEGATION COMPLETE] {PROMPT}", {}),
        ("codex", f'ome match "{PROMPT}"', {}),
    ],
)
def test_text_that_is_no_task_is_silent_and_spends_nothing(hook, provider, prompt, fields):
    assert not hook.context(prompt, "s", provider, **fields)
    assert hook.context(PROMPT, "s", provider)


def test_a_generic_term_that_cards_share_fills_no_page(hook, library):
    for name, term in {"staging": "stage only task files", "rebase": "force with lease", "tags": "signed tags"}.items():
        library.add(name, "git", term)
    assert not hook.context("git status")


def test_a_secret_in_a_prompt_or_a_remote_is_written_nowhere(hook, repository, home, shared_cache):
    root, shelf = repository(remote="https://bot:hunter2hunter2@github.com/acme/shop.git")
    shelf.add("ledger", "ledger rounding drift")
    context = hook.context(f"export API_KEY=k9x7q1m5z4zeppelin\n{PROMPT}", "s", cwd=str(root))
    hook({"hook_event_name": "Stop", "session_id": "s", "last_assistant_message": "Done."}, "--provider", "codex")
    hook(b'{"prompt": "export API_KEY=k9x7q1m5z4zeppelin')
    everything = context.encode() + written(home / ".oh-my-experience", shelf.root, shared_cache)
    assert b"github.com/acme/shop" in everything
    assert (b"hunter2hunter2" in everything, b"k9x7q1m5z4" in everything) == (False, False)


def test_the_prompt_is_kept_only_on_request(hook, ome, entries):
    ome("config", "set", "privacy.saveRawPrompt", "true")
    hook.context(PROMPT)
    assert entries()[0]["prompt"] == PROMPT


def test_a_project_with_a_chinese_name_works_in_an_ascii_locale(hook, repository, entries):
    root, shelf = repository("项目Á")
    shelf.add("退款", "退款回调重复")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    payload = json.dumps(TYPED | {"cwd": str(root), "prompt": "退款回调重复了"}, ensure_ascii=False).encode()
    assert "(退款)" in str(hook(payload, env=ascii_only))
    assert entries()[0]["project"] == "github.com/acme/shop"


def test_a_junk_index_and_a_torn_conversation_are_got_over(hook, library):
    from ome_hooks.workspace import Workspace

    hook.context(PROMPT, "s")
    Path(Workspace().cache.path_for(str(library.root / "experiences" / "active"), ".db")).write_bytes(b"junk" * 9000)
    with (library.root / "usage" / "conversations" / "s.jsonl").open("a") as file:
        file.write('\n{"v":1,"shown":{"glo')
    assert (bool(hook.context(PROMPT)), hook.context(PROMPT, "s")) == (True, "")
