"""The commands that are registered, run as the hosts run them."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from ome_hooks.adapters import hook_settings

from ome_hooks import __version__
from ome_hooks.context.frame import HEADING
from ome_hooks.hook import HOST_TIMEOUT_SECONDS
from ome_hooks.registration import Launcher
from ome_hooks.setup import installation
from tests.conftest import OME

ADAPTERS = Path(__file__).parents[2] / "adapters"
POWERSHELL = os.environ.get("POWERSHELL_BIN") or shutil.which("pwsh")
POWERSHELL_OFFLINE = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
PAYLOAD = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "修复退款回调"}, ensure_ascii=False)


def hooks(provider, launcher):
    entries = installation.host_setup(provider).entries(launcher)
    return [entry for entry in entries if isinstance(entry, hook_settings.Hook)]


def run(*command):
    environment = os.environ | {"PATH": f"{os.environ['PATH']}:/usr/bin:/bin"} | POWERSHELL_OFFLINE
    return subprocess.run(command, input=PAYLOAD, env=environment, capture_output=True, encoding="utf-8", timeout=60)


@pytest.fixture
def awkward_program(home, library):
    library.add("refunds", "退款回调")
    program = home / "O'Neil’s $HOME & 项目" / "ome"
    program.parent.mkdir()
    program.symlink_to(OME)
    return program


@pytest.mark.parametrize("windows", [False, True])
def test_codex_starts_it_from_any_path_and_is_not_blocked_once_it_is_deleted(awkward_program, windows):
    if windows and not POWERSHELL:
        pytest.skip("PowerShell is not installed: put pwsh on PATH, or set POWERSHELL_BIN")
    shell = [POWERSHELL, "-NoProfile", "-Command"] if windows else ["/bin/sh", "-c"]
    handler = hooks("codex", Launcher(str(awkward_program), 5, windows))[0].handler
    assert HEADING in run(*shell, handler["command"]).stdout

    awkward_program.unlink()
    gone = run(*shell, handler["command"])
    assert (gone.returncode, gone.stdout) == (0, "")


def test_claude_code_on_windows_needs_no_shell(awkward_program):
    handler = hooks("claude", Launcher(str(awkward_program), 5, windows=True))[0].handler

    assert HEADING in run(handler["command"], *handler["args"]).stdout


def test_a_windows_entry_is_known_again(provider):
    entry, groups = hooks(provider, Launcher(r"C:\Users\Ann O'Lee\.local\bin\ome.exe", 5, windows=True))[0], []
    entry.add(groups)
    entry.add(groups)
    assert len(groups) == 1

    entry.remove(groups, [])
    assert groups == []


def test_a_stub_python_on_path_is_never_used(ome, programs, provider, hooks_file, library):
    library.add("refunds", "退款回调")
    for name in ("python", "python3"):
        (programs / name).write_text("#!/bin/sh\nexit 49\n")
        (programs / name).chmod(0o755)
    ome("init", "--provider", provider)

    assert HEADING in run("/bin/sh", "-c", hooks_file.commands()[0]).stdout


def test_the_example_runs_through_the_hook_and_stays_out_of_the_library(ome, library):
    assert "(refund-webhook-idempotency)" in ome.text("hook", "try")
    assert not library.root.exists()


def test_the_marketplace_plugins_register_what_init_does(provider):
    shipped = json.loads((ADAPTERS / provider / "hooks.json").read_text())["hooks"]
    for groups in shipped.values():
        on_windows = groups[0]["hooks"][0].pop("commandWindows", None)
        assert on_windows == (hook_settings.powershell_command("ome", provider) if provider == "codex" else None)
    expected = {}
    for entry in hooks(provider, Launcher("ome", HOST_TIMEOUT_SECONDS, windows=False)):
        entry.add(expected.setdefault(entry.keys[-1], []))

    assert shipped == expected
    assert json.loads((ADAPTERS / f".{provider}-plugin/plugin.json").read_text())["version"] == __version__


@pytest.mark.parametrize(("line", "offered"), [("ome unin", "uninstall"), ("ome hook st", "status")])
def test_bash_completes_commands(line, offered):
    script = f"""eval "$(ome --show-completion)"
        COMP_WORDS=({line}); COMP_CWORD={line.count(" ")}; _ome_completion ome; echo "${{COMPREPLY[@]}}" """
    done = run("bash", "-c", script)

    assert done.stdout.split() == [offered], done.stderr
