"""The settings, indexes and signals of the libraries that are read in one folder.

Each is opened on first use. A workspace is a snapshot for one operation: it does not notice changes made after it
looked. Make a new one for each request; that costs a few milliseconds.
"""

from __future__ import annotations

import os
from functools import cached_property

from ome_hooks import locations
from ome_hooks.errors import OmeError
from ome_hooks.index.lexicon import open_language
from ome_hooks.index.reader import Index, open_index
from ome_hooks.library.folders import ACTIVE, Library
from ome_hooks.scoping import Scoping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from _typeshed import StrPath

    from ome_hooks.index.reader import ReadCard
    from ome_hooks.library.card import Card
    from ome_hooks.recall.language import Language
    from ome_hooks.recall.signals import Signal

    T = TypeVar("T")

SIGNALS_FILE = "signals.toml"
#: Each family of records has a folder beside `experiences/`, with the same three statuses in it.
RECORD_FOLDERS = {"memory": "memories", "topic": "topics", "profile": "profiles"}


class Workspace(Scoping):
    def __init__(self, data_dir: StrPath | None = None, cwd: StrPath | None = None) -> None:
        super().__init__(data_dir, cwd)
        self._indexes: dict[str, Index | None] = {}

    @cached_property
    def language(self) -> Language:
        return open_language(self.cache, self.settings)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """`Settings.flat()`, validated when the file last changed."""

        def validate() -> dict[str, Any]:
            from ome_hooks import settings

            return settings.load(self.data_dir).flat()

        return self.cache.compiled(self.global_library.path(locations.CONFIG_FILE), validate)

    def index(self, library: Library, folder: str = ACTIVE, read: ReadCard | None = None) -> Index | None:
        """The up-to-date index of one of a library's folders; None if it is missing, unreadable or too large."""
        path = library.path(folder)
        if path not in self._indexes:
            self._indexes[path] = None
            try:
                if os.path.isdir(path):
                    self._indexes[path] = open_index(self.cache, self.language, library, path, read or self._read_card)
                    if library.scope == "project":
                        self._enrol()
            except (OSError, OmeError) as error:
                self.warnings.append((library.root, str(error)))
        return self._indexes[path]

    def records(self, library: Library, family: str, status: str = "active") -> Index | None:
        """The index of a library's memories, topics or profiles."""

        def read(library: Library, path: str) -> Card:
            from ome_hooks.library.presenting import present_record

            return present_record(self.data_dir, library, path, family)

        return self.index(library, f"{RECORD_FOLDERS[family]}/{status}", read)

    def note_skipped_files(self) -> None:
        """Add to the warnings what is wrong in the folders that were read so far."""
        for index in filter(None, self._indexes.values()):
            self.warnings += [(index.library.root, fault) for fault in index.faults()]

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

    def _read_card(self, library: Library, path: str) -> Card:
        from ome_hooks.library.presenting import present_card

        return present_card(self.data_dir, library, path)
