"""Drives the real Codex, Claude Code and Hermes offline, in a temporary home and with a scrubbed environment.

    def test_a_card_arrives(host, library):          # or `codex`, `claude`, `hermes`
        library.add("refunds", "refund webhook")
        host.install()
        turn = host.turn("fix the refund webhook", {"shell": "ls"}, {"text": "Fixed."})
        assert "(refunds)" in turn.sent(0)

The steps are those of mock_model.py.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import tomlkit

HERE = Path(__file__).parent
OME = Path(sys.executable).with_name("ome")
SYSTEM_PATH = "/usr/bin:/bin"
_LOOPBACK_ONLY = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


@cache
def isolation():
    """What to put before a command so that it can reach only loopback; nothing where the machine forbids that."""
    if not shutil.which("unshare", path=SYSTEM_PATH):
        return []
    prefix = ["env", f"PATH={SYSTEM_PATH}:/usr/sbin:/sbin", *_LOOPBACK_ONLY]
    return prefix if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0 else []


def strings(node):
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from strings(child)
    elif isinstance(node, str):
        yield node


@dataclass
class Turn:
    status: int
    stdout: str
    stderr: str
    #: The bodies of the agent's requests to the model.
    requests: list

    def sent(self, number=-1):
        """All the text in one request, by default the last."""
        return "\n".join(strings(self.requests[number]))


class Host:
    name = ""

    def __init__(self, binary, home):
        self.binary, self.home = binary, home
        self.cwd = home / "work"
        self.cwd.mkdir(exist_ok=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

        programs = home / ".local" / "bin"
        programs.mkdir(parents=True, exist_ok=True)
        for name, target in {"ome": OME, self.name: binary}.items():
            if not (programs / name).exists():
                (programs / name).symlink_to(target)
        (home / "tmp").mkdir(exist_ok=True)
        (home / ".profile").write_text('PATH="$HOME/.local/bin:$PATH"\n')  # agents use a login shell, which resets PATH
        self.environment = {
            "HOME": str(home),
            "PATH": f"{programs}:{SYSTEM_PATH}",
            "TMPDIR": str(home / "tmp"),
            "XDG_CACHE_HOME": os.environ["XDG_CACHE_HOME"],
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "DO_NOT_TRACK": "1",
            "AWS_EC2_METADATA_DISABLED": "true",
            **dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"], self.url),
            **dict.fromkeys(["NO_PROXY", "no_proxy"], "127.0.0.1,localhost"),
        }
        self.use_the_mock()

    def use_the_mock(self):
        raise NotImplementedError

    def prompted(self, prompt, arguments, resume):
        """The host's arguments for one headless turn."""
        raise NotImplementedError

    def run(self, *command, steps=(), cwd=None, check=True):
        """Any command, in the host's environment and beside the mock."""
        job = {"command": list(map(str, command)), "cwd": str(cwd or self.cwd), "environment": self.environment}
        done = subprocess.run(
            [*isolation(), sys.executable, "-B", HERE / "beside_model.py"],
            input=json.dumps(job | {"port": self.port, "steps": steps}),
            env={"PATH": SYSTEM_PATH, "HOME": str(self.home)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        outcome = Turn(**json.loads(done.stdout))
        assert not check or outcome.status == 0, outcome.stdout + outcome.stderr
        return outcome

    def install(self, *arguments):
        """`ome init` for this host, and whatever approval its user would give."""
        self.run("ome", "init", "--provider", self.name, *arguments)
        self.approve()

    def approve(self):
        pass

    def turn(self, prompt, *steps, arguments=(), resume=False, cwd=None):
        """One prompt. `arguments` go to the host; `resume` continues its last conversation."""
        return self.run(self.binary, *self.prompted(prompt, arguments, resume), steps=steps, cwd=cwd)


class Codex(Host):
    name = "codex"

    def use_the_mock(self):
        self.environment["MOCK_API_KEY"] = "mock"
        provider = {"name": "mock", "base_url": f"{self.url}/v1", "env_key": "MOCK_API_KEY", "wire_api": "responses"}
        self.configure(
            model="gpt-5.5",  # later models wrap each tool call in JavaScript
            model_provider="mock",
            check_for_update_on_startup=False,
            model_providers={"mock": provider | {"request_max_retries": 0, "stream_max_retries": 0}},
            analytics={"enabled": False},
            feedback={"enabled": False},
            # With plugins on, Codex fetches a catalogue as it starts.
            features=dict.fromkeys(["plugins", "apps", "daemon_auto_start", "daemon_updates"], False),
            # The test's home is in a temporary folder, which the sandbox would otherwise leave writable.
            sandbox_workspace_write={"exclude_slash_tmp": True, "exclude_tmpdir_env_var": True},
        )

    def configure(self, **settings):
        """Set top-level keys of config.toml."""
        path = self.home / ".codex" / "config.toml"
        path.parent.mkdir(exist_ok=True)
        document = tomlkit.parse(path.read_text() if path.exists() else "")
        document.update(settings)
        path.write_text(tomlkit.dumps(document))

    def ask(self, method, params):
        """One call to Codex's app server."""
        call = f"trust.ask({method!r}, {params!r})"
        program = f"import json; from ome_hooks.adapters.codex import trust; print(json.dumps({call}))"
        return json.loads(self.run(sys.executable, "-c", program).stdout)

    def hooks(self):
        """The hooks as Codex sees them."""
        return self.ask("hooks/list", {"cwds": [str(self.cwd)]})["data"][0]["hooks"]

    def approve(self):
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in self.hooks()}
        edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
        self.ask("config/batchWrite", {"edits": [edit]})

    def prompted(self, prompt, arguments, resume):
        return ["exec", "--skip-git-repo-check", *arguments, *(["resume", "--last"] if resume else []), prompt]


class Claude(Host):
    name = "claude"

    def use_the_mock(self):
        quiet = ["DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"]
        self.environment |= {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_AUTH_TOKEN": "mock"} | dict.fromkeys(quiet, "1")

    def prompted(self, prompt, arguments, resume):
        return ["-p", prompt, *(["--continue"] if resume else []), *arguments]


class Hermes(Host):
    name = "hermes"

    def use_the_mock(self):
        folder = self.home / ".hermes"
        folder.mkdir(exist_ok=True)
        (folder / "config.yaml").write_text(
            f"model:\n  provider: custom\n  default: mock-model\n  base_url: {self.url}/v1\n"
            "  api_key: mock\n  context_length: 128000\n"
            "security:\n  tirith_enabled: false\n  allow_lazy_installs: false\n"
            "model_catalog:\n  enabled: false\n"
        )
        # Hermes has no switch for its update check or its list of models; fresh caches skip both.
        installed = Path(self.binary).resolve().parents[1].glob("lib/*/site-packages/hermes_agent-*.dist-info")
        version = next((found.stem.partition("-")[2] for found in installed), None)
        (folder / ".update_check").write_text(json.dumps({"ts": time.time(), "behind": 0, "rev": None, "ver": version}))
        (folder / "models_dev_cache.json").write_text(json.dumps({"mock": {"models": {}}}))

    def prompted(self, prompt, arguments, resume):
        return ["chat", "-Q", "-q", prompt, *(["--continue"] if resume else []), *arguments]
