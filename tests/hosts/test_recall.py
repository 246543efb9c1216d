"""The main job: install, type a prompt in a real host, and the right card reaches the model."""

from ome_hooks.context.frame import CLOSING, HEADING

REFUNDS = "the stripe refund webhook inserts a second row"
RULE = "ome experience show refund-webhook-idempotency --section rule"


def test_the_frame_reaches_the_model_and_an_unrelated_prompt_gets_nothing(host):
    host.install("--examples")

    sent = host.turn(REFUNDS).sent(0)
    assert (sent.count(HEADING), sent.count(CLOSING)) == (1, 1)
    assert RULE in sent
    assert HEADING not in host.turn("write a haiku about autumn").sent(0)


def test_the_agent_can_read_a_rule_in_the_read_only_sandbox(codex):
    codex.install("--examples")
    turn = codex.turn(REFUNDS, {"shell": f"touch written; {RULE}"}, arguments=["--sandbox", "read-only"])

    assert "Verify the signature against the raw request body" in turn.sent()
    assert not (codex.cwd / "written").exists()


def test_claude_code_may_read_a_rule_and_nothing_more(claude, library):
    claude.install("--examples")
    archive = "ome experience archive refund-webhook-idempotency"
    turn = claude.turn(REFUNDS, {"shell": RULE}, {"shell": archive})

    assert "Verify the signature against the raw request body" in turn.sent()
    assert (library.root / "experiences/active/refund-webhook-idempotency.md").exists()


def test_each_hermes_turn_gets_its_own_card_once(hermes, library):
    library.add("refunds", "refund webhook")
    library.add("vite-cache", "vite dependency cache")
    hermes.install()

    first = hermes.turn("fix the refund webhook").sent(0)
    second = hermes.turn("clear the vite dependency cache, then fix the refund webhook", resume=True).sent(0)
    assert (first.count("(refunds)"), first.count("(vite-cache)")) == (1, 0)
    assert (second.count("(refunds)"), second.count("(vite-cache)")) == (1, 1)
