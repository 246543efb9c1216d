import pytest

from ome_hooks.curation.lint import advise
from ome_hooks.library.card import Card
from ome_hooks.workspace import Workspace

#: Advice that moves with the scorer's weights.
SCORED = {"example-not-recalled", "rival-card"}


def codes(**fields):
    sound = {
        "id": "refunds",
        "summary": "Refund webhooks are made idempotent by their event id.",
        "rule": "Store the event id under a unique key.",
        "situations": ["When changing the refund webhook"],
        "triggers": ["stripe refund webhook"],
        "examples": ["fix the stripe refund webhook"],
    }
    return [entry["code"] for entry in advise(Workspace(), Card.parse(sound | fields, "card"))]


def advised(report, code):
    return sorted(card["id"] for card in report["cards"] if any(entry["code"] == code for entry in card["advice"]))


@pytest.mark.parametrize(
    ("situation", "expected"),
    [
        ("修改 checkout-api 中的退款或支付 webhook 时", []),
        ("checkout-api 中退款 webhook 重试失败时", []),
        ("重要的 webhook 信息", ["vague-situation"]),
        ("摘要：webhook 按 event.id 保证幂等", ["summary-as-situation"]),
        ("修改 webhook、退款邮件或发票时", ["several-situations"]),
        ("When changing the refund or payment webhooks in checkout-api", []),
        ("When a refund webhook retry fails in checkout-api", []),
        ("Important webhook information", ["vague-situation"]),
        ("Summary: webhooks are idempotent by event.id", ["summary-as-situation"]),
        ("When changing webhooks, refund emails or invoices", ["several-situations"]),
        ("When changing webhooks or invoices", ["several-situations"]),
        ("When editing a webhook or sending an invoice", ["several-situations"]),
        ("When the build fails or the tests hang", ["several-situations"]),
        ("修改 webhook 或者发送邮件时", ["several-situations"]),
        ("修改退款回调以及发票时", ["several-situations"]),
        ("When adding or dropping a column", []),
        ("新增或删除字段时", []),
        ("When deciding whether or not to retry a refund", []),
        ("writes hang while an index migration runs", []),
        ("Webhooks must be idempotent", ["summary-as-situation"]),
        ("Refund webhooks are made idempotent by their event id", ["summary-as-situation"]),
    ],
)
def test_a_situation_names_one_future_moment(situation, expected):
    assert codes(situations=[situation]) == expected


def test_a_card_without_a_situation_is_told_once_even_if_its_terms_stand_there():
    terms = ["stripe refund webhook", "idempotency key"]
    assert codes(situations=[]) == ["no-situation"]
    assert codes(situations=terms, triggers=terms) == ["no-situation"]


def test_borrowed_situations_are_not_judged_as_terms():
    situation = "When the stripe refund webhook inserts a second row in the ledger"
    assert set(codes(situations=[situation], triggers=[])) <= SCORED


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("code", ["generic-term"]),
        ("fix test", ["generic-term"]),
        ("代码", ["generic-term"]),
        ("Stripe Refund Webhooks", ["duplicate-term"]),
        ("stripe-refund-webhook", []),
        ("the refund webhook inserted a second row after stripe retried it", ["long-term"]),
        ("退款回调在重试之后又往数据库里插入了第二行", ["long-term"]),
        ("too many requests", []),
        ("RLS", []),
    ],
)
def test_a_term_is_short_specific_and_given_once(term, expected):
    assert codes(aliases=[term]) == expected


def test_a_card_without_examples_is_asked_for_some():
    assert codes(examples=[]) == ["no-examples"]


def test_an_example_cannot_vouch_for_itself():
    assert codes(examples=["the kiln thermostat drifts overnight"]) == ["example-not-recalled"]


def test_an_unknown_signal_is_named_with_the_nearest_one(ome, library):
    library.add("typo", "browser validation", engine_hints={"positive": ["ui_surfase"], "negative": ["explain_only"]})
    (found,) = [entry for entry in ome("lint")["cards"][0]["advice"] if entry["code"] == "unknown-signal"]
    assert found["field"] == "engine_hints.positive"
    assert "Did you mean ui_surface?" in found["message"]


