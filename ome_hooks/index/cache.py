"""The folder of compiled files. All of it is disposable: whatever is missing, outdated or damaged is built again."""

from __future__ import annotations

import _sqlite3 as sqlite3  # `sqlite3` adds only adapters for dates, and importing those takes a twentieth of a prompt
import marshal
import os
import sys
import time
import zlib

from ome_hooks import __version__
from ome_hooks.files import make_untracked, stamp, write_atomic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")

#: What reading a damaged file raises.
DAMAGE = (sqlite3.DatabaseError, EOFError, ValueError, TypeError, LookupError)
_KEPT_WAIT_SECONDS = 2
REBUILT = "rebuilt"
PACKAGE = os.path.dirname(os.path.dirname(__file__))
#: The files that decide what is compiled. An upgrade or a developer's edit changes their stamps, and so the folder.
_COMPILERS = {
    "": "text.py settings.py globs.py context/request.py",
    "library": "card.py cardfile.py frontmatter.py history.py presenting.py records.py scopes.py",
    "index": "builder.py compiling.py lexicon_builder.py vocabulary.py",
    "recall": "candidate.py language.py profile.py signal_file.py subjects.py",
    "recall/data": "envelope.toml glossary.txt signals.toml subjects.txt weights.json words.toml",
}


class Cache:
    def __init__(self, data_dir: str) -> None:
        files = [f"{PACKAGE}/{folder}/{name}" for folder, names in _COMPILERS.items() for name in names.split()]
        recipe = (__version__, sys.version_info[:2], list(map(stamp, files)))
        self.folder = os.path.join(_home(data_dir), _short_name(repr(recipe)))
        #: The `time.monotonic()` at which building stops, saves its progress and answers from what it has.
        self.deadline: float | None = None
        #: Called with the files done and the files to do.
        self.progress: Callable[[int, int], None] | None = None
        #: How many processes may compile a large folder. The hook and the servers start none.
        self.processes = 1
        self._opened: set[str] = set()
        self._distrusted: set[str] = set()

    def seconds_left(self) -> float:
        return float("inf") if self.deadline is None else self.deadline - time.monotonic()

    def path_for(self, source: str, suffix: str) -> str:
        return os.path.join(self.folder, _short_name(source) + suffix)

    def connect(self, path: str, options: str = "mode=ro") -> sqlite3.Connection:
        """Open for reading, as a sandbox allows."""
        if path in self._distrusted:
            raise sqlite3.DatabaseError(f"{path} is damaged")
        self._opened.add(path)
        escaped = path.replace("%", "%25").replace("?", "%3F").replace("#", "%23")
        return sqlite3.connect(f"file:{escaped}?{options}", timeout=1, uri=True)

    def healed(self, read: Callable[[], T], forget: Callable[[], None]) -> T:
        """Run `read`. Damage deep inside a file shows only now: then drop what was opened, and run it once more."""
        try:
            return read()
        except DAMAGE:
            forget()
            for path in self._opened:
                self.discard(path)
            return read()

    def discard(self, path: str) -> None:
        """Drop a damaged file, leaving a trace for `ome doctor`."""
        try:
            os.unlink(path)
            self.try_to_write(os.path.join(self.folder, REBUILT), b"")
        except FileNotFoundError:
            pass
        except OSError:
            self._distrusted.add(path)

    def compiled(self, source: str, build: Callable[[], T]) -> T:
        """What `build` makes of a small file (plain data), built again only when the file changes."""
        return self.kept(source, stamp(source), build)

    def kept(self, name: str, version: object, build: Callable[[], T]) -> T:
        """What `build` makes (plain data), built again only when `version` changes."""
        path = self.path_for(name, ".bin")

        def ready() -> list[T]:
            return _read_kept(path, (name, version))

        def write(locked: bool) -> list[T]:
            built = [build()]
            self.try_to_write(path, marshal.dumps(((name, version), built)))  # type: ignore[arg-type]
            return built

        return self.once(path, ready, write, _KEPT_WAIT_SECONDS)[0]

    def once(self, path: str, ready: Callable[[], T | None], build: Callable[[bool], T], wait: float = 120) -> T:
        """What is `ready` at `path`, or else what one process at a time builds."""
        if found := ready():
            return found
        from ome_hooks.index import locking

        return locking.once(self, path, ready, build, wait)

    def try_to_write(self, path: str, content: bytes) -> bool:
        """A sandbox or a full disk makes us slower, and no more than that."""
        try:
            os.makedirs(self.folder, 0o700, exist_ok=True)
            write_atomic(path, content, 0o600)
        except OSError:
            return False
        return True


def _read_kept(path: str, key: object) -> list[Any]:
    try:
        with open(path, "rb") as file:
            built_for, found = marshal.loads(file.read())
    except (OSError, *DAMAGE):
        return []
    return list(found) if built_for == key else []


def _short_name(source: str) -> str:
    data = source.encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def pointer_file(data_dir: str) -> str:
    return os.path.join(data_dir, "indexes", "cache-dir")


def _home(data_dir: str) -> str:
    """Follow the pointer that an earlier run left: importing platformdirs would cost as much as a whole recall."""
    pointer = pointer_file(data_dir)
    try:
        with open(pointer, "rb") as file:
            home = os.fsdecode(file.read())
        if os.path.isdir(home):
            return home
    except OSError:
        pass

    from contextlib import suppress

    from platformdirs import user_cache_dir

    home = user_cache_dir("ome-hooks", appauthor=False)
    if os.path.isdir(data_dir):
        with suppress(OSError):
            make_untracked(os.path.dirname(pointer))
            write_atomic(pointer, os.fsencode(home))
    return home
