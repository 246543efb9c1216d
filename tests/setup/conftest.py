import json
import shutil

import pytest

from tests.conftest import OME


@pytest.fixture(autouse=True)
def programs(home, tmp_path, shared_cache, _lexicon, monkeypatch):
    """The only folder on PATH, so no host of this machine is found. The cache is a copy: uninstalling deletes it."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "ome").symlink_to(OME)
    monkeypatch.setenv("PATH", str(folder))
    for lexicon in shared_cache.glob("ome-hooks/*/lexicon.db"):
        copy = tmp_path / "cache" / lexicon.relative_to(shared_cache)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(lexicon, copy)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return folder


class File:
    """A file in the home folder."""

    def __init__(self, path):
        self.path = path

    def write(self, content):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        self.path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def json(self):
        return json.loads(self.path.read_text())

    def commands(self, event="UserPromptSubmit"):
        return [hook["command"] for group in self.json()["hooks"][event] for hook in group["hooks"]]


@pytest.fixture
def file(home):
    return lambda name: File(home / name)


@pytest.fixture(params=["codex", "claude"])
def provider(request):
    return request.param


@pytest.fixture
def hooks_file(provider, file):
    return file({"codex": ".codex/hooks.json", "claude": ".claude/settings.json"}[provider])


@pytest.fixture
def snapshot(home):
    """Everything in the home folder but the library."""

    def take():
        paths = [path for path in home.rglob("*") if ".oh-my-experience" not in path.parts]
        return {str(path.relative_to(home)): path.read_bytes() if path.is_file() else None for path in paths}

    return take
