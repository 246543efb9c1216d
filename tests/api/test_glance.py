from ome_hooks.api import glance
from ome_hooks.workspace import Workspace


def test_a_host_is_connected_only_once_it_has_called_the_hook(ome, hook, home):
    def state():
        return next(one["state"] for one in glance.connections(Workspace()) if one["provider"] == "claude")

    (home / ".claude").mkdir()
    assert state() == "not registered"
    ome("init", "--provider", "claude", "--yes")
    hook.context("good morning", provider="codex")
    assert state() == "waiting"
    hook.context("good morning", provider="claude")
    assert state() == "connected"
    (home / ".claude" / "settings.json").write_text("{")
    assert state() == "broken"
