def row(ome, card_id):
    found = next(card for card in ome("stats")["cards"] if card["id"] == card_id)
    return found["recalls"], found["used"], found["ignored"]


def test_a_cited_card_becomes_used_and_an_uncited_one_ignored(host, library, ome):
    cited = library.add("refunds", "stripe refund webhook", rule="Store each event id.")
    library.add("indexes", "postgres concurrent index", rule="Build outside a transaction.")
    host.install()
    answer = {"text": f"已修复。使用了 1 张卡片：[refunds](<{cited}>)"}
    turn = host.turn("Fix the stripe refund webhook. Then add the postgres concurrent index.", answer)
    assert len(turn.requests) == 1, "the Stop hook made the agent go on"
    assert (row(ome, "refunds"), row(ome, "indexes")) == ((1, 1, 0), (1, 0, 1))


def test_a_failing_command_brings_its_card_into_the_next_request(host, library, ome):
    library.add("upserts", "violates unique constraint")
    (host.cwd / "seed.sh").write_text("echo 'ERROR:  duplicate key value violates unique constraint' >&2\nexit 1\n")
    host.install()
    allowed = ["--allowedTools", "Bash"] if host.name == "claude" else []
    steps = {"shell": "cat seed.sh"}, {"shell": "sh seed.sh"}, {"text": "It failed."}
    turn = host.turn("load the sample data", *steps, arguments=allowed)
    assert ["(upserts)" in turn.sent(number) for number in range(3)] == [False, False, True]
    assert row(ome, "upserts") == (1, 0, 1)
