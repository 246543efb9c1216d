"""The registry in the global library: which folder each scope id stands for, and which scopes it references. Cold."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import Field

from ome_hooks.errors import OmeError, other_version
from ome_hooks.files import make_untracked, read_json_object, write_json
from ome_hooks.locations import LIBRARY_FOLDER
from ome_hooks.model import Model
from ome_hooks.project import Project

VERSION = 1
_PLAIN_ID = re.compile(r"\w[\w.:/@+-]{0,255}")
_PATIENCE = 10.0


class Registered(Model):
    kind: Literal["global", "project", "named"] = "named"
    #: A project's root, or a named scope's library. A relative path starts at the global library.
    path: str = Field(pattern=r"^[^\x00]+$")
    references: list[str] = Field(default_factory=list)


class _Registry(Model):
    version: int = VERSION
    scopes: dict[str, Registered] = Field(default_factory=dict)


class Nowhere(Project):
    """Where a named scope is: in no project, though one named `project:demo` takes the cards scoped to `demo`."""

    def __init__(self, scope_id: str) -> None:
        super().__init__(os.sep, os.sep)
        self._scope_id = scope_id

    def names(self) -> Iterator[tuple[str, str]]:
        if self._scope_id.startswith("project:"):
            yield self._scope_id.removeprefix("project:"), self.cwd


def is_plain(scope_id: str) -> bool:
    """Whether an id can stand unquoted in the frame's `Rule:` command."""
    return _PLAIN_ID.fullmatch(scope_id) is not None


def storable(folder: str) -> str:
    """A name that the locale could not decode has no spelling in JSON that another process would read alike."""
    if folder.encode(errors="replace").decode() != folder:
        raise OmeError("The folder's path is not UTF-8 text, so it cannot be registered. Check the locale.")
    return folder


def load(path: str) -> dict[str, Registered]:
    stored = read_json_object(path)
    if stored.get("version", VERSION) != VERSION:
        raise other_version(path, stored["version"], VERSION)
    return _Registry.parse(stored, path).scopes


@contextmanager
def changing(path: str, patience: float = _PATIENCE) -> Iterator[dict[str, Registered]]:
    """Yields the registry under its lock, and saves what was done to it."""
    locks = os.path.join(os.path.dirname(path), "indexes")
    make_untracked(locks)
    try:
        with FileLock(os.path.join(locks, "scopes.lock"), timeout=patience):
            registry = load(path)
            before = _Registry(scopes=registry).dump()
            yield registry
            if (after := _Registry(scopes=registry).dump()) != before:
                write_json(path, after)
    except Timeout:
        raise OmeError(f"Another ome is changing {path}. Try again.", "busy") from None


def enrol(path: str, project: Project, patience: float = _PATIENCE) -> Registered:
    """Register a project. Of two clones the first keeps the id, for as long as it is there."""
    assert project.root
    assert project.main_root
    scope_id = f"project:{project.key}"
    # A linked worktree is soon removed, so the main one stands for the project if it has the library too.
    root = project.main_root if os.path.isdir(os.path.join(project.main_root, LIBRARY_FOLDER)) else project.root
    root = storable(root)
    with changing(path, patience) as registry:
        if scope_id not in registry and (former := f"project:{project.path_key}") in registry:
            _rename(registry, former, scope_id)  # it has been given a remote
        entry = registry.setdefault(scope_id, Registered(kind="project", path=root))
        if entry.kind != "project":
            raise OmeError(f"This project's id, {scope_id}, is taken by the scope at {entry.path}.", "conflict")
        if not os.path.isdir(entry.path) or Project(entry.path, os.path.dirname(path)).key != project.key:
            entry.path = root
    return entry


def _rename(registry: dict[str, Registered], old: str, new: str) -> None:
    registry[new] = registry.pop(old)
    for entry in registry.values():
        entry.references = sorted({new if name == old else name for name in entry.references})
