import json
import shlex
import shutil
from pathlib import Path

import pytest

PEER_RUN = "2027-01-02T14-51-02-463Z-manual"
RELEASE = {
    "title": "发版前先跑验证",
    "summary": "单元测试不覆盖打包产物。",
    "rule": "先跑 make release-gate。",
    "criteria": {"use_when": ["准备发布新版本时"]},
    "recall": {"triggers": ["发版验证"], "aliases": {"en": ["release gate"]}, "confidence": "high"},
}


def lesson(name, **fields):
    return {"id": name, "title": f"About {name}", "summary": "It matters.", "rule": f"Handle {name}.", **fields}


@pytest.fixture
def run(ome):
    return ome("reflect", "start")["runId"]


@pytest.fixture
def file(home):
    def write(content, name="candidates.json"):
        (home / name).write_text(json.dumps(content))
        return home / name

    return write


def test_a_project_card_goes_from_candidate_to_recall(ome, repository, monkeypatch):
    root, _ = repository()
    monkeypatch.chdir(root)
    (root / "candidates.json").write_text(json.dumps({"candidates": [RELEASE]}))

    def typed(line):
        return ome(*shlex.split(line)[1:])

    typed("ome project init")
    run = typed('ome reflect start --scope project --focus "发版验证"')["runId"]
    (candidate,) = typed(f"ome reflect candidates {run} --scope project --from-file candidates.json")["candidates"]
    typed(f"ome reflect decide {run} {candidate['id']} --scope project --action approve")
    (draft,) = typed(f"ome reflect apply {run} --scope project")["drafts"]
    assert ome.recalled("帮我做发版验证") == []
    card = typed(f"ome experience promote {draft['id']} --scope project")
    assert (card["aliases"], card["confidence"]) == ({"en": ["release gate"]}, "high")
    assert card["origin"]["projectKey"] == "github.com/acme/shop"
    assert ome.recalled("帮我做发版验证") == [draft["id"]]
    assert typed(f"ome experience show {draft['id']} --scope project --section rule")["content"] == RELEASE["rule"]


def test_a_global_card_scoped_to_a_project_is_recalled_there_alone(ome, repository, run):
    root, _ = repository("repo", "git@github.com:example/repo.git")
    options = """--title "这个仓库的发版检查" --summary "发布前必须跑本仓库的发版 gate。"
        --rule "声称发版就绪前，先跑项目发版验证。" --triggers "发版验证"
        --scope-level project --project-key "github.com/example/repo" --module-path "." """
    name = ome("reflect", "add", run, *shlex.split(options))["candidate"]["id"]
    ome("reflect", "decide", run, name, "--action", "approve")
    ome("reflect", "apply", run)
    ome("experience", "promote", name)
    assert ome.recalled("帮我做发版验证", "--cwd", root) == [name]
    assert ome.recalled("帮我做发版验证", "--cwd", repository()[0]) == []
    assert not (root / ".oh-my-experience").exists()


def test_each_decision_is_applied_once_and_a_dry_run_applies_none(ome, library, run, file):
    library.add("existing", "blue widget")
    names = ["kept", "dropped", "reworded", "joined", "folded", "open"]
    ome("reflect", "candidates", run, "--from-file", file([lesson(name, triggers=[f"{name} term"]) for name in names]))
    for name, *decision in [
        ("kept", "reject"),
        ("kept", "approve"),
        ("dropped", "reject", "--reason", "too generic"),
        ("reworded", "rewrite", "--rewrite-file", file({"rule": "Better.", "recall": {"risk": "high"}}, "new.json")),
        ("joined", "merge", "--target", "existing"),
        ("folded", "merge", "--target", "kept"),
    ]:
        ome("reflect", "decide", run, name, "--action", *decision)
    plan = ome("reflect", "apply", run, "--dry-run")
    assert [len(plan[key]) for key in ("drafts", "merges", "skipped", "errors")] == [2, 2, 2, 0]
    assert len(ome("experience", "list")["experiences"]) == 1

    ome("reflect", "apply", run)
    assert ome("reflect", "apply", run)["drafts"] == []
    made = {card["id"]: card for card in ome("experience", "list")["experiences"]}
    assert {name: card["rule"] for name, card in made.items()} == {
        "existing": "Do the careful thing.\n\nHandle joined.",
        "kept": "Handle kept.\n\nHandle folded.",
        "reworded": "Better.",
    }
    assert (made["existing"]["triggers"], made["reworded"]["risk"]) == (["blue widget", "joined term"], "high")
    assert f"decide {run} open" in ome.text("reflect", "resume", run)


