"""A scan reads what the real hosts write."""

import json

TASK = "the stripe refund webhook inserts a second row"
CORRECTION = "No, never retry a refund by hand"


def test_a_scan_finds_the_typed_correction_and_nothing_else(host):
    host.install("--examples")
    host.turn(TASK, {"shell": "echo You forgot the semicolon"}, {"text": "You forgot to say which table."})
    host.turn(CORRECTION, resume=True)

    pack = json.loads(host.run("ome", "reflect", "scan", "--json").stdout)
    quotes = [quote for group in pack["groups"] for quote in group["quotes"]]
    assert [(quote["said"], quote["task"], quote["provider"]) for quote in quotes] == [(CORRECTION, TASK, host.name)]
    assert (pack["counts"]["messages"], pack["warnings"]) == (2, [])
