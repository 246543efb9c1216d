"""Reading and writing files so that nothing is half-written or lost."""

from __future__ import annotations

import json
import os
import stat

from ome_hooks.errors import OmeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _typeshed import StrPath

Stamp = tuple[int, int, int]


def stamp(path: StrPath) -> Stamp | None:
    """A value that changes whenever the file does; None if there is no file."""
    try:
        found = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return found.st_mtime_ns, found.st_ctime_ns, found.st_size


def parse_json(data: bytes, name: StrPath) -> Any:
    """Parse JSON that a person may have saved: given bytes, `json` accepts a BOM and UTF-16."""
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise OmeError(f"{name} is not valid JSON: {error}") from None


def decoded(data: bytes, name: StrPath) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise OmeError(f"{name} is not UTF-8 text; save it as UTF-8.") from None


def read_json(path: StrPath) -> Any:
    with open(path, "rb") as file:
        return parse_json(file.read(), path)


def read_json_object(path: StrPath) -> dict[str, Any]:
    """A settings file's keys; a missing or blank file has none."""
    try:
        with open(path, "rb") as file:
            data = file.read()
    except (FileNotFoundError, NotADirectoryError):
        return {}
    found = parse_json(data, path) if data.strip() else {}
    if not isinstance(found, dict):
        raise OmeError(f"{path} must hold a JSON object.")
    return found


def write_atomic(path: StrPath, content: str | bytes, mode: int = 0o666) -> None:
    """Replace a file in one step, through any symlink. An existing file keeps its mode."""
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    os.makedirs(folder, exist_ok=True)
    temporary = os.path.join(folder, f".{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if os.path.exists(target):
                os.chmod(temporary, stat.S_IMODE(os.stat(target).st_mode))
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, target)
    finally:
        if os.path.exists(temporary):
            os.unlink(temporary)


def write_json(path: StrPath, value: object, mode: int = 0o666) -> None:
    write_atomic(path, json.dumps(value, ensure_ascii=False, indent=2) + "\n", mode)


def append_line(path: str, value: object) -> None:
    """Add one JSON line to a private file with a single write, so that parallel writers need no lock.

    The newline comes first: a line torn by a full disk or a kill cannot swallow the next one.
    """
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT
    try:
        descriptor = os.open(path, flags, 0o600)
    except FileNotFoundError:
        make_untracked(os.path.dirname(path))
        descriptor = os.open(path, flags, 0o600)
    line = b"\n" + json.dumps(value, separators=(",", ":")).encode()
    try:
        if os.write(descriptor, line) < len(line):
            raise OSError(f"No space left for {path}")
    finally:
        os.close(descriptor)


def make_untracked(folder: StrPath) -> None:
    """Create a private folder that Git ignores, even where the library around it is a repository."""
    os.makedirs(folder, 0o700, exist_ok=True)
    ignore = os.path.join(folder, ".gitignore")
    if not os.path.lexists(ignore):
        write_atomic(ignore, "*\n")
