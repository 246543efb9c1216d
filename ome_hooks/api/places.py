"""From an agent's `repository`, `module` and current file to the workspace there. None of them joins the query."""

import os

from ome_hooks.errors import OmeError
from ome_hooks.library.applicability import comparable
from ome_hooks.scoping import GLOBAL
from ome_hooks.workspace import Workspace


def of_work(workspace: Workspace, named: str, module: str, file: str) -> tuple[Workspace, str]:
    """Also returns the file's full path. A relative one starts at the working directory or the repository's root."""
    there = repository(workspace, named)
    root = there.project.root or there.cwd
    places = [os.path.realpath(os.path.join(root, module))] if module else []
    if file:
        start = there.cwd if os.path.exists(os.path.join(there.cwd, file)) else root
        file = os.path.realpath(os.path.join(start, file))
        places.append(os.path.dirname(file))
    # The deepest place inside the repository, since a card for a module applies in all of its folders.
    inside = [place for place in places if there.project.root and f"{place}{os.sep}".startswith(f"{root}{os.sep}")]
    return Workspace(there.data_dir, max(inside, key=len)) if inside else there, file


def repository(workspace: Workspace, named: str) -> Workspace:
    """An unknown repository gets the global cards, and never those of the project that we happen to be in."""
    if not named:
        return workspace
    wanted = comparable(named)

    def is_named(key: str, root: str) -> bool:
        return f"/{comparable(key)}".endswith(f"/{wanted}") or os.path.basename(root).lower() == wanted

    if any(is_named(key, root) for key, root in workspace.project.names()):
        return workspace
    if os.path.isdir(folder := os.path.join(workspace.cwd, os.path.expanduser(named))):
        return Workspace(workspace.data_dir, folder)
    projects = {name: entry["path"] for name, entry in workspace.registry.items() if entry["kind"] == "project"}
    known = [name for name, root in projects.items() if is_named(name, root)]
    if len(known) > 1:
        raise OmeError(f"repository: {named!r} could be {' or '.join(known)}. Give one of those, or its folder.")
    there = workspace.in_scope(known[0] if known else GLOBAL)
    if not known:
        there.warnings.append((there.data_dir, f"No repository {named!r} is known here. Give its folder instead."))
    return there
