"""Every test gets an empty home. The lexicon takes seconds to build, so the cache is shared by the whole run."""

import json
import os
import signal
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from ome_hooks import cli

OME = str(Path(sys.executable).with_name("ome"))
EXAMPLES = Path(__file__).parents[1] / "examples"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def home(tmp_path, shared_cache, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    for name in list(os.environ):
        if name.startswith(("OME_", "OH_MY_", "XDG_", "CODEX_", "CLAUDE", "HERMES_", "POWERCONTEXT_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("XDG_CACHE_HOME", str(shared_cache))
    monkeypatch.chdir(folder)
    return folder


class Shelf:
    """Writes cards into one library."""

    def __init__(self, root):
        self.root = root

    def add(self, card_id, *triggers, status="active", rule="Do the careful thing.", **fields):
        front = {"schema": "ome-card", "id": card_id, "status": status, "title": card_id.replace("-", " ")}
        front |= {"summary": f"A lesson about {front['title']}."} | fields
        front["recall"] = {"triggers": list(triggers)} | fields.get("recall", {})
        lines = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in front.items())
        return self.write(f"{card_id}.md", f"---\n{lines}---\n## 完整规则\n\n```text\n{rule}\n```\n", status)

    def add_examples(self):
        for path in EXAMPLES.glob("experiences/active/*.md"):
            self.write(path.name, path.read_bytes())

    def write(self, name, content, status="active"):
        path = self.root / "experiences" / status / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path


@pytest.fixture
def library(home):
    """The global library."""
    return Shelf(home / ".oh-my-experience")


@pytest.fixture
def repository(home):
    """Makes a Git checkout under the home folder, and returns its folder and its project library."""

    def make(name="shop", remote="git@github.com:acme/shop.git"):
        root = home / name
        (root / ".git").mkdir(parents=True)
        (root / ".git" / "config").write_text(f'[remote "origin"]\n\turl = {remote}\n' if remote else "")
        return root, Shelf(root / ".oh-my-experience")

    return make


class Ome:
    """The command line, in this process. Calling it adds --json and returns what was printed."""

    def __init__(self, capsys):
        self.capsys = capsys

    def run(self, *arguments):
        self.capsys.readouterr()
        status = cli.run([str(argument) for argument in arguments])
        return status, *self.capsys.readouterr()

    def __call__(self, *arguments):
        status, out, err = self.run(*arguments, "--json")
        assert status == 0, out + err
        return json.loads(out)

    def text(self, *arguments):
        status, out, err = self.run(*arguments)
        assert status == 0, err
        return out

    def error(self, *arguments):
        status, out, _ = self.run(*arguments, "--json")
        assert (status, json.loads(out)["ok"]) == (1, False), out
        return json.loads(out)["error"]["message"]

    def recalled(self, prompt, *arguments):
        return [match["id"] for match in self("match", prompt, *arguments)["matches"]]


@pytest.fixture
def ome(capsys):
    return Ome(capsys)


class Hook:
    """`ome hook run`, as a real process. Every call checks that it could not have blocked a prompt."""

    def __call__(self, payload, *arguments, **options):
        stdin = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        done = subprocess.run([OME, "hook", "run", *arguments], input=stdin, capture_output=True, timeout=30, **options)
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout)

    def context(self, prompt, session=None, provider="codex", **fields):
        """What the model gets for a prompt; a new conversation unless `session` is given."""
        payload = {"session_id": session or uuid.uuid4().hex, "cwd": os.getcwd()} | fields
        if provider == "hermes":
            payload |= {"hook_event_name": "pre_llm_call", "extra": {"user_message": prompt}}
            return self(payload, "--provider", provider).get("context", "")
        reply = self(payload | {"hook_event_name": "UserPromptSubmit", "prompt": prompt}, "--provider", provider)
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.fixture(scope="session")
def _lexicon(shared_cache):
    """Built ahead, as `ome init` does, so that no hook spends its deadline on it."""
    environment = {"HOME": str(shared_cache / "builder"), "XDG_CACHE_HOME": str(shared_cache)}
    subprocess.run([OME, "index"], env=environment, cwd=shared_cache, check=True, capture_output=True)


@pytest.fixture
def hook(_lexicon):
    return Hook()


def interrupt(server):
    """Ends a server as Ctrl+C does, and returns its exit status and what it logged."""
    server.send_signal(signal.SIGINT)
    try:
        _, logged = server.communicate(timeout=30)
    finally:
        server.kill()
    return server.returncode, logged
