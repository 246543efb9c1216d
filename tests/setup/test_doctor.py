import json
import shutil
from pathlib import Path

import pytest

from ome_hooks.usage import journal


@pytest.fixture
def doctor(ome):
    """The report, after `ome init` for Claude Code."""
    ome("init", "--provider", "claude")

    def run():
        status, out, _ = ome.run("doctor", "--json")
        report = json.loads(out)
        assert status == (1 if report["errors"] else 0)
        return report | {"said": "\n".join(report["errors"] + report["warnings"])}

    return run


def states(report):
    return {host["provider"]: host["state"] for host in report["checked"]["hosts"]}


def test_a_host_is_not_called_working_until_it_has_fired(doctor, hook, ome):
    assert "has not called the hook yet" in doctor()["said"]
    assert states(doctor()) == {"claude": "waiting"}

    hook.context("any prompt", provider="claude")
    assert states(doctor()) == {"claude": "working"}
    assert doctor()["checked"]["hosts"][0]["lastFired"]
    assert "Nothing is wrong" in ome.text("doctor")


def test_before_init_there_is_an_error_with_its_fix(ome, home):
    status, out, _ = ome.run("doctor")

    assert status == 1
    assert "Run `ome init`" in out
    assert list(home.iterdir()) == []


@pytest.mark.parametrize(
    ("script", "cause"),
    [(None, "not found"), ("#!/gone/python\n", "not found"), ("#!/bin/sh\necho {}\n", "did not recall")],
)
def test_the_registered_command_is_really_run(doctor, file, script, cause):
    program = file("old/ome")
    if script:
        program.write(script).path.chmod(0o755)
    settings = file(".claude/settings.json")
    content = settings.json()
    content["hooks"]["Stop"][0]["hooks"][0]["command"] = f"{program.path} hook run --provider claude || true"
    settings.write(content)

    [error] = doctor()["errors"]
    assert cause in error.replace("No such file", "not found")
    assert "ome init --provider claude" in error


def test_the_hermes_plugin_is_run_and_must_be_enabled(doctor, ome, file):
    ome("init", "--provider", "hermes")
    assert states(doctor())["hermes"] == "waiting"

    file(".hermes/config.yaml").write("plugins: {enabled: []}")
    assert "hermes plugins enable ome" in doctor()["errors"][0]


def test_hosts_that_would_ignore_the_hooks_are_errors(doctor, ome, file):
    ome("init", "--provider", "codex")
    for name, key in {".claude/settings.json": "disableAllHooks", ".codex/hooks.json": "version"}.items():
        file(name).write(file(name).json() | {key: True})

    report = doctor()
    assert states(report) == {"codex": "broken", "claude": "broken"}
    assert "'version'" in report["errors"][0]
    assert "disableAllHooks" in report["errors"][1]


def test_a_part_that_went_missing_is_named(doctor, file):
    file(".claude.json").write("{}")

    assert "Missing or out of date in Claude Code: MCP server" in doctor()["said"]


def test_another_ome_first_on_path_is_named(doctor, file, programs, monkeypatch):
    other = file("npm/ome").write("#!/bin/sh\n").path
    other.chmod(0o755)
    monkeypatch.setenv("PATH", f"{other.parent}:{programs}")

    assert f"Another `ome` comes first on PATH, so agents will run {other}" in doctor()["said"]


def test_invalid_settings_are_an_error_that_names_the_key(doctor, file):
    file(".oh-my-experience/config.json").write({"retrieval": {"maxCards": "many"}})

    assert "retrieval.maxCards" in doctor()["errors"][0]


def test_a_deadline_past_the_hosts_timeout_is_a_warning(doctor, ome):
    ome("config", "set", "retrieval.hookTimeoutMs", "30000")

    assert "retrieval.hookTimeoutMs is 30000" in doctor()["warnings"][0]


def test_the_hooks_errors_and_a_torn_line_are_shown(doctor, hook, library):
    hook(b"{bad", "--provider", "claude")
    with next(Path(journal.folder(str(library.root))).glob("*.jsonl")).open("ab") as segment:
        segment.write(b'\n{"v":1,"at":17')

    report = doctor()
    assert "the payload is not valid JSON" in report["said"]
    assert "torn lines (1)" in report["said"]
    assert report["ok"]


