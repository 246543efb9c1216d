"""The repository as a plugin marketplace."""

import pytest

from ome_hooks.context.frame import HEADING
from tests.hosts.rig import HERE, isolation

REPOSITORY = HERE.parents[1]
SKILL = "ome-save-lessons-and-recall-experience"


@pytest.fixture(params=["codex", "claude"])
def with_plugin(request, library):
    host = request.getfixturevalue(request.param)
    library.add("refunds", "refund webhook")
    if host.name == "codex":
        if not isolation():
            pytest.skip("with plugins on, Codex tries to fetch a catalogue, and this machine allows no namespace")
        host.configure(features={"plugins": True, "apps": False, "daemon_auto_start": False})
    host.run(host.binary, "plugin", "marketplace", "add", REPOSITORY)
    host.run(host.binary, "plugin", "add" if host.name == "codex" else "install", "ome@ome-hooks")
    host.approve()
    return host


def test_the_plugin_alone_brings_the_frame_the_skill_and_the_server(with_plugin):
    sent = with_plugin.turn("fix the refund webhook").sent(0)

    assert sent.count(HEADING) == 1
    assert SKILL in sent
    assert "ome" in with_plugin.run(with_plugin.binary, "mcp", "list").stdout


def test_plugin_and_settings_together_give_one_frame(with_plugin):
    with_plugin.install()

    assert with_plugin.turn("fix the refund webhook").sent(0).count(HEADING) == 1


@pytest.mark.parametrize("folder", [".", "adapters"])
def test_claude_code_finds_the_manifests_valid(claude, folder):
    assert "Validation passed" in claude.run(claude.binary, "plugin", "validate", REPOSITORY / folder).stdout
