import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import pytest

PROMPT = "fix the stripe refund webhook"


@pytest.fixture
def card(library):
    return library.add("refunds", "stripe refund webhook")


def verdicts(row):
    return row["recalls"], row["used"], row["ignored"]


@pytest.mark.parametrize("provider", ["codex", "claude", "hermes"])
def test_a_cited_card_is_used_and_an_uncited_one_ignored(hook, card, counts, provider):
    for session, answer in {"a": f"本次用了 1 张卡片：[退款](<{card}>)", "b": "Done, see refunds.md"}.items():
        assert hook.context(PROMPT, session, provider)
        stop = {"hook_event_name": "Stop", "last_assistant_message": answer}
        if provider == "hermes":
            stop = {"hook_event_name": "post_llm_call", "extra": {"assistant_response": answer}}
        assert hook(stop | {"session_id": session}, "--provider", provider) == {}
    assert verdicts(counts("refunds", "--provider", provider)) == (2, 1, 1)


def test_without_a_stop_a_card_is_neither(talk, card, counts):
    talk().ask(PROMPT)
    assert verdicts(counts("refunds")) == (1, 0, 0)


def test_a_later_citation_turns_ignored_into_used_for_good(talk, card, counts, ome):
    chat = talk()
    chat.ask(PROMPT)
    chat.answer()
    chat.answer()
    assert verdicts(counts("refunds")) == (1, 0, 1)
    chat.answer(f"[it]({card})")
    chat.answer()
    assert verdicts(counts("refunds")) == (1, 1, 0)
    assert (ome("stats")["positiveShare"], ome("stats")["denominators"]["positiveShare"]) == (1, 1)


def test_a_card_shown_again_after_compaction_is_judged_once(talk, card, counts):
    chat = talk()
    for _ in range(2):
        assert chat.ask(PROMPT)
        chat.answer(str(card))
        chat.send("SessionStart", source="compact")
    assert verdicts(counts("refunds")) == (2, 1, 0)


def test_a_link_to_a_card_that_was_not_shown_counts_for_nothing(talk, card, counts):
    talk().answer(str(card))
    assert verdicts(counts("refunds")) == (0, 0, 0)


def test_a_percent_encoded_link_is_a_citation(talk, library, counts):
    path, chat = library.add("退款回调", "stripe refund webhook"), talk()
    chat.ask(PROMPT)
    chat.answer(f"[退款](file://{quote(str(path))})")
    assert verdicts(counts("退款回调")) == (1, 1, 0)


@pytest.mark.parametrize(("start", "used"), [("~/", 1), ("", 0), ("/elsewhere/", 0)])
def test_a_global_card_may_be_cited_from_the_home_folder(talk, card, counts, home, start, used):
    chat = talk()
    chat.ask(PROMPT)
    chat.answer(f"[it]({start}{card.relative_to(home)})")
    assert verdicts(counts("refunds")) == (1, used, 1 - used)


@pytest.mark.parametrize(("start", "used"), [("", 1), ("./", 1), ("shop/", 1), ("blog/", 0), ("~/", 0)])
def test_a_projects_card_may_be_cited_from_the_project(talk, repository, counts, monkeypatch, start, used):
    root, shop = repository()
    path = shop.add("refunds", "stripe refund webhook")
    monkeypatch.chdir(root)
    chat = talk()
    chat.ask(PROMPT)
    chat.answer(f"[it]({start}{path.relative_to(root)})")
    assert verdicts(counts("refunds")) == (1, used, 1 - used)


def test_hermes_reviewing_itself_gives_no_verdict(hook, card, counts):
    hook.context(PROMPT, "s", "hermes")
    review = {"user_message": "Review the conversation above and save a skill", "assistant_response": "Saved."}
    hook({"hook_event_name": "post_llm_call", "session_id": "s", "extra": review})
    assert verdicts(counts("refunds")) == (1, 0, 0)


