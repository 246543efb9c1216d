"""One fixture for each real host, and `host` for all three in turn. See rig.py."""

import os

import pytest

from tests.hosts.rig import Claude, Codex, Hermes

# Never taken from PATH, where a wrapper could lead to the developer's own settings. Read before `home` scrubs them.
BINARIES = {kind.name: os.environ.get(f"{kind.name.upper()}_BIN") for kind in (Codex, Claude, Hermes)}


def _started(kind, request):
    if not BINARIES[kind.name]:
        pytest.skip(f"{kind.name.upper()}_BIN does not name the real host; scripts/install-hosts installs it")
    request.getfixturevalue("_lexicon")
    return kind(os.path.abspath(BINARIES[kind.name]), request.getfixturevalue("home"))


@pytest.fixture
def codex(request):
    return _started(Codex, request)


@pytest.fixture
def claude(request):
    return _started(Claude, request)


@pytest.fixture
def hermes(request):
    return _started(Hermes, request)


@pytest.fixture(params=list(BINARIES))
def host(request):
    return request.getfixturevalue(request.param)
