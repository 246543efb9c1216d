"""The bearer tokens of `ome serve`. Only their hashes are kept, in a folder that Git ignores."""

import hashlib
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ome_hooks.clock import now
from ome_hooks.errors import other_version, unknown
from ome_hooks.files import make_untracked, read_json, write_json
from ome_hooks.model import Model
from ome_hooks.workspace import Workspace

VERSION = 1


class Token(Model):
    id: str
    sha256: str
    scopes: list[str]
    write: bool
    created_at: str

    def describe(self) -> dict[str, Any]:
        return self.model_dump(exclude={"sha256"})


class _Stored(Model):
    version: int
    tokens: list[Token]


def create(workspace: Workspace, scopes: Sequence[str], write: bool = False) -> dict[str, Any]:
    """The reply is the only place where the token itself ever stands."""
    granted = list(dict.fromkeys(map(workspace.scope_id_of, scopes)))
    warnings = [
        f"{scope} also reads {other}, so prepare, match and feedback there are refused without `--scope {other}`."
        for scope in granted
        for other in workspace.in_scope(scope).references
        if other not in granted
    ]
    secret = f"ome_{secrets.token_urlsafe(32)}"
    token = Token(id=secrets.token_hex(4), sha256=_hash(secret), scopes=granted, write=write, created_at=now())
    with _changing(workspace.data_dir) as tokens:
        tokens.append(token)
    return {"ok": True, **token.describe(), "token": secret, "warnings": warnings}


def list_tokens(workspace: Workspace) -> dict[str, Any]:
    return {"ok": True, "tokens": [token.describe() for token in load(workspace.data_dir)]}


def revoke(workspace: Workspace, token_id: str) -> dict[str, Any]:
    """`token_id` may also be the token itself: that is all one has of a token found in the wrong place."""
    with _changing(workspace.data_dir) as tokens:
        token = find(tokens, token_id) or next((token for token in tokens if token.id == token_id), None)
        if not token:
            raise unknown("token", token_id[:8], (token.id for token in tokens))
        tokens.remove(token)
    return {"ok": True, **token.describe()}


def load(data_dir: str) -> list[Token]:
    """A damaged or emptied file is an error. Read as "no tokens", it would open the server to everyone."""
    path = _path(data_dir)
    try:
        stored = read_json(path)
    except FileNotFoundError:
        return []
    if isinstance(stored, dict) and stored.get("version", VERSION) != VERSION:
        raise other_version(path, stored["version"], VERSION)
    return _Stored.parse(stored, path).tokens


def find(tokens: list[Token], secret: str) -> Token | None:
    # A token is 256 random bits, so neither a slow hash nor a constant-time comparison of hashes would add anything.
    wanted = _hash(secret)
    return next((token for token in tokens if token.sha256 == wanted), None)


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _path(data_dir: str) -> str:
    return os.path.join(data_dir, "tokens", "tokens.json")


@contextmanager
def _changing(data_dir: str) -> Iterator[list[Token]]:
    from filelock import FileLock  # slow to import, and listing needs no lock

    path = _path(data_dir)
    make_untracked(os.path.dirname(path))
    with FileLock(f"{path}.lock"):
        tokens = load(data_dir)
        yield tokens
        write_json(path, _Stored(version=VERSION, tokens=tokens).dump(), 0o600)