def test_no_text_of_an_answer_is_stored(talk, card, library):
    chat = talk()
    chat.ask(PROMPT)
    chat.answer(f"The zeppelin is mended. {card}")
    assert not [path for path in library.root.rglob("*") if path.is_file() and b"zeppelin" in path.read_bytes()]


def test_every_rating_is_counted_and_every_rate_has_its_denominator(ome, talk, card, counts):
    assert counts("refunds")["helpfulRate"] is None
    for _ in range(10):
        talk().ask(PROMPT)
    for rating in ("helpful", "helpful", "helpful", "not_helpful", "used", "outdated", "wrong"):
        ome("feedback", "refunds", rating)
    row = counts("refunds")
    assert [row[name] for name in ("helpful", "notHelpful", "used", "outdated", "wrong")] == [3, 1, 1, 1, 1]
    assert (row["helpfulRate"], row["feedbackCoverage"], row["crossRepoShare"]) == (0.75, 0.7, None)
    assert row["denominators"] == {"helpfulRate": 4, "feedbackCoverage": 10, "crossRepoShare": 0}
    assert "75% of 4" in ome.text("stats")


def test_an_agent_that_rates_and_cites_a_card_has_used_it_once(ome, talk, card, counts, monkeypatch):
    chat = talk()
    chat.ask(PROMPT)
    monkeypatch.setenv("CODEX_THREAD_ID", chat.payload["session_id"])
    ome("feedback", "refunds", "used")
    chat.answer(str(card))
    assert verdicts(counts("refunds", "--provider", "codex")) == (1, 1, 0)


def test_bad_feedback_is_refused_and_not_recorded(ome, card, library):
    assert "Did you mean refunds" in ome.error("feedback", "refund", "helpful")
    assert "not_helpful" in ome.error("feedback", "refunds", "great")
    assert "secret" in ome.error("feedback", "refunds", "wrong", "--note", "export API_KEY=a8f3k2j9x7q1m5z4")
    assert "1000" in ome.error("feedback", "refunds", "wrong", "--note", "long " * 300)
    assert not (library.root / "usage").exists()


def test_two_cards_of_one_id_are_rated_apart(ome, card, repository):
    root, shelf = repository()
    shelf.add("refunds", "partial refund rounding")
    assert "--scope project" in ome.error("feedback", "refunds", "wrong", "--cwd", root)
    ome("feedback", "refunds", "wrong", "--scope", "project", "--cwd", root)
    rows = {row["library"]: row["wrong"] for row in ome("stats", "--cwd", root)["cards"]}
    assert rows == {"global": 0, "project:github.com/acme/shop": 1}


def test_feedback_given_in_a_worktree_outlives_it(ome, repository, home, counts):
    root, shelf = repository()
    shelf.add("refunds", "stripe refund webhook")
    worktree, git_dir = home / "branch", root / ".git" / "worktrees" / "branch"
    shutil.copytree(shelf.root, worktree / shelf.root.name)
    git_dir.mkdir(parents=True)
    (git_dir / "commondir").write_text("../..\n")
    (worktree / ".git").write_text(f"gitdir: {git_dir}\n")
    ome("feedback", "refunds", "helpful", "--cwd", worktree)
    shutil.rmtree(worktree)
    assert counts("refunds", "--cwd", root)["helpful"] == 1


def test_parallel_hooks_and_feedback_add_up_exactly(hook, card, ome, counts):
    ome("index")

    def converse(number):
        context = hook.context(PROMPT, f"s{number}")
        hook(
            {
                "hook_event_name": "Stop",
                "session_id": f"s{number}",
                "last_assistant_message": context * (number % 2) or "Done.",
            },
            "--provider",
            "codex",
        )

    def rate(_):
        command = [Path(sys.executable).with_name("ome"), "feedback", "refunds", "helpful", "--json"]
        assert json.loads(subprocess.run(command, capture_output=True).stdout)["ok"]

    with ThreadPoolExecutor(64) as pool:
        for done in [pool.submit(job, number) for job in (converse, rate) for number in range(32)]:
            done.result()
    assert (*verdicts(counts("refunds")), counts("refunds")["helpful"]) == (32, 16, 16, 32)
