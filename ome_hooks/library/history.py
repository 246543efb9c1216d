"""Revision numbers, and the texts that they stand for. Nothing here writes.

A file that `ome` wrote holds its `revision` and a `digest` of what it says. Any other file, and one edited since,
is cited under a number derived from its content, so that a number never comes to mean a second text.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ome_hooks.errors import OmeError
from ome_hooks.library import frontmatter
from ome_hooks.library.folders import HISTORY, Library

#: Derived numbers start here, and stay below 2**53 so that JSON readers keep them whole.
FIRST_DERIVED = 10**12
#: Holds the texts of an item that has left the library. They answer old citations, and are no successor's past.
_DEPARTED = "departed"


def fingerprint(text: str) -> str:
    """Changes with any edit, even of a comment. An editor hands it back to prove that it saw the latest text."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def content_digest(fields: Mapping[str, Any], body: str) -> str:
    """What the `digest` key holds. Comments, layout and line endings do not count."""
    said = {key: value for key, value in fields.items() if key != "digest"}
    return fingerprint(json.dumps([said, body.strip()], sort_keys=True))


def claimed_revision(fields: Mapping[str, Any]) -> int:
    """What the `revision` key says; a file without one is a first revision."""
    claimed = str(fields.get("revision", ""))
    return int(claimed) if claimed.isdecimal() and len(claimed) < len(str(FIRST_DERIVED)) else 1


class Version:
    """One text of a card or record."""

    def __init__(self, text: str) -> None:
        source, self.body = frontmatter.split(text)
        self.text = text
        self.fields = frontmatter.parse(source)
        self.digest = content_digest(self.fields, self.body)
        #: None unless the text is as `ome` wrote it.
        self.revision = claimed_revision(self.fields) if self.fields.get("digest") == self.digest else None
        self.derived = FIRST_DERIVED + int(self.digest, 16) % (9 * FIRST_DERIVED)


class History:
    """The texts of one card or record that the global library keeps. `family` is a folder, such as `experiences`."""

    def __init__(self, data_dir: str, library: Library, family: str, item_id: str) -> None:
        if os.path.basename(item_id) != item_id or item_id.startswith(".") or not item_id.isprintable():
            raise OmeError(f"{item_id!r} is not an id.", "not_found")
        shelf = "global" if library.trusted else fingerprint(library.identity)
        self.folder = os.path.join(data_dir, HISTORY, shelf, family, item_id)

    def cite(self, text: str) -> int:
        """The number to cite a file's text under."""
        version = Version(text)
        return version.revision if version.revision and not self._contested(version) else version.derived

    def find(self, number: int, current: str | None) -> str | None:
        """The text that was cited under `number`, or None. `current` is the file's text now, if there is a file."""
        with suppress(OmeError):  # a file that is broken now leaves its history readable
            version = Version(current) if current else None
            if version and number == version.derived:
                return current
            if version and number == version.revision:
                return None if self._contested(version) else current
        kept = self._kept(number)
        return kept.text if kept else None

    def numbers(self) -> list[int]:
        """Those of the item that has the id now, oldest first."""
        return _numbers_in(self.folder)

    def next_revision(self, at_least: int) -> int:
        """Never one that was used before, even if the file was deleted, or reverted by Git."""
        used = self.numbers() + _numbers_in(os.path.join(self.folder, _DEPARTED))
        return max([at_least, *(number + 1 for number in used if number < FIRST_DERIVED)])

    def path(self, number: int) -> str:
        return os.path.join(self.folder, f"{number}.md")

    def departed_path(self, number: int) -> str:
        return os.path.join(self.folder, _DEPARTED, f"{number}.md")

    def _contested(self, version: Version) -> bool:
        """Two Git branches can each make a revision of the same number."""
        kept = self._kept(version.revision or 0)
        return kept is not None and kept.digest != version.digest

    def _kept(self, number: int) -> Version | None:
        path = self.path(number) if os.path.exists(self.path(number)) else self.departed_path(number)
        try:
            kept = Version(frontmatter.read_text(path))
        except (OSError, OmeError):
            return None
        return kept if number in (kept.revision, kept.derived) else None


def _numbers_in(folder: str) -> list[int]:
    try:
        files = [file for file in os.scandir(folder) if file.name.removesuffix(".md").isdecimal()]
    except (FileNotFoundError, NotADirectoryError):
        return []
    kept = sorted((file.stat().st_mtime_ns, int(file.name.removesuffix(".md"))) for file in files)
    return [number for _, number in kept]
