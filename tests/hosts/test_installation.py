"""What the real hosts make of our registration."""

import json
import tomllib

from ome_hooks.context.frame import HEADING

PROMPT = "fix the refund webhook"


def report(host):
    found = json.loads(host.run("ome", "doctor", "--json").stdout)
    return found["checked"]["hosts"][0], "\n".join(found["warnings"])


def test_the_host_offers_the_skill_and_then_forgets_all_of_us(host, library):
    library.add("refunds", "refund webhook")
    host.install()
    assert "ome-save-lessons" in host.turn(PROMPT).sent(0)
    assert report(host)[0]["state"] == "working"

    host.environment["XDG_CACHE_HOME"] = str(host.home / "cache")  # the shared one must outlive this test
    (library.root / "indexes" / "cache-dir").unlink()
    host.run("ome", "uninstall")
    sent = host.turn(PROMPT).sent(0)
    assert HEADING not in sent
    assert "ome-save-lessons" not in sent
    assert not [*host.home.glob(".*/ome-hooks"), *host.home.glob(".hermes/plugins/ome")]
    if host.name == "codex":
        assert not {"hooks", "mcp_servers"} & tomllib.loads((host.home / ".codex/config.toml").read_text()).keys()


def test_approval_stays_with_the_user_of_codex(codex, library):
    library.add("refunds", "refund webhook")
    assert "/hooks" in codex.run("ome", "init").stdout
    assert HEADING not in codex.turn(PROMPT).sent(0)
    state, warnings = report(codex)
    assert (state["state"], state["trust"]) == ("waiting", "untrusted")
    assert "/hooks" in warnings

    codex.approve()
    state, _ = report(codex)
    assert (state["state"], state["trust"]) == ("waiting", "trusted")


def test_codex_keeps_trusting_other_hooks_and_ours_when_we_install_again(codex):
    groups = [{"hooks": [{"type": "command", "command": command}]} for command in ("ome hook run --json", "echo other")]
    (codex.home / ".codex/hooks.json").write_text(json.dumps({"hooks": {"UserPromptSubmit": groups}}))
    codex.approve()
    codex.run("ome", "init")
    assert [hook["command"] for hook in codex.hooks() if hook["trustStatus"] == "trusted"] == ["echo other"]
    assert report(codex)[0]["trust"] == "modified"

    codex.approve()
    codex.run("ome", "init", "--data-dir", "elsewhere")
    assert [hook["trustStatus"] for hook in codex.hooks()] == ["trusted"] * 5


def test_claude_code_loads_the_server(claude):
    claude.install()
    lines = claude.turn("hello", arguments=["--output-format", "stream-json", "--verbose"]).stdout.splitlines()

    [started] = [event for event in map(json.loads, lines) if event.get("subtype") == "init"]
    assert [server["name"] for server in started["mcp_servers"]] == ["ome"]


def test_a_deleted_program_blocks_no_prompt(host):
    host.run("ome", "init", "--provider", host.name)
    for name in (".codex/hooks.json", ".claude/settings.json", ".hermes/plugins/ome/launcher.json"):
        if (path := host.home / name).exists():
            path.write_text(path.read_text().replace("/bin/ome", "/deleted/ome"))
    host.approve()

    assert PROMPT in host.turn(PROMPT).sent(0)
