import json
import os
import pty
import subprocess

import pytest
import tomlkit
import yaml

from ome_hooks.setup import installation
from tests.conftest import OME, Shelf

EVENTS = ["UserPromptSubmit", "SessionStart", "Stop", "PostToolUse"]
FORMER = "ome hook run --json --data-dir /home/dev/.oh-my-experience"


def group(*commands):
    return {"hooks": [{"type": "command", "command": command} for command in commands]}


def ours(provider):
    return f"{OME} hook run --provider {provider} || true"


def test_only_the_hosts_that_are_found_are_registered(ome, home, programs):
    (home / ".claude").mkdir()
    (programs / "hermes").symlink_to("/bin/sh")

    assert [host["provider"] for host in ome("init")["hosts"]] == ["claude", "hermes"]
    assert not (home / ".codex").exists()
    assert ome("config", "get")["hooks"]["providers"] == {"claude": {"enabled": True}, "hermes": {"enabled": True}}


def test_the_library_is_laid_out_and_stays_empty_unless_examples_are_asked_for(ome, library):
    assert "No host was found" in ome.text("init")
    assert list((library.root / "experiences/active").iterdir()) == []

    assert ome("init", "--examples")["cards"] == 12
    assert ome.recalled("the stripe refund webhook inserts a second row") == ["refund-webhook-idempotency"]


def test_examples_never_replace_a_card_or_bring_back_an_archived_one(ome, library):
    edited = library.add("retry-with-backoff", "my own words")
    library.add("store-times-in-utc", "clock", status="archived")

    assert len(ome("init", "--examples")["examples"]) == 10
    assert "my own words" in edited.read_text()


def test_data_dir_becomes_the_library_of_every_ome_and_stays_out_of_the_hook(ome, home, provider, hooks_file):
    ome("init", "--provider", provider, "--data-dir", "notes/cards")

    assert ome("config", "get", "dataDir")["value"] == str(home / "notes/cards")
    assert hooks_file.commands() == [ours(provider)]


def test_a_library_chosen_by_a_variable_does_not_outlast_it(ome, home, library, monkeypatch):
    monkeypatch.setenv("OME_HOME", str(home / "trial"))
    ome("init")
    monkeypatch.delenv("OME_HOME")

    assert ome("config", "get", "dataDir")["value"] == str(library.root)


def test_a_dry_run_names_the_files_and_writes_nothing(ome, home):
    assert ".codex/hooks.json: hooks" in ome.text("init", "--provider", "all", "--dry-run", "--examples")
    assert list(home.iterdir()) == []


def test_no_hook_touches_no_host(ome, snapshot):
    ome("init", "--provider", "all", "--no-hook")

    assert snapshot() == {}


def test_an_unknown_provider_is_refused(ome):
    assert "'cursor'. Give one of codex, claude, hermes, all" in ome.error("init", "--provider", "codex,cursor")


def test_on_a_terminal_it_asks_first(home):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\n")
    done = subprocess.run([OME, "init", "--provider", "claude"], stdin=terminal, stdout=terminal, timeout=60)
    shown = os.read(keyboard, 10_000)
    os.close(keyboard)
    os.close(terminal)

    assert b"settings.json" in shown
    assert (done.returncode, list(home.iterdir())) == (1, [])


