"""Reaching a library's files without leaving it, and reading the JSON ones that lie beside its cards."""

import os
from typing import Any

from ome_hooks.errors import OmeError, other_version
from ome_hooks.files import parse_json
from ome_hooks.library.folders import Library

VERSION = 1
LARGEST_FILE = 32 * 1024 * 1024


def inside(library: Library, path: str) -> str:
    """`path`, once it is known to stay in the library. A clone may hold links to any of the user's files."""
    if os.path.relpath(path, library.root).split(os.sep)[0] == os.pardir:
        raise OmeError(f"{path} is outside the library {library.root}.")
    start = library.project_root or library.root
    direct = os.path.normpath(os.path.join(os.path.realpath(start), os.path.relpath(path, start)))
    if not library.trusted and os.path.realpath(path) != direct:
        raise OmeError(f"{path} is or lies behind a symbolic link, which ome follows only in the global library.")
    return path


def read_bytes(library: Library, path: str) -> bytes:
    """Nothing, where there is no regular file."""
    if not os.path.isfile(inside(library, path)):
        return b""
    if os.path.getsize(path) > LARGEST_FILE:
        raise OmeError(f"{path} is larger than {LARGEST_FILE >> 20} MB.", "too_large")
    with open(path, "rb") as file:
        return file.read()


def read_versioned(library: Library, path: str, bare_list: str = "items") -> dict[str, Any]:
    """A JSON object. A file that holds only a list gives it under the key `bare_list`."""
    found = parse_json(read_bytes(library, path) or b"{}", path)
    return _of_our_version(found if isinstance(found, dict) else {bare_list: found}, path)


def read_versioned_lines(library: Library, path: str) -> list[Any]:
    """The JSON value on each line. An object comes without its version."""
    values = [parse_json(line, path) for line in read_bytes(library, path).splitlines() if line.strip()]
    for value in values:
        if isinstance(value, dict):
            _of_our_version(value, path).pop("version", None)
    return values


def _of_our_version(content: dict[str, Any], path: str) -> dict[str, Any]:
    """oh-my-experience writes no version."""
    if content.get("version", VERSION) != VERSION:
        raise other_version(path, content["version"], VERSION)
    return content
