from ome_hooks.context.frame import HEADING

EXPORTED = (
    '{"sections":[{"family":"experience","limit":2},{"family":"memory","limit":5}],"show":["confidence","recall_rank"]}'
)
PROMPT = "the refund webhook retries time out"


def test_the_exported_assembly_changes_what_the_model_is_sent(host, library, ome, home, snapshot):
    library.add("refunds", "refund webhook", rule="Key each refund on its event id.")
    memory = ome("memory", "add", "Refund webhook retries time out after thirty seconds.")["record"]["id"]
    host.install()
    plain = host.turn(PROMPT).sent(0)
    assert HEADING in plain
    assert "Key each refund" not in plain

    host.environment[f"POWERCONTEXT_{host.name.upper()}_CONTEXT_ASSEMBLY"] = EXPORTED
    sent = host.turn(PROMPT).sent(0)
    injected = sent[sent.index("# PowerContext historical context") : sent.index("refunds.md>)") + len("refunds.md>)")]
    assert HEADING not in sent
    assert injected.replace(str(home), "~").replace(memory, "<id>") == snapshot