def test_without_a_terminal_it_never_waits(home):
    with subprocess.Popen([OME, "init", "--provider", "claude"], stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0
    assert (home / ".claude/settings.json").exists()


def test_other_hooks_keep_their_order_and_ours_is_added_once(ome, provider, hooks_file):
    hooks_file.write({"hooks": {event: [group("echo other"), group("chrome hook run")] for event in EVENTS}})
    ome("init", "--provider", provider)
    ome("init", "--provider", provider)

    for event in EVENTS:
        assert hooks_file.commands(event) == ["echo other", "chrome hook run", ours(provider)]
        assert hooks_file.json()["hooks"][event][2]["hooks"][0]["timeout"] == 5


def test_the_entry_keeps_its_bytes_and_position_whatever_the_settings(ome, provider, hooks_file):
    ome("init", "--provider", provider)
    later = hooks_file.json()
    later["hooks"]["UserPromptSubmit"].append(group("echo later"))
    before = hooks_file.write(later).path.read_bytes()
    ome("config", "set", "retrieval.hookTimeoutMs", "900")

    assert ome("init", "--provider", provider, "--data-dir", "elsewhere")["hosts"][0]["changes"] == []
    assert hooks_file.path.read_bytes() == before


@pytest.mark.parametrize("former", [FORMER, "npx -y oh-my-experience@latest hook run", "'/a & b/ome' hook run --json"])
def test_an_entry_of_oh_my_experience_is_replaced_where_it_stands(ome, provider, hooks_file, former):
    hooks_file.write({"hooks": {"UserPromptSubmit": [group("echo a", former), group("echo b"), group(former)]}})
    ome("init", "--provider", provider)

    assert hooks_file.commands() == ["echo a", ours(provider), "echo b"]


def test_a_pipeline_of_the_users_own_is_left_alone(ome, provider, hooks_file):
    hooks_file.write({"hooks": {"UserPromptSubmit": [group("tee log | ome hook run")]}})
    ome("init", "--provider", provider)

    assert hooks_file.commands() == ["tee log | ome hook run", ours(provider)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_other_settings_and_their_style_are_kept(ome, file, encoding):
    own = {"env": {"GREETING": "你好"}, "permissions": {"allow": ["Bash(ls)"], "deny": ["Read(.env)"]}}
    saved = json.dumps(own, indent="\t", ensure_ascii=False).replace("\n", "\r\n").encode(encoding)
    settings = file(".claude/settings.json").write(saved)
    ome("init", "--provider", "claude")

    assert settings.json()["permissions"] == {
        "allow": ["Bash(ls)", "Bash(ome experience show *)"],
        "deny": ["Read(.env)"],
    }
    assert settings.path.read_bytes().startswith('{\r\n\t"env": {\r\n\t\t"GREETING": "你好"'.encode())


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".claude/settings.json", '{"env": {},}', "not valid JSON"),
        (".claude/settings.json", "[]", "holds no settings"),
        (".claude/settings.json", '{"hooks": {"Stop": {}}}', "hooks.Stop must hold a list"),
        (".claude.json", '{"a": ', "not valid JSON"),
        (".codex/config.toml", "model = ", "not valid TOML"),
        (".hermes/config.yaml", "api_key: [sk-secret\nb: 1", "not valid YAML"),
        (".codex/ome-hooks/receipt.json", '{"version": 2}', "Upgrade ome"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_nothing_changes(ome, file, snapshot, name, content, cause):
    file(name).write(content)
    before = snapshot()
    message = ome.error("init", "--provider", "all")

    assert name in message
    assert cause in message
    assert "sk-secret" not in message
    assert snapshot() == before


def test_a_settings_file_keeps_its_mode_and_its_symlink(ome, provider, hooks_file, file):
    real = file("dotfiles/hooks.json").write("{}")
    real.path.chmod(0o640)
    hooks_file.path.parent.mkdir()
    hooks_file.path.symlink_to(real.path)
    ome("init", "--provider", provider)

    assert hooks_file.path.is_symlink()
    assert (real.commands(), real.path.stat().st_mode & 0o777) == ([ours(provider)], 0o640)


@pytest.mark.parametrize(
    "config",
    [
        '# mine\nmodel = "x"\n',
        '# mine\n[mcp_servers.a]\ncommand = "a"\n[features]\nx = true\n[mcp_servers.b]\ncommand = "b"',
        '# mine\nmcp_servers = { a = { command = "a" } }\n',
        '# mine\nmcp_servers.a.command = "a"\nmodel = "x"\n[[hooks.Stop]]\nhooks = []\n',
    ],
)
def test_the_mcp_server_joins_any_shape_of_codex_configuration(ome, file, config):
    path = file(".codex/config.toml").write(config).path
    ome("init", "--provider", "codex")

    merged, own = tomlkit.parse(path.read_text()).unwrap(), tomlkit.parse(config).unwrap()
    server = merged["mcp_servers"].pop("ome")
    assert (server["command"], server["args"]) == (OME, ["mcp"])
    assert merged == {"mcp_servers": {}} | own
    assert path.read_text().startswith("# mine\n")
    ome("uninstall")
    assert path.read_text() == config


def test_someone_elses_server_of_our_name_is_left_alone(ome, file):
    own = {"mcpServers": {"ome": {"command": "microscopy"}}}
    state = file(".claude.json").write(own)

    assert "another MCP server named ome" in ome.text("init", "--provider", "claude")
    ome("uninstall")
    assert state.json() == own


@pytest.mark.parametrize(
    "config",
    [
        "# mine\n",
        "# mine\nmode: off\nplugins:\n",
        "# mine\nplugins:\n  enabled: [a]\n",
        "# mine",
        "# mine\nprompt: 'Post it to the\n  #general channel'\nmodel: x\n",
        "# mine\nagent:\n  prompt: |\n    Be brief.\ntoolsets: [\n    web,\n    # terminal,\n    file\n]\n",
        "# mine\ntoolsets: &list [a]\nplugins:\n  enabled: *list\n",
        "# mine\nplugins:\n  enabled: &none []\n  disabled: *none\n",
        "# mine\nbase: &base\n  enabled: [a]\nplugins:\n  <<: *base\n",
        "# mine\nbase: &base\n  enabled: [a]\nplugins: *base\n",
        "# mine\nplugins:\n  enabled:\n    - a\n  disabled:\n    - ome\n",
    ],
)
def test_the_plugin_joins_any_shape_of_hermes_configuration(ome, file, config):
    path = file(".hermes/config.yaml").write(config).path
    ome("init", "--provider", "hermes")

    merged, own = yaml.safe_load(path.read_text()), yaml.safe_load(config) or {}
    plugins = merged.pop("plugins")
    assert plugins["enabled"] == ["ome", *(own.pop("plugins", None) or {}).get("enabled", [])]
    assert not plugins.get("disabled")
    assert merged == own
    assert path.read_text().startswith("# mine\n")


def test_the_plugin_adds_one_line_to_hermes_configuration(ome, file):
    head, tail = "model:\n    name: x\nplugins:\n    enabled:\n", "        - a\n\n# Display\nskin: dark\n"
    path = file(".hermes/config.yaml").write(head + tail).path
    ome("init", "--provider", "hermes")

    assert path.read_text() == f"{head}        - ome\n{tail}"


def test_the_hosts_own_variables_move_their_folders(ome, home, monkeypatch):
    for variable in ("CODEX_HOME", "CLAUDE_CONFIG_DIR", "HERMES_HOME"):
        monkeypatch.setenv(variable, str(home / "moved" / variable))
    ome("init", "--provider", "all")

    assert sorted(path.name for path in home.iterdir()) == [".oh-my-experience", "moved"]
    assert len(list(home.glob("moved/*/skills/*/SKILL.md"))) == 3
    assert (home / "moved/CLAUDE_CONFIG_DIR/.claude.json").exists()


def test_an_upgrade_renews_our_files_and_spares_an_edited_one(ome, home, monkeypatch):
    ome("init", "--provider", "hermes")
    skill = next(home.glob(".hermes/skills/*/SKILL.md"))
    skill.write_text("my own")
    monkeypatch.setattr(installation, "program", lambda: "/bin/sh")

    assert "is not as we wrote it" in ome.text("init", "--provider", "hermes")
    assert "/bin/sh" in (home / ".hermes/plugins/ome/launcher.json").read_text()
    assert "stays, because it was edited" in ome.text("uninstall")
    assert skill.read_text() == "my own"


@pytest.fixture
def former_library(home, hooks_file):
    """A library that only the command line of oh-my-experience's hook names."""
    shelf = Shelf(home / "my lessons")
    shelf.add("widgets", "blue widget")
    hooks_file.write({"hooks": {"UserPromptSubmit": [group(f"ome hook run --json --data-dir '{shelf.root}'")]}})
    return str(shelf.root)


def test_the_library_of_a_replaced_hook_is_adopted(ome, provider, library, former_library):
    assert ome("init", "--provider", provider, "--dry-run")["dataDir"] == former_library
    assert not library.root.exists()
    assert ome("init", "--provider", provider)["warnings"] == []
    assert ome.recalled("blue widget") == ["widgets"]


@pytest.mark.parametrize("obstacle", ["cards", "option", "variable"])
def test_a_library_that_is_not_adopted_is_named(ome, provider, library, former_library, monkeypatch, obstacle):
    if obstacle == "cards":
        library.add("gadgets", "red gadget")
    elif obstacle == "variable":
        monkeypatch.setenv("OME_HOME", str(library.root))
    done = ome("init", "--provider", provider, *(["--data-dir", library.root] if obstacle == "option" else []))
    assert done["dataDir"] == str(library.root)
    assert f"ome init --data-dir '{former_library}'" in done["warnings"][0]
