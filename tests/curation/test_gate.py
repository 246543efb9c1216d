import pytest

from ome_hooks.api import pending, submitting
from ome_hooks.curation import gate
from ome_hooks.errors import OmeError
from ome_hooks.library.cardfile import parse_card
from ome_hooks.workspace import Workspace

CDN = {"title": "Purge the CDN", "summary": "Stale assets stay.", "rule": "Invalidate by tag after each deploy."}
STORY = {
    "observation": "Old CSS was served.",
    "decision": "Purge by tag.",
    "action": "Added a step.",
    "evidence": "Fresh.",
}
COVERED = {
    "title": "Concurrent index creation",
    "summary": "CREATE INDEX locks a live Postgres table.",
    "rule": "Use CREATE INDEX CONCURRENTLY outside a transaction.",
}
OVERLAPPING = {
    "title": "Backoff on retries",
    "summary": "Hammering an API makes outages worse.",
    "rule": "Retry with exponential backoff and jitter, capped at five attempts, behind a circuit breaker.",
}
MIXED = {
    "title": "Nuxt startup and assistant loading state",
    "summary": "Two fixes from one afternoon.",
    "rule": "Do not pin Vite 5 in devDependencies on Nuxt 3.16. Reset the assistant loading flag when drafting ends.",
    "triggers": ["nuxt vite", "assistant drafting"],
}
MIXED_IN_CHINESE = {
    "title": "修复 Nuxt 启动失败",
    "summary": "虚拟模块解析失败。",
    "rule": "Nuxt 3.16 不要在 devDependencies 手动锁定 Vite 版本。另外，助手的 drafting 与 loading 状态要同步。",
    "triggers": ["Nuxt Vite", "助手状态"],
}


@pytest.mark.parametrize(
    ("fields", "code", "card_id"),
    [
        (COVERED, "covered", "postgres-index-concurrently"),
        (OVERLAPPING, "merge", "retry-with-backoff"),
        (MIXED, "split", None),
        (MIXED_IN_CHINESE, "split", None),
        (CDN | {"rule": "Always purge the CDN."}, "title-repeats-body", None),
        (CDN | STORY | {"kind": "experience", "evidence": []}, "incomplete-experience", None),
    ],
)
def test_the_gate_refuses_an_agent_with_a_reason_and_a_next_step(library, fields, code, card_id):
    library.add_examples()
    with pytest.raises(OmeError) as raised:
        submitting.submit_card(Workspace(), fields)
    (objection,) = raised.value.details["objections"]
    assert (objection["code"], objection.get("cardId")) == (code, card_id)
    assert f"{objection['reason']} {objection['nextStep']}" in str(raised.value)
    assert pending.list_pending(Workspace())["pending"] == []


def test_the_gate_only_advises_on_the_command_line(ome, library):
    library.add_examples()
    card = ome("learn", *(part for key, value in COVERED.items() for part in (f"--{key}", value)))
    assert card["created"]
    assert "covered" in [note["code"] for note in card["advice"]]


@pytest.mark.parametrize("fields", [CDN, CDN | {"kind": "workflow"}, CDN | STORY | {"kind": "experience"}])
def test_a_new_lesson_passes_and_waits_once(library, fields):
    library.add_examples()
    assert submitting.submit_card(Workspace(), fields)["id"] == submitting.submit_card(Workspace(), fields)["id"]
    assert len(pending.list_pending(Workspace())["pending"]) == 1


def test_every_example_card_would_pass(library):
    library.add_examples()
    cards = [parse_card(path.read_text()) for path in library.root.glob("experiences/active/*.md")]
    assert cards
    assert [objection for card in cards for objection in gate.judge(Workspace(), card)] == []


def test_another_projects_card_covers_nothing_here(library):
    library.add(
        "theirs", "postgres index", scope={"level": "project", "project_key": "github.com/acme/other"}, **COVERED
    )
    assert submitting.submit_card(Workspace(), COVERED)["ok"]


def test_our_own_frame_is_never_stored(ome, library):
    library.add("widgets", "blue widget")
    frame = ome("match", "paint the blue widget")["additionalContext"]
    for pasted in (frame, frame[frame.index("1. [") :]):
        assert "ome itself injected" in ome.error("learn", "--title", "Echo", "--summary", "S", "--rule", pasted)
        with pytest.raises(OmeError, match="ome itself injected"):
            submitting.submit_card(Workspace(), CDN | {"rule": pasted})
        with pytest.raises(OmeError, match="ome itself injected"):
            submitting.submit_record(Workspace(), "memory", {"text": pasted})
    assert ome("review", "--list")["pending"] == []
