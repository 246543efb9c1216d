import json
import re
import tempfile

import pytest

from ome_hooks.curation.metrics import Outcome, metrics

REFUND, KAFKA = "fix the stripe refund webhook", "look into the kafka consumer lag"
CARDS = [
    {"id": "refunds", "summary": "Refunds.", "rule": "Once.", "recall": {"triggers": ["stripe refund webhook"]}},
    {"id": "kafka", "summary": "Lag.", "rule": "Scale.", "recall": {"triggers": ["kafka consumer lag"]}},
]


def case(name, prompt, *expected, **more):
    return {"id": name, "prompt": prompt, "expectedCards": list(expected)} | more


@pytest.fixture
def run(ome, home):
    def run(cases, *arguments, save_as=None, cards=CARDS):
        (home / "suite.json").write_text(json.dumps({"name": "small", "experiences": cards, "cases": cases}))
        status, out, _ = ome.run("eval", "recall", "--suite", "suite.json", "--json", *arguments)
        assert status == (0 if json.loads(out)["ok"] else 1)
        if save_as:
            (home / save_as).write_text(out)
        return json.loads(out)

    return run


def test_figures_match_a_count_by_hand():
    def outcome(expected, shown, **more):
        return Outcome(id="x", prompt="", expected_cards=expected, returned_cards=shown, **more)

    outcomes = [
        outcome(["a"], ["b", "a"]),
        outcome(["a", "b"], ["a", "c"], allowed_extra_cards=["c"]),
        outcome(["a"], ["a", "z"], open_world=True),
        outcome([], ["z"], unexpected_cards=["a"], open_world=True),
        outcome([], ["a"], unexpected_cards=["a"], open_world=True),
    ]
    assert metrics(outcomes, 4) == {
        "cases": 5,
        "passRate": 0.4,
        "precision": 0.6,
        "recall": 0.75,
        "f1": 0.667,
        "negatives": 2,
        "falseRecalls": 1,
        "falseRecallRate": 0.5,
        "mrr": 0.833,
        "ndcg": 0.748,  # (0.631 + 1 / 1.631 + 1) / 3
        "cardsPerPrompt": 1.6,
    }


def test_a_report_breaks_down_by_tag_and_names_each_fault(run, ome):
    report = run([case("hit", REFUND, "refunds", tags=["good"]), case("mixed-up", KAFKA, "refunds", tags=["bad"])])
    assert (report["ok"], report["byTag"]["good"]["f1"], report["byTag"]["bad"]["f1"]) == (False, 1, 0)
    assert "missed refunds; wrong kafka" in ome.run("eval", "recall", "--suite", "suite.json")[1]


def test_floors_decide_instead_of_single_cases(run):
    cases = [case("hit", REFUND, "refunds"), case("miss", "hello", "kafka")]
    assert run(cases, "--min-recall", "0.5")["ok"]
    assert run(cases, "--min-recall", "0.5", "--min-f1", "0.9")["belowFloor"] == ["f1"]


def test_each_case_gets_what_the_hook_would_show(run, hook, library):
    prompts = [REFUND, f"{REFUND}. Also, {KAFKA}", f"<task-notification>{REFUND}", f"ome match '{REFUND}'", "thanks"]
    report = run([case(str(number), prompt) for number, prompt in enumerate(prompts)])
    for card in CARDS:
        library.add(card["id"], title=card["id"], **{key: card[key] for key in ("summary", "rule", "recall")})
    shown = [re.findall(r"experience show (\S+)", hook.context(prompt)) for prompt in prompts]
    assert [row["returnedCards"] for row in report["cases"]] == shown
    assert shown[0] == ["refunds"]


def test_the_users_cards_and_settings_count_only_when_asked_for(run, ome, library, repository):
    root, shelf = repository()
    library.add("mine", "stripe refund webhook")
    shelf.add("ours", "kafka consumer lag")
    ome("config", "set", "retrieval.maxCards", "1")
    cases = [case("a", REFUND), case("b", KAFKA, cwd=str(root))]
    apart, own = run(cases), run(cases, "--use-current-library")
    assert (apart["limit"], [row["returnedCards"] for row in apart["cases"]]) == (4, [["refunds"], ["kafka"]])
    assert (own["limit"], [row["returnedCards"] for row in own["cases"]]) == (1, [["mine"], ["ours"]])


