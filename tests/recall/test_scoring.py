import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import labelled
from benchmarks.hookbench import card_markdown

REFUNDS = "refund-webhook-idempotency"
INDEXES = "postgres-index-concurrently"


def rows(ome, prompt, *flags):
    return {row["id"]: row for row in ome("match", prompt, "--explain", *flags)["diagnostics"]["candidates"]}


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("为什么 stripe 退款 webhook 会插入两行？", [REFUNDS]),
        ("ｓｔｒｉｐｅ退款ｗｅｂｈｏｏｋ重复了", [REFUNDS]),
        ("our webhooks for refunds keep inserting duplicates", [REFUNDS]),
        ("线上订单表查询很慢，给 customer_id 加个索引", [INDEXES]),
        ("add a postgres index on orders, then fix the refund webhook", [INDEXES, REFUNDS]),
        ("add a postgres index on orders, but don't touch the refund webhook", [INDEXES]),
        ("给 postgres 大表加索引，不要动退款 webhook", [INDEXES]),
        ("add an index.ts that re-exports the components", []),
        ("thanks, go on", []),
        ("", []),
    ],
)
def test_prompts_recall_the_cards_that_apply(ome, library, prompt, expected):
    library.add_examples()
    assert sorted(ome.recalled(prompt or " ")) == expected


def test_a_task_is_found_before_or_after_a_pasted_log(ome, library):
    library.add_examples()
    log = "".join(f"12:00:{n % 60:02} INFO worker {n} heartbeat ok\n" for n in range(30_000))
    task = "the stripe refund webhook inserted a duplicate row, fix it\n"
    assert ome.recalled(log + task) == ome.recalled(task + log) == [REFUNDS]


@pytest.mark.parametrize(("term", "prompt"), [("用户身份", "校验用户身份失败"), ("退款", "退款失败了")])
def test_a_chinese_term_is_found_inside_a_sentence(ome, library, term, prompt):
    library.add("card", term)
    assert ome.recalled(prompt) == ["card"]


def test_a_term_is_found_inside_an_identifier(ome, library):
    library.add("duplicate-key", "duplicate key")
    assert ome.recalled("DuplicateKeyException again") == ["duplicate-key"]


def test_a_generic_term_cannot_carry_a_card(ome, library):
    for name in ("rebase-care", "stash-care", "tag-care"):
        library.add(name, "git")
    assert ome.recalled("git status") == []


def test_an_ignore_when_phrase_rejects(ome, library):
    library.add("keys", "rotate the signing key", criteria={"ignore_when": ["in the sandbox"]})
    row = rows(ome, "rotate the signing key in the sandbox")["keys"]
    assert row["rejectionReason"] == "negativeTriggers:in the sandbox"


def test_examples_raise_a_score_and_near_misses_lower_it(ome, library):
    prompt, scores = "the invoice totals drift by a cent in the ledger export", []
    for added in ({"near_misses": [prompt]}, {}, {"examples": [prompt]}):
        library.add("money", "invoice", "ledger", recall=added)
        scores.append(rows(ome, prompt)["money"]["score"])
    assert scores[0] < scores[1] < scores[2]


def test_a_card_that_is_switched_off_is_never_recalled(ome, library):
    library.add("keys", "rotate the signing key", recall={"policy": "off"})
    assert ome.recalled("rotate the signing key") == []


@pytest.mark.parametrize("weight", ["w_exact", "w_glossary_semantic", "w_lexical"])
def test_each_weight_scales_its_channel(ome, library, weight):
    library.add("limits", "rate limit", "webhook", summary="Throttle the retries of a delivery.")
    prompt = "webhook 重试太多，加个限流"
    calibrated = rows(ome, prompt)["limits"]["score"]
    ome("config", "set", f"recall.weights.{weight}", "0")
    assert rows(ome, prompt)["limits"]["score"] < calibrated


CARDS = labelled.variants("web-team")["examples"]
CASES = [case for case in labelled.cases("web-team")["cases"] if case["expectedCards"]]


@settings(max_examples=20)
@given(st.sampled_from(CASES), st.lists(st.sampled_from(CARDS), min_size=1, max_size=40))
def test_adding_cards_never_changes_a_score(ome, library, case, others):
    for path in library.root.glob("experiences/active/*"):
        path.unlink()
    for card in CARDS:
        if card["id"] in case["expectedCards"]:
            library.write(f"{card['id']}.md", card_markdown(card))
    alone = {name: row["score"] for name, row in rows(ome, case["prompt"]).items()}
    for card in others:
        library.write(f"{card['id']}.md", card_markdown(card))
    among_others = rows(ome, case["prompt"], "--limit", "30")
    assert {name: among_others[name]["score"] for name in alone} == alone