def test_nothing_is_applied_while_one_decision_cannot_be(ome, library, run, file):
    library.add("taken", "blue widget")
    ome("reflect", "candidates", run, "--from-file", file([lesson("free"), lesson("taken")]))
    for name in ("free", "taken"):
        ome("reflect", "decide", run, name, "--action", "approve")
    assert "another card taken" in ome.error("reflect", "apply", run)
    assert [card["id"] for card in ome("experience", "list")["experiences"]] == ["taken"]


def test_an_approval_does_not_pass_to_a_candidate_that_replaced_the_approved_one(ome, run, file):
    ome("reflect", "candidates", run, "--from-file", file([lesson("one")]))
    ome("reflect", "decide", run, "one", "--action", "approve")
    ome("reflect", "candidates", run, "--from-file", file([lesson("one", rule="Something else.")]))
    assert ome("reflect", "apply", run)["drafts"] == []


def test_an_audit_is_kept_when_given(ome, run, file):
    audit = {"sourceCoverage": "manual", "searchedSources": ["notes"]}
    ome("reflect", "candidates", run, "--from-file", file({"audit": audit, "candidates": []}))
    ome("reflect", "add", run, "--title", "T", "--summary", "S", "--rule", "R", "--allow-incomplete-audit")
    assert ome("reflect", "show", run)["audit"] == audit


def test_a_run_of_oh_my_experience_opens_and_goes_on(ome, library):
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "ome-library", library.root)
    (run,) = ome("reflect", "list")["retrospectives"]
    assert (run["state"], len(run["candidates"]), run["auditIncomplete"]) == ("applied_to_drafts", 8, False)
    assert ome("review", "--list")["pending"] == []
    ome("reflect", "decide", PEER_RUN, "always-write-tests-42667cf4", "--action", "approve")
    assert [card["triggers"] for card in ome("reflect", "apply", PEER_RUN)["drafts"]] == [["write code"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([lesson("a"), {"title": "T", "summary": "S"}], "candidate 2: rule: Field required"),
        ([lesson("a"), lesson("b", recall={"risk": "huge"})], "candidate 2: risk"),
        ([lesson("a", rule="  ")], "candidate 1: rule"),
        ([lesson("a", rule="\ud800")], "not valid Unicode"),
        ([lesson("a", rule="word " * 60_000)], "256 KB"),
        ([lesson("a"), lesson("a", rule="Other.")], "candidate 2: id"),
        ([lesson("../a")], "candidate 1: id"),
        (["text"], "candidate 1 must be an object"),
        ({"cards": []}, "must hold a list"),
    ],
)
def test_a_malformed_file_names_the_item_and_field_and_writes_nothing(ome, run, file, content, message):
    ome("reflect", "candidates", run, "--from-file", file([lesson("earlier")]))
    assert message in ome.error("reflect", "candidates", run, "--from-file", file(content))
    assert [candidate["id"] for candidate in ome("reflect", "show", run)["candidates"]] == ["earlier"]


def test_a_misspelled_field_is_pointed_out(ome, run, file):
    advice = ome("reflect", "candidates", run, "--from-file", file([lesson("a", recall={"trigers": ["x"]})]))["advice"]
    assert ("unknown-field", "recall.trigers") in [(note["code"], note["field"]) for note in advice]


def test_an_unknown_run_or_candidate_lists_near_names_and_creates_nothing(ome, library, run, file):
    ome("reflect", "candidates", run, "--from-file", file([lesson("release-gate")]))
    before = {path: path.read_bytes() for path in library.root.rglob("*") if path.is_file()}
    assert f"Did you mean {run}?" in ome.error("reflect", "candidates", run[:-1], "--from-file", "candidates.json")
    assert "There is no run" in ome.error("reflect", "apply", "../..")
    assert "mean release-gate?" in ome.error("reflect", "decide", run, "relase-gate", "--action", "approve")
    assert "no card" in ome.error("reflect", "decide", run, "release-gate", "--action", "merge", "--target", "nope")
    assert {path: path.read_bytes() for path in library.root.rglob("*") if path.is_file()} == before


def test_a_run_of_a_newer_version_is_refused_and_left_alone(ome, library, run):
    (stored := library.root / "retrospectives" / run / "candidates.json").write_text('{"version": 2}')
    assert "Upgrade" in ome.error("reflect", "add", run, "--title", "T", "--summary", "S", "--rule", "R")
    assert stored.read_text() == '{"version": 2}'
