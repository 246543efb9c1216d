"""Building ahead of time what the next prompt would otherwise have to."""

from collections.abc import Callable
from typing import Any

from ome_hooks.api.cards import warnings
from ome_hooks.workspace import Workspace


def build(workspace: Workspace, progress: Callable[[int, int], None] | None = None) -> dict[str, Any]:
    workspace.cache.progress = progress
    _ = workspace.settings, workspace.language
    opened = [index for library in workspace.libraries if (index := workspace.index(library))]
    return {
        "ok": True,
        "cache": workspace.cache.folder,
        "cards": sum(index.count for index in opened),
        "warnings": warnings(workspace, opened),
    }
