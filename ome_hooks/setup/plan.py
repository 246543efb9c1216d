"""The changes that registering or removing makes in one host's folder. All are worked out before any is made."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ome_hooks.errors import OmeError
from ome_hooks.files import write_atomic
from ome_hooks.registration import Entry
from ome_hooks.setup import documents, receipt
from ome_hooks.setup.receipt import Receipt

#: oh-my-experience's skill teaches commands that we lack. Its installer marks the folder as its own.
_FORMER_SKILL, _FORMER_MARK = Path("skills/oh-my-experience"), ".ome-skill.json"


class Plan:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.receipt = Receipt.load(home)
        #: New contents; None deletes a file.
        self.writes: dict[Path, bytes | None] = {}
        self.moves: dict[Path, Path] = {}
        #: What changes in each file or folder, in the user's words.
        self.changes: dict[Path, list[str]] = {}
        self.notes: list[str] = []

    def apply(self) -> None:
        for source, target in self.moves.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, target)
        for path, content in self.writes.items():
            try:
                if content is None:
                    path.unlink(missing_ok=True)
                else:
                    write_atomic(path, content, 0o600)
            except OSError as error:
                raise OmeError(f"{path} cannot be written: {error.strerror}.", "io_error") from None

    def _name(self, path: Path) -> str:
        return os.path.relpath(path, self.home)

    def _write(self, path: Path, content: bytes | None, what: list[str]) -> None:
        self.writes[path], self.changes[path] = content, what

    def _move(self, source: Path, target: Path, note: str) -> None:
        self.moves[source], self.changes[self.home / _FORMER_SKILL] = target, ["oh-my-experience's skill"]
        self.notes.append(note)

    def _edit(self, document: Any, before: Any, entries: list[Entry], act: Callable[[Entry, Any], Any]) -> list[str]:
        """Act on each entry's section, and name those that changed. Empty sections stay only if `before` has them."""
        changed = []
        for entry in entries:
            former = repr(_find(document, entry.keys) or None)
            if note := act(entry, _section(document, entry)):
                self.notes.append(note)
            if repr(_find(document, entry.keys) or None) != former:
                changed.append(entry.what)
            _prune(document, before, entry.keys)
        return list(dict.fromkeys(changed))

    def _drop_files(self, names: Iterable[str]) -> None:
        for name in list(names):
            path, digest = self.home / name, self.receipt.digests.pop(name)
            if (current := _read(path)) is not None and _digest(current) != digest:
                self.notes.append(f"{path} stays, because it was edited.")
            elif current is not None:
                self._write(path, None, [_kind(name)])


class Registration(Plan):
    def __init__(self, home: Path, entries: list[Entry], files: dict[Path, str]) -> None:
        super().__init__(home)
        for path, content in files.items():  # first, so that no setting names a file that is not there yet
            self._put(path, content.encode())
        self._drop_files(self.receipt.digests.keys() - set(map(self._name, files)))
        for path, group in _by_file(entries).items():
            self._merge(path, group)
        if (home / _FORMER_SKILL / _FORMER_MARK).exists():
            aside = receipt.folder(home) / f"skill-{len(_skills_set_aside(home)) + 1:03}"
            self._move(home / _FORMER_SKILL, aside, f"oh-my-experience's skill moves to {aside} until you uninstall.")

    def apply(self) -> None:
        missing = {self._name(folder) for path in self.writes for folder in path.parents if not folder.exists()}
        self.receipt.folders = sorted({*self.receipt.folders, *missing})
        self.receipt.save(self.home)
        super().apply()

    def _put(self, path: Path, content: bytes) -> None:
        name, current = self._name(path), _read(path)
        if current not in (None, content) and _digest(current or b"") != self.receipt.digests.get(name):
            self.notes.append(f"{path} is not as we wrote it, so it stays. For ours, delete it and run `ome init`.")
            return
        self.receipt.digests[name] = _digest(content)
        if current != content:
            self._write(path, content, [_kind(name)])

    def _merge(self, path: Path, entries: list[Entry]) -> None:
        current = _read(path)
        document, before = documents.parse(path, current), documents.parse(path, current)
        if changed := self._edit(document, before, entries, lambda entry, section: entry.add(section)):
            self.receipt.originals.setdefault(self._name(path), None if current is None else current.decode("latin-1"))
            self._write(path, documents.render(path, document, current), changed)


