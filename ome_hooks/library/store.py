"""The one way that cards and records are written: in turn, atomically, with a new revision and a history.

with Store(data_dir, library) as store:
    text = with_fields(store.read(draft), {"status": "active"})
    store.write(active, text, replacing=draft)
"""

import os
from contextlib import suppress
from pathlib import Path

from ome_hooks.errors import OmeError
from ome_hooks.files import write_atomic
from ome_hooks.library import frontmatter, history
from ome_hooks.library.editing import with_fields
from ome_hooks.library.folders import Library
from ome_hooks.library.history import History, Version
from ome_hooks.library.lock import WriteLock
from ome_hooks.library.secrets import redact
from ome_hooks.library.sidefiles import inside


class Store(WriteLock):
    def __init__(self, data_dir: str, library: Library) -> None:
        super().__init__(data_dir)
        self.library = library

    def read(self, path: str, expected: str | None = None) -> str:
        """A file's text. `expected` is the `history.fingerprint` of the text that the caller's change is based on."""
        text = frontmatter.read_text(inside(self.library, path), self.library.trusted)
        if expected not in (None, history.fingerprint(text)):
            details = {"path": path, "text": text, "digest": history.fingerprint(text)}
            raise OmeError(f"{path} has changed since it was opened, so nothing was saved.", "conflict", details)
        return text

    def write(self, path: str, text: str, replacing: str | None = None, after: int = 0) -> str:
        """Save `text` as the next revision, and return it as saved. Its front matter needs an `id`.

        `replacing` is the file that holds the item now, which may be `path`; without it, the item is new. That file
        is rewritten where it lies and then renamed, so a killed writer leaves one whole file, never two or none.
        `after` is the revision that a new item had in the library that it comes from.
        """
        inside(self.library, path)
        if path != replacing and os.path.lexists(path):
            raise OmeError(f"{path} already exists.", "conflict")
        new = Version(text)
        kept = self.history(path, new.fields["id"])
        former = self.read(replacing) if replacing else None
        if text != former or not new.revision:
            text = _sealed(new, kept.next_revision((_revision_of(former) if former else after) + 1))
            if former:
                self._keep(kept, former)
            write_atomic(replacing or path, text)
            self._keep(kept, text)
        if replacing and replacing != path:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            os.rename(replacing, path)
        return text

    def remove(self, path: str) -> None:
        """Delete a file. Its texts can still be cited, but another item of its id does not inherit them."""
        _set_aside(self._whole_history(path))
        os.unlink(path)

    def take_history(self, path: str, source: "Store", source_path: str) -> None:
        """Copy the history of another library's item, which is about to be written at `path`."""
        theirs = source._whole_history(source_path)
        ours = self.history(path, os.path.basename(theirs.folder))
        _set_aside(ours)
        for number in theirs.numbers():
            text, written = Path(theirs.path(number)).read_bytes().decode(), os.stat(theirs.path(number))
            # Where the number was cited for another text here, it goes on meaning that one.
            taken = number < history.FIRST_DERIVED and ours.find(number, None) not in (None, text)
            copy = ours.path(Version(text).derived if taken else number)
            write_atomic(copy, text, 0o600)
            os.utime(copy, ns=(written.st_atime_ns, written.st_mtime_ns))

    def history(self, path: str, item_id: str) -> History:
        family = os.path.relpath(path, self.library.root).split(os.sep)[0]
        return History(self.data_dir, self.library, family, item_id)

    def _whole_history(self, path: str) -> History:
        """With the file's present text in it."""
        text = self.read(path)
        kept = self.history(path, Version(text).fields["id"])
        self._keep(kept, text)
        return kept

    def _keep(self, kept: History, text: str) -> None:
        text = redact(text)  # so that a secret that was edited out is gone for good
        number = Version(f"---\n---\n{history.fingerprint(text)}").derived  # a broken file is worth keeping too
        with suppress(OmeError):
            number = kept.cite(text)
        if not os.path.exists(kept.path(number)):
            write_atomic(kept.path(number), text, 0o600)


def _set_aside(kept: History) -> None:
    for number in kept.numbers():
        os.makedirs(os.path.dirname(kept.departed_path(number)), exist_ok=True)
        os.replace(kept.path(number), kept.departed_path(number))


def _revision_of(text: str) -> int:
    with suppress(OmeError):
        return history.claimed_revision(Version(text).fields)
    return 1


def _sealed(version: Version, revision: int) -> str:
    digest = history.content_digest(version.fields | {"revision": str(revision)}, version.body)
    text = with_fields(version.text, {"revision": revision, "digest": digest})
    if len(text.encode()) > frontmatter.LARGEST_FILE:
        raise OmeError(f"The file would be larger than {frontmatter.LARGEST_FILE // 1024} KB. Shorten it.", "too_large")
    if Version(text).revision != revision:
        raise OmeError("Its front matter would change in meaning if it were rewritten. Write it as plainer YAML.")
    return text
