"""What the framework adapters share: their settings, and the text for a user's message. Nothing is cached."""

import logging
import os
from collections.abc import Mapping
from typing import Any, TypedDict

from ome_hooks import injection
from ome_hooks.api import context
from ome_hooks.errors import OmeError
from ome_hooks.workspace import Workspace

_log = logging.getLogger("ome_hooks")


class Options(TypedDict, total=False):
    """The first three win over `POWERCONTEXT_<FRAMEWORK>_CONTEXT_ASSEMBLY`, `_SCOPE_ID` and `_MAX_BYTES`."""

    context_assembly: context.Assembly | Mapping[str, Any] | None
    scope_id: str | None
    max_bytes: int | None
    context_assembly_max_entries: int | None
    data_dir: str | os.PathLike[str] | None


class ContextSource:
    """Wrong settings raise `OmeError` here. A later fault is logged, and the agent goes on without context."""

    def __init__(self, framework: str, options: Options) -> None:
        if unexpected := options.keys() - Options.__optional_keys__:
            raise TypeError(f"Unexpected argument: {', '.join(sorted(unexpected))}")
        self._workspace = workspace = Workspace(options.get("data_dir"))
        self._cap = options.get("context_assembly_max_entries")
        prefix = f"POWERCONTEXT_{framework.upper()}_"
        self._request: dict[str, Any] = {
            "scope_id": options.get("scope_id") or os.environ.get(f"{prefix}SCOPE_ID") or workspace.scope.id
        }
        if (budget := options.get("max_bytes")) is not None:
            self._request["max_bytes"] = budget
        elif typed := os.environ.get(f"{prefix}MAX_BYTES", "").strip():
            self._request["max_bytes"] = int(typed) if typed.isdecimal() else typed
        if (assembly := options.get("context_assembly")) is not None:
            self._request["assembly"] = assembly
        elif configured := injection.configured_assembly(workspace, framework):
            self._request["assembly"] = configured
        self._prepare("check")  # also builds the indexes, so that the first user does not wait

    def text_for(self, message: str) -> str | None:
        try:
            return self._prepare(message) if message.strip() else None
        except (OmeError, OSError) as error:
            _log.warning("ome added no context: %s", error)
            return None

    def _prepare(self, query: str) -> str | None:
        workspace = Workspace(self._workspace.data_dir, self._workspace.cwd)
        return context.prepare(workspace, self._request | {"query": query}, self._cap).content