class Removal(Plan):
    def __init__(self, home: Path, entries: list[Entry]) -> None:
        super().__init__(home)
        for path, group in _by_file(entries).items():
            self._unmerge(path, group)
        self._drop_files(self.receipt.digests)
        if (aside := _skills_set_aside(home)) and not os.path.lexists(home / _FORMER_SKILL):
            note = "oh-my-experience's skill is back. Its own `ome init` registers its hook again."
            self._move(aside[-1], home / _FORMER_SKILL, note)

    def apply(self) -> None:
        super().apply()
        receipt.path(self.home).unlink(missing_ok=True)
        if kept := _skills_set_aside(self.home):
            self.notes.append(f"A copy of oh-my-experience's skill stays in {kept[0].parent}.")
        else:
            (receipt.folder(self.home) / ".gitignore").unlink(missing_ok=True)
        made = [Path(os.path.normpath(self.home / name)) for name in self.receipt.folders]
        for folder in sorted([*made, receipt.folder(self.home)], reverse=True):
            shutil.rmtree(folder / "__pycache__", ignore_errors=True)  # Hermes compiles the plugin
            with suppress(OSError):  # someone else's file is in it
                folder.rmdir()

    def _unmerge(self, path: Path, entries: list[Entry]) -> None:
        if (current := _read(path)) is None:
            return
        name = self._name(path)
        original = self.receipt.original(name)
        document, before = documents.parse(path, current), documents.parse(path, original)

        def remove(entry: Entry, section: Any) -> str | None:
            return entry.remove(section, _find(before, entry.keys) or entry.empty())

        if not (changed := self._edit(document, before, entries, remove)):
            return
        content: bytes | None = documents.render(path, document, current)
        # Comparing the text, not the values, keeps a comment that was added since.
        visited = documents.parse(path, original)
        self._edit(visited, before, entries, lambda entry, section: None)  # a visit alone resolves YAML's anchors
        untouched = (content or b"").split() == documents.render(path, visited, original).split()
        if untouched and name in self.receipt.originals and not (original is None and path.is_symlink()):
            content = original
        self._write(path, content, changed)


def _by_file(entries: list[Entry]) -> dict[Path, list[Entry]]:
    return {entry.path: [other for other in entries if other.path == entry.path] for entry in entries}


def _find(node: Any, keys: tuple[str, ...]) -> Any:
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    return node


def _section(node: Any, entry: Entry) -> Any:
    for depth, key in enumerate(entry.keys, 1):
        empty = entry.empty() if depth == len(entry.keys) else {}
        if node.get(key) is None:
            node[key] = empty
        node = documents.unshared(node, key) if isinstance(node[key], type(empty)) else None
        if node is None:
            kind = "a list" if isinstance(empty, list) else "settings by name"
            raise OmeError(f"{entry.path}: {'.'.join(entry.keys[:depth])} must hold {kind}, so nothing was changed.")
    return node


def _prune(node: Any, before: Any, keys: tuple[str, ...]) -> None:
    key, had = keys[0], before if isinstance(before, dict) else {}
    if keys[1:]:
        _prune(node[key], had.get(key), keys[1:])
    if not node[key] and key not in had:
        del node[key]
    elif not node[key] and had[key] is None:
        node[key] = None


def _skills_set_aside(home: Path) -> list[Path]:
    return sorted(receipt.folder(home).glob("skill-*"))


def _kind(name: str) -> str:
    return Path(name).parts[0].removesuffix("s")


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
