"""Creating, listing and linking scopes."""

import os
import zlib
from typing import Any

from ome_hooks.api.libraries import lay_out
from ome_hooks.errors import OmeError
from ome_hooks.library.folders import Library
from ome_hooks.locations import LIBRARY_FOLDER
from ome_hooks.scoping import GLOBAL, SCOPES_FILE
from ome_hooks.workspace import Workspace


def create(workspace: Workspace, scope_id: str, path: str | None = None) -> dict[str, Any]:
    """A named scope. Its library is the folder at `path`, left as it is, or a new one inside the global library."""
    from ome_hooks.library import scopes

    if not scopes.is_plain(scope_id) or scope_id == "project":
        raise OmeError(
            "A scope id starts with a letter or digit, has up to 256 of those and ._-:/@+, and is not `project`."
        )
    stored = _own_folder(scope_id) if path is None else scopes.storable(_library_at(workspace, path))
    with scopes.changing(workspace.global_library.path(SCOPES_FILE)) as registry:
        if scope_id in (GLOBAL, workspace.scope.id, *registry):
            raise OmeError(f"The scope id {scope_id!r} is taken. `ome scope list` shows them all.", "conflict")
        if path is None:
            lay_out(Library(workspace.global_library.path(stored), scope_id))
        registry[scope_id] = scopes.Registered(path=stored)
    return _listed(workspace, scope_id)


def list_scopes(workspace: Workspace) -> dict[str, Any]:
    """Those in the registry, and the one here."""
    entries: dict[str, dict[str, Any]] = {GLOBAL: {"kind": "global", "path": ".", "references": []}}
    if workspace.project.key:
        entries[workspace.scope.id] = {"kind": "project", "path": workspace.project.root, "references": []}
    listed = []
    for name, entry in (entries | workspace.registry).items():
        path = workspace.global_library.path(entry["path"])
        references = sorted({*entry["references"], *([GLOBAL] if entry["kind"] == "project" else [])})
        described = {"id": name, "kind": entry["kind"], "path": path, "references": references}
        listed.append(described | {"exists": name == GLOBAL or os.path.isdir(path)})
    warnings = [message for _, message in workspace.warnings]
    return {"ok": True, "current": workspace.scope.id, "scopes": listed, "warnings": warnings}


def link(workspace: Workspace, target: str, source: str | None = None) -> dict[str, Any]:
    """Let `source`, by default the scope here, read `target`."""
    from ome_hooks.library import scopes

    there = workspace.in_scope(source) if source else workspace
    linked = workspace.in_scope(target)
    if target == there.scope.id:
        raise OmeError("A scope cannot reference itself.")
    if not scopes.is_plain(target):
        raise OmeError(f"{target!r} cannot stand in a command. Name its folder with `ome scope create ID --path DIR`.")
    registry_file = workspace.global_library.path(SCOPES_FILE)
    for project in (there.project, linked.project):
        if project.key:
            scopes.enrol(registry_file, project)
    with scopes.changing(registry_file) as registry:
        entry = registry.setdefault(there.scope.id, scopes.Registered(kind="global", path="."))
        entry.references = sorted({*entry.references, target})
    return _listed(workspace, there.scope.id)


def unlink(workspace: Workspace, target: str, source: str | None = None) -> dict[str, Any]:
    from ome_hooks.library import scopes

    there = workspace.in_scope(source) if source else workspace
    if target == GLOBAL and there.project.key:
        raise OmeError("A project always references the global scope.")
    if there.project.key and target in there.references:
        scopes.enrol(workspace.global_library.path(SCOPES_FILE), there.project)
    with scopes.changing(workspace.global_library.path(SCOPES_FILE)) as registry:
        entry = registry.get(there.scope.id)
        if not entry or target not in entry.references:
            raise OmeError(f"{there.scope.id} does not reference {target!r}.", "not_found")
        entry.references.remove(target)
    return _listed(workspace, there.scope.id)


def remove(workspace: Workspace, scope_id: str) -> dict[str, Any]:
    """Free an id and drop the references to it. No card or record is deleted."""
    from ome_hooks.library import scopes

    with scopes.changing(workspace.global_library.path(SCOPES_FILE)) as registry:
        if scope_id == GLOBAL or scope_id not in registry:
            raise OmeError(f"There is no scope {scope_id!r} to remove. `ome scope list` shows them.", "scope_not_found")
        removed = registry.pop(scope_id)
        for entry in registry.values():
            entry.references = [name for name in entry.references if name != scope_id]
    return {"ok": True, "id": scope_id, "path": workspace.global_library.path(removed.path)}


def _listed(workspace: Workspace, scope_id: str) -> dict[str, Any]:
    listing = list_scopes(Workspace(workspace.data_dir, workspace.cwd))
    return {"ok": True, "scope": next(scope for scope in listing["scopes"] if scope["id"] == scope_id)}


def _own_folder(scope_id: str) -> str:
    readable = "".join(char if char.isalnum() else "-" for char in scope_id[:48])
    return f"scopes/{readable}-{zlib.crc32(scope_id.encode()):08x}"


def _library_at(workspace: Workspace, path: str) -> str:
    """The folder itself, or its project library where it is a checkout that has one."""
    folder = os.path.realpath(os.path.join(workspace.cwd, os.path.expanduser(path)))
    if not os.path.isdir(folder):
        raise OmeError(f"{folder} is not a folder.")
    if os.path.isdir(inner := os.path.join(folder, LIBRARY_FOLDER)):
        folder = inner
    if os.path.realpath(folder) == os.path.realpath(workspace.data_dir):
        raise OmeError(f"{folder} is the global library, which is the scope `global` already.")
    return folder
