"""Building ahead of time what the next prompt would otherwise have to."""

import os
from collections.abc import Callable
from typing import Any

from ome_hooks import config_file
from ome_hooks.api.cards import warnings
from ome_hooks.files import write_json
from ome_hooks.index.lexicon import related_words_file
from ome_hooks.workspace import RECORD_FOLDERS, Workspace


def set_semantic(workspace: Workspace, enabled: bool, progress: Callable[[int, int], None]) -> None:
    """Switch semantic matching; the setting changes only once the related words are there."""
    from ome_hooks.index import semantic, vocabulary

    model = workspace.settings["recall.semantic.model"]
    path = related_words_file(workspace.cache, model)
    if enabled and not os.path.exists(path):
        write_json(path, semantic.related_words(model, vocabulary.words_to_embed(), progress))
    if enabled != workspace.settings["recall.semantic.enabled"]:
        config_file.store(workspace.data_dir, "recall.semantic.enabled", enabled)


def build(workspace: Workspace, progress: Callable[[int, int], None] | None = None) -> dict[str, Any]:
    workspace.cache.progress = progress
    return workspace.healed(lambda: _built(workspace))


def _built(workspace: Workspace) -> dict[str, Any]:
    _ = workspace.settings, workspace.language
    opened = [index for library in workspace.libraries if (index := workspace.index(library))]
    records = [workspace.records(library, family) for library in workspace.libraries for family in RECORD_FOLDERS]
    return {
        "ok": True,
        "cache": workspace.cache.folder,
        "semantic": workspace.settings["recall.semantic.enabled"],
        "cards": sum(index.count for index in opened),
        "warnings": warnings(workspace, opened + list(filter(None, records))),
    }
