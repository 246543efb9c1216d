from ome_hooks.api import reviewing, submitting
from ome_hooks.workspace import Workspace


def seals():
    return {item["key"]: item["seal"] for item in reviewing.desk(Workspace())["items"]}


def test_what_changed_after_it_was_shown_is_not_approved(library, ome):
    library.add("refunds", "refund webhook")
    library.add("ledger", "ledger entry", status="draft")
    submitting.enrich(Workspace(), "refunds", aliases=["退款回调"])
    shown = seals()
    submitting.enrich(Workspace(), "refunds", aliases=["never seen"])
    outcome = reviewing.decide(Workspace(), shown, "approve")
    assert [item["id"] for item in outcome["decided"]] == ["ledger"]
    assert list(seals()) == [item["key"] for item in outcome["failed"]] == ["global:enrichment:refunds"]
    assert ome("experience", "show", "refunds")["card"]["aliases"] == {}


def test_a_decision_sent_twice_does_not_fall_on_the_next_item(library):
    library.add("first", "refund webhook", status="draft")
    shown = seals()
    library.add("second", "ledger entry", status="draft")
    assert [reviewing.decide(Workspace(), shown, "reject")["ok"] for _ in range(2)] == [True, False]
    assert reviewing.desk(Workspace(), position=5)["current"]["id"] == "second"