@pytest.mark.parametrize("hook_first", [False, True])
def test_a_damaged_index_is_rebuilt_and_reported(doctor, ome, hook, library, hook_first):
    library.add("refunds", "refund webhook")
    for index in Path(ome("index")["cache"]).glob("[!l]*.db"):  # not the lexicon, which takes seconds
        index.write_bytes(b"junk" * 2000)
    if hook_first:
        assert hook.context("fix the refund webhook")

    report = doctor()
    assert "A damaged index was rebuilt" in report["said"]
    assert (report["ok"], report["checked"]["experiences"]) == (True, 1)


@pytest.mark.parametrize(
    ("name", "status", "change", "level", "explained"),
    [
        ("README.md", "active", str, "warnings", "not read as cards: README.md"),
        ("refunds.md~", "active", str, "warnings", "not read as cards: refunds.md~"),
        ("._refunds.md", "active", str, "warnings", "not read as cards: ._refunds.md"),
        ("copy.md", "active", str, "errors", "has the same id"),
        ("refunds.md", "archived", lambda text: text.replace('"active"', "archived"), "warnings", "the same id"),
        ("renamed.md", "active", lambda text: text.replace("refunds", "b"), "warnings", "name it b.md"),
        ("b.md", "draft", lambda text: text.replace("refunds", "b"), "warnings", "lies in draft/"),
        ("b.md", "active", lambda text: f"<<<<<<< HEAD\n{text}=======\n>>>>>>> main\n", "errors", "conflict"),
        ("b.md", ".", str, "warnings", "Move it to active/"),
    ],
)
def test_an_untidy_library_is_explained(doctor, ome, library, name, status, change, level, explained):
    library.write(name, change(library.add("refunds", "refund webhook").read_text()), status)

    assert any(explained in line and name in line for line in doctor()[level])
    assert len(ome.recalled("fix the refund webhook")) == 1


def test_an_invalid_card_of_the_project_is_named(doctor, repository, monkeypatch):
    root, shelf = repository()
    card = shelf.write("broken.md", "no front matter")
    monkeypatch.chdir(root)

    assert doctor()["errors"][0].startswith(f"{card} is skipped")


def test_a_misspelt_setting_is_named_and_other_programs_keys_are_not(ome, library):
    library.add("widgets", "blue widget")
    config = {
        "retrieval": {"minscore": 50, "max_cards": 2},
        "recall": {"weights": {"w_exakt": 1, "w_lexical": 1}},
        "privacy": {"debugRawPromptTtlHours": 24},
        "hooks": {"providers": {"codex": {"enabled": False}}},
    }
    (library.root / "config.json").write_text(json.dumps(config))
    assert [warning for warning in ome("doctor")["warnings"] if "config.json" in warning] == [
        "retrieval.minscore in config.json is ignored. Rename it minScore.",
        "recall.weights.w_exakt in config.json is ignored. Rename it w_exact.",
    ]


def test_a_library_that_has_gone_is_still_missed_after_a_prompt(doctor, ome, hook, home):
    ome("init", "--no-hook", "--examples", "--data-dir", home / "lessons")
    (home / "lessons").rename(home / "elsewhere")
    hook.context("stripe sent a refund twice")
    assert "There is no library" in doctor()["said"]


def test_settings_that_are_no_json_stop_neither_the_checks_nor_uninstalling(doctor, ome, library, home):
    (library.root / "config.json").write_text('{"retrieval": {"maxCards": 3,},}')
    assert "config.json is not valid JSON" in doctor()["said"]
    assert states(doctor()).keys() == {"claude"}
    (home / ".codex" / "ome-hooks").mkdir(parents=True)
    # Another host's receipt keeps the uninstall from deleting the cache, which the other tests share.
    shutil.copy(home / ".claude/ome-hooks/receipt.json", home / ".codex/ome-hooks")
    assert [host["provider"] for host in ome("uninstall", "--provider", "claude")["hosts"]] == ["claude"]
