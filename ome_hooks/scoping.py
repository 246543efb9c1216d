"""Which project, scopes and libraries a folder has. `Workspace` adds what is in them."""

from __future__ import annotations

import os
from functools import cached_property

from ome_hooks import locations
from ome_hooks.errors import OmeError
from ome_hooks.index.cache import Cache
from ome_hooks.library.folders import Library
from ome_hooks.project import Project, relative

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

    from _typeshed import StrPath

SCOPES_FILE = "scopes.json"
GLOBAL = "global"


class Scope:
    """What context is assembled for: `global`, `project:<key>`, or a name that the user gave to a folder."""

    def __init__(self, id: str, libraries: list[Library]) -> None:
        self.id = id
        #: Nearest first. Only a project can have several, or none yet.
        self.libraries = libraries


class Scoping:
    def __init__(self, data_dir: StrPath | None = None, cwd: StrPath | None = None) -> None:
        self.data_dir = locations.data_dir(data_dir)
        self.cwd = locations.absolute(cwd or ".")
        self.global_library = Library(self.data_dir, "global")
        #: Faults that did not stop the operation, each with the root of the library that it concerns.
        self.warnings: list[tuple[str, str]] = []

    @cached_property
    def cache(self) -> Cache:
        return Cache(self.data_dir)

    @cached_property
    def project(self) -> Project:
        return Project(self.cwd, self.data_dir)

    @cached_property
    def project_libraries(self) -> list[Library]:
        """Nearest first."""
        return [self._project_library(owner) for owner in self.project.library_owners]

    @cached_property
    def registry(self) -> dict[str, dict[str, Any]]:
        """The `kind`, `path` and `references` of each known scope. A damaged registry must not stop recall."""

        def validate() -> dict[str, dict[str, Any]] | str:
            from ome_hooks.library import scopes

            try:
                return {name: entry.dump() for name, entry in scopes.load(path).items()}
            except (OSError, OmeError) as error:
                return str(error)

        path = self.global_library.path(SCOPES_FILE)
        found = self.cache.compiled(path, validate) if os.path.exists(path) else {}
        if isinstance(found, str):
            self.warnings.append((self.data_dir, found))
            return {}
        return found

    @cached_property
    def scope(self) -> Scope:
        if not self.project.key:
            return Scope(GLOBAL, [self.global_library])
        return Scope(f"project:{self.project.key}", self.project_libraries)

    @cached_property
    def references(self) -> list[str]:
        """The ids of the other scopes that are read here, in order. Their own references are not followed."""
        registered = self.registry.get(self.scope.id) or self.registry.get(f"project:{self.project.path_key}", {})
        implied = [GLOBAL] if self.project.key else []
        return sorted({*implied, *registered.get("references", ())} - {self.scope.id})

    @cached_property
    def scopes(self) -> list[Scope]:
        """This scope, then those that it references. A folder that two of them share is read once."""
        scopes = [self.scope]
        for name in self.references:
            try:
                libraries = self.libraries_in(name)
            except OmeError as error:
                self.warnings.append((self.data_dir, str(error)))
                continue
            read = [library.root for scope in scopes for library in scope.libraries]
            scopes.append(Scope(name, [library for library in libraries if library.root not in read]))
        return scopes

    @cached_property
    def libraries(self) -> list[Library]:
        """All whose cards are recalled here: the global one, the linked ones, and the project's, nearest first."""
        found = [library for scope in (*self.scopes[1:], self.scope) for library in scope.libraries]
        return sorted(found, key=lambda library: not library.trusted)

    def libraries_in(self, scope: str) -> list[Library]:
        """The libraries of `global`, `project` or a scope id, nearest first. Writes go to the first: it may be new."""
        if scope == GLOBAL:
            return [self.global_library]
        if self.scope_id_of(scope) == self.scope.id and self.project.root:
            return self.project_libraries or [self._project_library(self.project.root)]
        if (registered := self._registered(scope))["kind"] == "named":
            root = self.global_library.path(registered["path"])
            if not os.path.isdir(root):
                raise OmeError(f"The folder of the scope {scope!r} is gone: {root}", "scope_not_found")
            return [Library(root, scope, identity=f"scope:{scope}")]
        libraries = self.in_scope(scope).libraries_in("project")
        return [Library(library.root, scope, library.project_root, library.identity) for library in libraries]

    def scope_id_of(self, scope: str) -> str:
        """`project` is short for the id of the project here."""
        if scope == "project" and not self.project.root:
            raise OmeError(f"{self.cwd} is in no project. Run `ome project init` in the project's folder.")
        return self.scope.id if scope == "project" else scope

    def in_scope(self, scope_id: str) -> Self:
        """The same for a scope, whatever the working directory is."""
        if scope_id == self.scope.id:
            return self
        registered = {} if scope_id == GLOBAL else self._registered(scope_id)
        is_project = registered.get("kind") == "project"
        there = type(self)(self.data_dir, registered["path"] if is_project else os.sep)
        there.cache, there.registry, there.warnings = self.cache, self.registry, self.warnings
        if not is_project:
            from ome_hooks.library.scopes import Nowhere

            there.scope, there.project = Scope(scope_id, self.libraries_in(scope_id)), Nowhere(scope_id)
        elif scope_id not in (there.scope.id, f"project:{there.project.path_key}"):
            advice = "Run `ome project init` where it is now."
            raise OmeError(f"The project {scope_id!r} is no longer at its folder. {advice}", "scope_not_found")
        return there

    def afresh(self) -> Self:
        """One that looks at the files again, for a writer that has just taken the lock."""
        fresh = type(self)(self.data_dir, self.cwd)
        fresh.cache = self.cache
        return fresh

    def _registered(self, scope_id: str) -> dict[str, Any]:
        if scope_id not in self.registry:
            from ome_hooks.library import scopes

            scopes.load(self.global_library.path(SCOPES_FILE))  # a damaged registry is the likelier cause
            raise OmeError(f"There is no scope {scope_id!r}. `ome scope list` shows them.", "scope_not_found")
        return self.registry[scope_id]

    def _enrol(self) -> None:
        """Make a project that has a library reachable by its id: once, and again after its folder has moved."""
        registered = self.registry.get(self.scope.id)
        if registered and (registered["kind"] == "named" or os.path.isdir(registered["path"])):
            return
        if self.project.key and os.access(self.data_dir, os.W_OK):
            from contextlib import suppress

            from ome_hooks.library import scopes

            with suppress(OSError, OmeError):  # a sandbox, a path that is no text, or damage reported already
                entry = scopes.enrol(self.global_library.path(SCOPES_FILE), self.project, patience=0.2)
                self.registry[self.scope.id] = entry.dump()

    def _project_library(self, owner: str) -> Library:
        below_root = relative(owner, self.project.root or owner)
        identity = f"project:{self.project.key}" + ("" if below_root == "." else f"#{below_root}")
        return Library(os.path.join(owner, locations.LIBRARY_FOLDER), "project", owner, identity)
