import pytest

from ome_hooks.api import statistics
from ome_hooks.workspace import Workspace

SHOWN = {"chars": 900, "cards": [{"key": "global/refunds", "digest": 1}]}


def test_a_new_user_gets_zeros_and_nothing_is_written(ome, library):
    found = ome("stats")
    assert (found["prompts"], found["abstentionRate"], found["hookMs"]["p50"], found["cards"]) == (0, None, None, [])
    assert "No card has been recalled" in ome.text("stats")
    assert not library.root.exists()


def test_figures_are_split_by_host_project_and_day(ome, write_journal):
    write_journal(SHOWN | {"project": "a"}, {"chars": 0, "project": "a"}, days_ago=2)
    write_journal({"chars": 0, "host": "claude"}, {"chars": 0, "withheld": 1}, {"error": "timeout"})
    found = ome("stats")
    assert (found["prompts"], found["abstained"], found["timeouts"], found["charsInjected"]) == (5, 2, 1, 900)
    assert {host: row["abstentionRate"] for host, row in found["byHost"].items()} == {"claude": 1, "codex": 0.25}
    assert {row["project"]: row["prompts"] for row in found["byProject"]} == {None: 3, "a": 2}
    assert [(day["prompts"], day["shown"]) for day in found["daily"]] == [(2, 1), (0, 0), (3, 0)]
    assert [statistics.overview(Workspace(), project=key)["prompts"] for key in ("a", "", "b")] == [2, 3, 0]


def test_days_and_provider_narrow_the_counts(ome, write_journal, counts):
    write_journal(SHOWN, days_ago=7)
    write_journal(SHOWN, days_ago=6)
    write_journal(SHOWN, SHOWN | {"host": "hermes"})
    asked = [(), ("--days", 7), ("--days", 1), ("--days", 7, "--provider", "codex"), ("--days", 10**9)]
    assert [counts("refunds", *arguments)["recalls"] for arguments in asked] == [4, 3, 2, 2, 4]
    assert "codex" in ome.error("stats", "--provider", "codx")


def test_hook_times_are_right_to_a_twentieth(ome, write_journal):
    write_journal(*({"ms": milliseconds, "chars": 0} for milliseconds in range(1, 201)))
    assert ome("stats")["hookMs"] == {"p50": pytest.approx(100, rel=0.05), "p95": pytest.approx(190, rel=0.05)}


def test_a_card_tells_which_of_its_terms_recalled_it_and_where(talk, library, repository):
    library.add("refunds", "stripe refund webhook", "chargeback", origin={"projectKey": "github.com/acme/shop"})
    for root in (repository()[0], repository("blog", "git@github.com:acme/blog.git")[0]):
        chat = talk(root)
        chat.ask("our zeppelin's Stripe refund webhooks fail")
        chat.answer()
    found = statistics.card_usage(Workspace(), "refunds")
    assert found["terms"] == [{"term": "stripe refund webhook", "recalls": 2, "used": 0, "ignored": 2}]
    assert {row["project"] for row in found["projects"]} == {"github.com/acme/shop", "github.com/acme/blog"}
    assert (found["crossRepoShare"], found["feedbackCoverage"]) == (0.5, 1)
