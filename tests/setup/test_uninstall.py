import shutil

import pytest

PERMISSION = "Bash(ome experience show *)"


def test_an_empty_home_keeps_only_the_library_and_is_told_where(ome, hook, library, snapshot, tmp_path):
    ome("init", "--provider", "all", "--examples")
    assert hook.context("the stripe refund webhook inserts a second row")
    [cache] = tmp_path.glob("cache/*/*")
    shutil.copytree(cache, cache.with_name("of-an-earlier-version"))

    assert str(library.root) in ome.text("uninstall")
    assert snapshot() == {}
    assert list((tmp_path / "cache").iterdir()) == []
    assert len(list(library.root.glob("experiences/active/*"))) == 12


@pytest.mark.parametrize(
    "settings",
    [
        "",
        "{}",
        '\ufeff{ "permissions": {"allow": []}, "hooks": {"Stop": []} }\r\n',
        f'{{"permissions": {{"allow": ["{PERMISSION}"]}}}}',
        '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo other"}]}]}}',
    ],
)
def test_every_file_is_as_before_to_the_byte(ome, file, snapshot, settings):
    file(".claude/settings.json").write(settings)
    file(".claude.json").write('{"history": "\\ud83d"}')
    file(".codex/config.toml").write('model = "x"  # mine')
    file(".hermes/config.yaml").write("plugins:\n    enabled: [ other ]  # mine\n")
    before = snapshot()
    ome("init", "--provider", "all")
    assert snapshot() != before

    ome("uninstall")
    assert snapshot() == before


def test_what_the_user_added_since_stays(ome, file):
    ome("init", "--provider", "all")
    settings, config = file(".claude/settings.json"), file(".codex/config.toml")
    settings.write(settings.json() | {"permissions": {"allow": [PERMISSION, "Bash(ls)"]}})
    config.write(f"# my note\n{config.path.read_text()}")
    notes = file(".hermes/plugins/ome/notes.txt").write("mine")
    ome("uninstall")

    assert settings.json() == {"permissions": {"allow": ["Bash(ls)"]}}
    assert config.path.read_text().strip() == "# my note"
    assert list(notes.path.parent.iterdir()) == [notes.path]


@pytest.mark.parametrize(
    ("name", "own", "added"),
    [
        (".codex/config.toml", 'model = "x"\n', "\n# my profile\n[profiles.fast]\nmodel = 'y'\n# last\n"),
        (".codex/config.toml", "", "# [mcp_servers.old]\n# command = 'old'"),
        (".codex/config.toml", '# ---\nmodel = "x"\n', "\n# ---\n# Profiles\n# ---\n[profiles.a]\nmodel = 'y'\n"),
        (".hermes/config.yaml", "model: x\n", "\n# my skin\nskin: dark\n"),
        (".hermes/config.yaml", "", "# nothing yet\n"),
        (".hermes/config.yaml", "plugins:\n  enabled:\n  # - foo\n", "skin: dark\n"),
        (".hermes/config.yaml", "plugins:\n  enabled:\n  # - foo\n  - a\n", "# my skin\nskin: dark\n"),
    ],
)
def test_comments_beside_our_entry_outlive_it(ome, file, name, own, added):
    config = file(name).write(own)
    ome("init", "--provider", "codex,hermes")
    config.write(config.path.read_text() + added)
    ome("uninstall")

    assert config.path.read_text().split() == (own + added).split()


@pytest.mark.parametrize(
    "config", ["toolsets: &l [a]\nplugins:\n  enabled: *l\n", "base: &b\n  enabled: [a]\nplugins:\n  <<: *b\n"]
)
def test_yaml_anchors_come_back(ome, file, config):
    path = file(".hermes/config.yaml").write(config).path
    ome("init", "--provider", "hermes")
    ome("uninstall")

    assert path.read_text() == config


def test_one_provider_can_be_removed_alone(ome):
    ome("init", "--provider", "all")
    ome("uninstall", "--provider", "codex")

    installed = {host["provider"]: host["installed"] for host in ome("hook", "status")["hosts"]}
    assert installed == {"codex": False, "claude": True, "hermes": True}
    assert ome("config", "get", "hooks.providers.codex.enabled")["value"] is False


def test_a_dry_run_removes_nothing(ome, snapshot):
    ome("init", "--provider", "all")
    before = snapshot()

    assert "would be removed" in ome.text("uninstall", "--dry-run")
    assert snapshot() == before


def test_without_an_installation_nothing_is_touched(ome, file, snapshot, library):
    file(".codex/hooks.json").write({"hooks": {"UserPromptSubmit": [{"hooks": [{"command": "ome hook run --json"}]}]}})
    file(".claude/settings.json").write("{broken")
    before = snapshot()

    assert "Nothing was registered" in ome.text("uninstall")
    assert snapshot() == before
    assert not library.root.exists()


def test_a_file_broken_since_is_refused_untouched(ome, file, snapshot):
    ome("init", "--provider", "claude")
    file(".claude/settings.json").write("{broken")
    before = snapshot()

    assert "settings.json is not valid JSON" in ome.error("uninstall")
    assert snapshot() == before


def test_the_user_hears_that_codex_will_ask_about_hooks_that_moved(ome, file):
    ome("init", "--provider", "codex")
    hooks = file(".codex/hooks.json")
    content = hooks.json()
    content["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": "echo later"}]})
    hooks.write(content)

    assert "will ask you to review" in ome.text("uninstall")
    assert hooks.commands("Stop") == ["echo later"]


def test_the_skill_of_oh_my_experience_steps_aside_and_comes_back_whole(ome, file, home, snapshot):
    for name in (".ome-skill.json", "SKILL.md", "references/my-notes.md"):
        file(f".codex/skills/oh-my-experience/{name}").write(name)
    unmarked = file(".claude/skills/oh-my-experience/SKILL.md").write("the user's own")
    before = snapshot()
    ome("init", "--provider", "codex,claude")

    assert [path.name for path in home.glob(".codex/skills/*")] == ["ome-save-lessons-and-recall-experience"]
    assert unmarked.path.exists()
    ome("uninstall")
    assert snapshot() == before
