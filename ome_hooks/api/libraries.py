"""Creating, describing and indexing libraries."""

import os
from pathlib import Path
from typing import Any

from ome_hooks.api.cards import list_cards
from ome_hooks.clock import now
from ome_hooks.errors import OmeError
from ome_hooks.library.folders import STATUSES, Library, cards_folder
from ome_hooks.library.sidefiles import inside
from ome_hooks.locations import LIBRARY_FOLDER
from ome_hooks.scoping import SCOPES_FILE
from ome_hooks.workspace import Workspace

_IGNORED = (
    "events.jsonl",
    "retrospectives/",
    "indexes/",
    "usage/",
    "history/",
    "evidence/",
    f"/{SCOPES_FILE}",
    "*.tmp",
)
_PROJECT_README = """\
# This project's experience cards

Each file in `experiences/active/` is a reviewed lesson. `ome` reminds a coding agent of it when a prompt typed in
this project calls for it. Commit the cards to share them; usage records stay on each person's machine.

- Add one: `ome learn --scope project`
- See what a prompt recalls: `ome match "your prompt"`
"""


def lay_out(library: Library) -> tuple[list[str], list[str]]:
    """Create what a library lacks, changing nothing that is there. Returns its folders and files."""
    folders = [inside(library, library.path(cards_folder(status))) for status in STATUSES]
    for folder in folders:
        os.makedirs(folder, exist_ok=True)
    files = {".gitignore": "\n".join(_IGNORED) + "\n"} | (
        {"README.md": _PROJECT_README} if library.project_root else {}
    )
    for name, content in files.items():
        if not os.path.lexists(library.path(name)):
            Path(library.path(name)).write_text(content, encoding="utf-8")
    return folders, [library.path(name) for name in files]


def prepare(library: Library) -> None:
    """Lay out a library that is about to get its first file."""
    if not os.path.isdir(library.path("experiences")):
        lay_out(library)


def init_project(workspace: Workspace) -> dict[str, Any]:
    from ome_hooks.library import scopes

    root = workspace.project.root or workspace.project.cwd
    library = Library(os.path.join(root, LIBRARY_FOLDER), "project", root)
    if root in (os.path.realpath(Path.home()), os.path.dirname(root)) or library.root == workspace.data_dir:
        raise OmeError(f"{root} cannot be a project. Run this in the project's own folder.")
    folders, files = lay_out(library)
    here = Workspace(workspace.data_dir, root)  # the library may be what made the folder a project
    registered = scopes.enrol(here.global_library.path(SCOPES_FILE), here.project)
    elsewhere = registered.path not in (root, here.project.main_root)
    return {
        "ok": True,
        "scopeId": here.scope.id,
        "warnings": [f"The id {here.scope.id} stays with the clone at {registered.path}."] if elsewhere else [],
        "projectRoot": root,
        "projectLibrary": library.root,
        "createdAt": now(),
        "directories": folders,
        "files": files,
    }


def project_status(workspace: Workspace) -> dict[str, Any]:
    in_project = workspace.project.root is not None
    library = workspace.libraries_in("project")[0].describe() if in_project else {}
    listing = list_cards(workspace, "project") if in_project else {}
    return {
        "ok": True,
        "scopeId": workspace.scope.id,
        "projectContext": workspace.project.describe(),
        "projectLibrary": library.get("dataDir"),
        "exists": library.get("exists", False),
        "readable": library.get("readable", False),
        "warnings": listing.get("warnings", []),
        "experiences": len(listing.get("experiences", [])),
        "invalidCards": listing.get("invalidCards", []),
    }