def test_a_term_that_three_cards_share_is_flagged(ome, library):
    for name in ("rebase-carefully", "sign-tags", "prune-remotes"):
        library.add(name, "git")
    report = ome("lint")
    assert len(advised(report, "generic-term")) == len(advised(report, "shared-term")) == 3


def test_two_cards_that_take_each_others_examples_are_both_named(ome, library):
    library.add("twice", "stripe refund webhook", recall={"examples": ["stripe refund webhook paid twice"]})
    library.add("slow", "stripe refund webhook", status="draft", recall={"examples": ["stripe refund webhook lags"]})
    library.add("bystander", "kafka consumer lag", recall={"examples": ["the kafka consumer lag is growing"]})
    assert advised(ome("lint"), "rival-card") == ["slow", "twice"]
    assert advised(ome("lint", "slow"), "rival-card") == ["slow"]


def test_lint_covers_the_libraries_here_but_not_archived_cards(ome, library, repository):
    root, shelf = repository()
    library.add("mine", "kafka consumer lag")
    library.add("retired", "kafka consumer lag", status="archived")
    shelf.add("ours", "stripe refund webhook")
    assert advised(ome("lint", "--cwd", root), "no-examples") == ["mine", "ours"]
    assert advised(ome("lint", "--cwd", root, "--scope", "project"), "no-examples") == ["ours"]


def test_a_broken_card_is_named_and_an_unknown_one_is_an_error(ome, library):
    library.add("kafka-lag", "kafka consumer lag")
    library.write("broken.md", "no front matter")
    assert "broken.md is skipped" in ome.text("lint")
    assert "Did you mean kafka-lag?" in ome.error("lint", "kafka-lg")


def test_the_example_cards_are_written_as_lint_advises(ome, library):
    library.add_examples()
    report = ome("lint")
    assert report["checked"] >= 12
    assert [entry for card in report["cards"] for entry in card["advice"] if entry["code"] not in SCORED] == []


def test_an_everyday_term_is_said_not_to_recall_its_card_alone(ome, library):
    library.add("slim-images", "docker")
    assert "cannot recall the card alone" in ome.text("lint")
    assert ome.recalled("restart docker on the build machine") == []


def test_the_example_cards_get_no_advice(ome, library):
    library.add_examples()
    assert [line for line in ome.text("lint").splitlines() if line.startswith("  ")] == []


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"scope": "project"}, ["no-project-key"]),
        ({"paths": ["~/shop/web/*.sql"]}, ["absolute-path"]),
        ({"paths": ["/web/*.sql"]}, []),
    ],
)
def test_a_place_that_can_never_match_is_named(fields, expected):
    assert codes(**fields) == expected


@pytest.mark.parametrize(
    ("front", "expected"),
    [
        ("summary: PR #42 broke it", {"cut-at-comment"}),
        ("summary: It broke # as agreed\nowner: payments", set()),
        ("summary: |\n  - see PR #42", set()),
        ("summary: It broke\nrecall: {trigger: [goreleaser]}", {"unknown-field"}),
    ],
)
def test_what_is_typed_in_a_file_and_never_read_is_named(ome, library, front, expected):
    text = f"---\nschema: ome-card\nid: release\n{front}\n---\n## Full Rule\n\n```\nTag it.\n```\n"
    path = library.write("release.md", text)
    assert ome("lint")["counts"].keys() & {"cut-at-comment", "unknown-field"} == expected
    assert expected <= {note["code"] for note in ome("learn", path.rename(path.parents[2] / "new.md"))["advice"]}


@pytest.mark.parametrize(("source", "target", "warned"), [("wide", "narrow", True), ("narrow", "wide", False)])
def test_a_merge_that_narrows_a_lesson_says_so(ome, library, source, target, warned):
    library.add("wide", "signing key")
    library.add("narrow", "key rotation", scope={"level": "project", "projectKey": "github.com/acme/shop"})
    advice = ome("experience", "merge", source, "--target", target)["advice"]
    assert ("narrower-scope" in [note["code"] for note in advice]) == warned