def test_a_run_leaves_nothing_behind(run, home, library, tmp_path, monkeypatch):
    library.add("mine", "stripe refund webhook")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before = set(tmp_path.rglob("*"))
    assert run([case("hit", REFUND, "refunds")])["ok"]
    assert set(tmp_path.rglob("*")) - before == {home / "suite.json"}


def test_a_case_may_set_its_folder_and_threshold(run, repository):
    root, _ = repository()
    cards = [CARDS[0] | {"scope": {"level": "project", "project_key": "github.com/acme/shop"}}]
    cases = [case("in", REFUND, "refunds", cwd="shop"), case("out", REFUND)]
    assert run([*cases, case("strict", REFUND, cwd=str(root), threshold=100)], cards=cards)["ok"]


def test_cards_are_found_beside_a_suite_saved_on_windows(ome, home):
    (home / "suites").mkdir()
    (home / "suites/cards.json").write_text(json.dumps({"experiences": CARDS}), encoding="utf-16")
    suite = {"experiencesFile": "./cards.json", "cases": [case(1, REFUND, "refunds")]}
    (home / "suites/s.json").write_text(json.dumps(suite, indent=1), encoding="utf-8-sig", newline="\r\n")
    assert ome("eval", "recall", "--suite", "suites/s.json")["metrics"]["f1"] == 1


def test_an_expected_card_that_does_not_exist_is_pointed_out(run):
    assert "Did you mean refunds?" in run([case("typo", REFUND, "refund")])["warnings"][0]


@pytest.mark.parametrize(
    ("cases", "cards", "cause"),
    [
        ([], CARDS, "cases: List should have at least 1 item"),
        ([{"id": "a", "expectedCards": []}], CARDS, "cases.0.prompt"),
        ([{"id": "a", "prompt": "x", "expected": ["kafka"]}], CARDS, "cases.0: give expectedCards"),
        ([case("a", "x", "kafka", expectNoMatches=True)], CARDS, "contradicts"),
        ([case("a", "x"), case("a", "y")], CARDS, "case id 'a' 2 times"),
        ([case("a", "x")], [], "--use-current-library"),
        ([case("a", "x")], CARDS * 2, "card id 'refunds' 2 times"),
        ([case("a", "x")], [CARDS[0] | {"id": "../out"}], "experiences.0: id"),
    ],
)
def test_a_malformed_suite_names_the_item_and_field(run, cases, cards, cause):
    assert cause in run(cases, cards=cards)["error"]["message"]


def test_comparing_names_the_cases_that_changed(run, ome):
    cases = [case("refund", REFUND, "refunds"), case("lag", KAFKA, "kafka")]
    run(cases, cards=CARDS[:1], save_as="before.json")
    run([*cases, case("new", "hello")], save_as="after.json")
    better = ome("eval", "recall", "--compare", "before.json", "after.json")
    assert better["metrics"]["recall"] == {"before": 0.5, "after": 1, "delta": 0.5}
    assert ([row["id"] for row in better["improvements"]], better["notCompared"]) == (["lag"], ["new"])
    status, out, _ = ome.run("eval", "recall", "--compare", "after.json", "before.json")
    assert (status, "Worse: 1" in out) == (1, True)


def test_only_reports_of_one_suite_and_a_known_version_are_compared(run, ome, home):
    report = run([case("a", REFUND, "refunds")], save_as="a.json")
    run([case("a", KAFKA, "kafka")], save_as="b.json")
    (home / "newer.json").write_text(json.dumps(report | {"version": 2}))
    assert "no case in common" in ome.error("eval", "recall", "--compare", "a.json", "b.json")
    assert "is not a report" in ome.error("eval", "recall", "--compare", "a.json", "suite.json")
    assert "Upgrade" in ome.error("eval", "recall", "--compare", "a.json", "newer.json")
