import tomllib
from pathlib import Path

import pytest

CASES = tomllib.loads(Path(__file__).with_name("signal_cases.toml").read_text(encoding="utf-8"))
OWN_SIGNAL = '[cutover]\nreason = "moves traffic"\nnarrow = true\nwhen = [["flip | 切", "traffic | 流量"]]\n'


def raised(ome, prompt):
    return [signal["id"] for signal in ome("match", prompt, "--explain")["envelope"]["ruleSignals"]]


def rejection(ome, prompt):
    return ome("match", prompt, "--explain")["diagnostics"]["candidates"][0]["rejectionReason"]


def test_every_signal_has_cases(ome):
    assert {signal["id"] for signal in ome("signal", "list")["signals"]} == CASES.keys()


@pytest.mark.parametrize("name", CASES)
def test_a_signal_is_raised_by_its_wording_and_not_by_lookalikes(ome, name):
    assert [prompt for prompt in CASES[name]["raises"] if name not in raised(ome, prompt)] == []
    assert [prompt for prompt in CASES[name]["silent"] if name in raised(ome, prompt)] == []


def test_a_negative_signal_cancels_its_target_only_in_its_own_sentence(ome):
    assert "explicit_execute" not in raised(ome, "just explain how to fix it")
    assert "explicit_execute" in raised(ome, "Just explain the first error. Fix the second one.")


@pytest.mark.parametrize(
    ("fields", "prompt", "reason"),
    [
        ({"engine_hints": {"positive": ["ui_surface"]}}, "", "requiredSignals:ui_surface"),
        ({"engine_hints": {"positive": ["ui_surface"]}}, ", in the browser", None),
        ({"engine_hints": {"negative": ["ui_surface"]}}, ", in the browser", "blockedSignals:ui_surface"),
        (
            {"engine_hints": {"required_all": ["ui_surface", "git_operation"]}},
            ", in the browser",
            "requiredAllSignals:git_operation",
        ),
        ({"engine_hints": {"positive": ["no_such_signal"]}}, "", None),
        ({"criteria": {"intent_modes": {"exclude": ["review"]}}}, ", please review", "intentModes.exclude:review"),
        ({"criteria": {"intent_modes": {"include": ["review"]}}}, "", "intentModes.include:review"),
    ],
)
def test_hints_and_intent_modes_gate_a_card(ome, library, fields, prompt, reason):
    library.add("keys", "rotate the signing key", **fields)
    assert rejection(ome, f"rotate the signing key{prompt}") == reason


def test_only_a_narrow_signal_recalls_a_card_alone(ome, library):
    library.add("staging", "逐个核对", engine_hints={"positive": ["worktree_diff_operation"]})
    library.add("history", "线性历史", engine_hints={"positive": ["git_operation"]})
    assert ome.recalled("git push") == []
    assert ome.recalled("commit my changes") == ["staging"]


def test_a_projects_own_signal_affects_only_its_cards(ome, library, repository):
    root, project = repository()
    project.add("theirs", "canary weights", engine_hints={"positive": ["cutover"]})
    library.add("mine", "ingress annotations", engine_hints={"positive": ["cutover"]})
    (project.root / "signals.toml").write_text(OWN_SIGNAL, encoding="utf-8")
    assert ome.recalled("今晚把流量切过去", "--cwd", root) == ["theirs"]


@pytest.mark.parametrize(("version", "known"), [(1, True), (2, False)])
def test_a_signals_file_may_state_its_version(ome, library, version, known):
    library.add("keys", "rotate the signing key")
    (library.root / "signals.toml").write_text(f"version = {version}\n{OWN_SIGNAL}", encoding="utf-8")
    assert (len(ome("signal", "list")["signals"]) > len(CASES)) == known
    assert ("Upgrade ome" in str(ome("match", "rotate the signing key").get("warnings"))) != known


def test_a_broken_signals_file_is_named_and_recall_goes_on(ome, library):
    library.add("keys", "rotate the signing key")
    (library.root / "signals.toml").write_text("[cutover]\nwhen = 3\n")
    told = ome("match", "rotate the signing key")
    assert len(told["matches"]) == 1
    assert "signal cutover" in told["warnings"][0]