@pytest.mark.parametrize(
    ("terms", "prompt", "recalled"),
    [
        (["导出报表"], "不要导出报表", False),
        (["导出报表"], "不要改导出报表，只改按钮颜色", False),
        (["不要分叉召回", "适配层"], "接入新的 agent，不要分叉召回", True),
        (["git push --force"], "git push", False),
        (["git push --force"], "git push --force to my branch", True),
        (["redis"], "the checkout page is slow, cache the product list in redis", True),
        (["kafka", "offset"], "fix redis and kafka", True),
        (["HTTP 429", "backoff", "jitter"], "we keep getting HTTP 429 from the geocoder", True),
        (["too many requests", "backoff", "jitter"], "the geocoder answers Too Many Requests", True),
        (["refund webhook"], "fix the refund webhook and leave the docs alone", True),
        (["refund webhook"], "fix the docs and leave the refund webhook alone", False),
        ([".env"], "where is .env", True),
        ([".env"], "which env is this", False),
        (["prisma generate", "P2021"], "I get P2021 after the schema change", True),
        (["安装依赖、锁文件、幽灵依赖"], "帮我安装依赖", True),
        (["#build"], "cannot resolve #build", True),
        (["#build"], "speed up the build", False),
    ],
)
def test_a_card_of_few_words_follows_its_terms(ome, library, terms, prompt, recalled):
    library.add("card", *terms)
    assert bool(ome.recalled(prompt)) == recalled


@pytest.mark.parametrize(
    ("prompt", "recalled"),
    [
        ("fix the footer. Don't touch the docs, the seeds, or the refund webhook", False),
        ("don't touch the docs, fix the refund webhook or revert it", True),
        ("改一下页脚，不要动文档、退款 webhook", False),
        ("退款 webhook、文档先不管，改一下页脚", False),
        ("leave the refund webhook alone and fix the footer of the page", False),
        ("Fix the footer.\nOut of scope: the refund webhook", False),
        ("Fix the footer.\n\nDo not touch:\n\n- the docs.\n- the refund webhook", False),
        ("Do not touch:\n- the docs\n\nFix the refund webhook", True),
        ("Notes\n- Out of scope: the docs\n- Fix the refund webhook", True),
        ("Notes\n- Out of scope:\n  - the docs\n- Fix the refund webhook", True),
        ("The docs are out of scope: fix the refund webhook", True),
        ("不要让退款 webhook 重复入库", True),
        ("不要忘了退款 webhook", True),
        ("## Out of scope\n\n1. the docs\n2. the refund webhook\n\nFix the footer", False),
        ("**Out of scope:**\n• the refund webhook\n\nFix the footer", False),
        ("Out of scope: the docs, the refund webhook", False),
        ("Don't touch: the UI, just fix the refund webhook", True),
        ("Out of scope: the UI, fix the refund webhook", True),
        ("don't use polling, use the refund webhook or a queue", True),
        ("不要改：前端，只修复退款回调", True),
        ("修复退款回调、数据库迁移先不管", True),
        ("不是前端问题、是退款回调重复了", True),
        ("if we leave the refund webhook alone it pays out twice", True),
    ],
)
def test_what_a_prompt_rules_out_reaches_to_the_end_of_its_list(ome, library, prompt, recalled):
    library.add_examples()
    assert (REFUNDS in ome.recalled(prompt)) == recalled


@pytest.mark.parametrize("joint", [". ", ", and ", ", then ", " also ", "，另外 "])
def test_another_task_in_the_prompt_costs_a_card_nothing(ome, library, joint):
    library.add_examples()
    task = "orders lookup by customer needs an index"
    both = rows(ome, f"restyle the navbar dropdown in tailwind{joint}{task}")
    assert both[INDEXES]["score"] >= rows(ome, task)[INDEXES]["score"]


def test_a_sentence_that_speaks_against_a_card_is_not_another_task(ome, library):
    library.add("keys", "signing key", "vault", criteria={"ignore_when": ["throwaway keys of the sandbox tenant"]})
    task = "replace the signing key"
    assert rows(ome, f"{task}. The sandbox tenant is a throwaway")["keys"]["score"] < rows(ome, task)["keys"]["score"]
