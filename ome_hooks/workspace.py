"""The libraries, settings and indexes that apply in one folder. Each is opened on first use.

A workspace is a snapshot for one operation: it does not notice changes made after it looked. Make a new one for
each request; that costs a few milliseconds.
"""

from __future__ import annotations

import os
from functools import cached_property

from ome_hooks import locations
from ome_hooks.errors import OmeError
from ome_hooks.index.cache import Cache
from ome_hooks.index.lexicon import open_language
from ome_hooks.index.reader import Index, open_index
from ome_hooks.library.folders import ACTIVE, Library
from ome_hooks.project import Project, relative

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from _typeshed import StrPath

    from ome_hooks.index.reader import ReadCard
    from ome_hooks.recall.language import Language
    from ome_hooks.recall.signals import Signal

    T = TypeVar("T")

SIGNALS_FILE = "signals.toml"


class Workspace:
    def __init__(self, data_dir: StrPath | None = None, cwd: StrPath | None = None) -> None:
        self.data_dir = locations.data_dir(data_dir)
        self.cwd = locations.absolute(cwd or ".")
        self.global_library = Library(self.data_dir, "global")
        #: Faults that did not stop the operation, each with the root of the library that it concerns.
        self.warnings: list[tuple[str, str]] = []
        self._indexes: dict[str, Index | None] = {}

    @cached_property
    def cache(self) -> Cache:
        return Cache(self.data_dir)

    @cached_property
    def language(self) -> Language:
        return open_language(self.cache)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """`Settings.flat()`, validated when the file last changed."""

        def validate() -> dict[str, Any]:
            from ome_hooks import settings

            return settings.load(self.data_dir).flat()

        return self.cache.compiled(self.global_library.path(locations.CONFIG_FILE), validate)

    @cached_property
    def project(self) -> Project:
        return Project(self.cwd, self.data_dir)

    @cached_property
    def project_libraries(self) -> list[Library]:
        """Nearest first."""
        return [self._project_library(owner) for owner in self.project.library_owners]

    @cached_property
    def libraries(self) -> list[Library]:
        """All whose cards are recalled here."""
        return [self.global_library, *self.project_libraries]

    def libraries_in(self, scope: str) -> list[Library]:
        """The libraries that `--scope` names, nearest first. Writes go to the first, which may not exist yet."""
        if scope == "global":
            return [self.global_library]
        if scope != "project":
            raise OmeError(f"A scope is global or project, not {scope!r}.")
        if not self.project.root:
            raise OmeError(f"{self.cwd} is in no project. Run `ome project init` in the project's folder.")
        return self.project_libraries or [self._project_library(self.project.root)]

    def index(self, library: Library, folder: str = ACTIVE, read: ReadCard | None = None) -> Index | None:
        """The up-to-date index of one of a library's folders; None if it is missing, unreadable or too large."""
        path = library.path(folder)
        if path not in self._indexes:
            self._indexes[path] = None
            try:
                if os.path.isdir(path):
                    self._indexes[path] = open_index(self.cache, self.language, library, path, read)
            except (OSError, OmeError) as error:
                self.warnings.append((library.root, str(error)))
        return self._indexes[path]

    def healed(self, read: Callable[[], T]) -> T:
        """Run something that reads indexes; if one proves damaged, build it again and run once more."""

        def forget() -> None:
            self._indexes.clear()
            vars(self).pop("language", None)

        return self.cache.healed(read, forget)

    def signals(self, library: Library) -> dict[str, Signal]:
        """The signals that a library's cards can name: ours, the global library's, and its own."""
        inherited = self.language.data["signals"] if library.trusted else self.signals(self.global_library)
        path = library.path(SIGNALS_FILE)

        def parse() -> dict[str, Signal] | str:
            from ome_hooks.library.frontmatter import read_text
            from ome_hooks.recall.signal_file import parse_signals

            try:
                return parse_signals(read_text(path, library.trusted), SIGNALS_FILE)
            except (OSError, OmeError) as error:
                return f"{path} is ignored: {error}"

        own = self.cache.compiled(path, parse) if os.path.exists(path) else {}
        if isinstance(own, str):
            if (library.root, own) not in self.warnings:
                self.warnings.append((library.root, own))
            own = {}
        return {**inherited, **own}

    def _project_library(self, owner: str) -> Library:
        below_root = relative(owner, self.project.root or owner)
        identity = f"project:{self.project.key}" + ("" if below_root == "." else f"#{below_root}")
        return Library(os.path.join(owner, locations.LIBRARY_FOLDER), "project", owner, identity)
