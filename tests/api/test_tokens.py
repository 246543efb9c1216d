import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from ome_hooks.api import tokens
from ome_hooks.workspace import Workspace


def test_a_token_is_shown_once_and_stored_only_as_a_hash(ome, library):
    secret = ome.text("token", "create", "--scope", "global", "--write").strip()

    assert tokens.find(tokens.load(str(library.root)), secret).write
    assert secret not in ome.text("token", "list") + str(ome("token", "list"))
    assert not any(secret.encode() in path.read_bytes() for path in library.root.rglob("*") if path.is_file())
    assert stat.S_IMODE((library.root / "tokens" / "tokens.json").stat().st_mode) == 0o600
    assert (library.root / "tokens" / ".gitignore").read_text() == "*\n"


def test_a_missing_reference_is_pointed_out_and_not_granted(ome):
    ome("scope", "create", "project:demo")
    ome("scope", "link", "project:demo", "global")
    made = ome("token", "create", "--scope", "project:demo")
    assert made["scopes"] == ["project:demo"]
    assert "--scope global" in made["warnings"][0]


def test_an_unknown_scope_gets_no_token(ome):
    assert "no scope 'team'" in ome.error("token", "create", "--scope", "team")
    assert ome("token", "list")["tokens"] == []


@pytest.mark.parametrize("key", ["id", "token"])
def test_revoking_ends_one_token_and_never_repeats_it(ome, key):
    first, second = (ome("token", "create", "--scope", "global") for _ in range(2))
    assert first["token"] not in ome.text("token", "revoke", first[key])
    assert [token["id"] for token in ome("token", "list")["tokens"]] == [second["id"]]
    assert first["token"] not in ome.error("token", "revoke", first[key])


def test_a_newer_file_is_refused_and_left_alone(ome, library):
    path = library.root / "tokens" / "tokens.json"
    path.parent.mkdir(parents=True)
    path.write_text('{"version": 2}')
    assert "Upgrade ome" in ome.error("token", "create", "--scope", "global")
    assert path.read_text() == '{"version": 2}'


def test_parallel_creation_loses_nothing(ome):
    with ThreadPoolExecutor(8) as pool:
        made = list(pool.map(lambda _: tokens.create(Workspace(), ["global"])["id"], range(16)))
    assert sorted(made) == sorted(token["id"] for token in ome("token", "list")["tokens"])
