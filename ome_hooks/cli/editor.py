"""Letting a person write in their own editor."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from typing import TypeVar

from ome_hooks.errors import OmeError

T = TypeVar("T")


def edited(text: str, save: Callable[[str], T]) -> T:
    """Open `text`, and pass the result to `save`. If that refuses it, the error says where the typing is kept."""
    from ome_hooks.library.frontmatter import read_text

    command = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not command and not sys.stdin.isatty():
        raise OmeError("There is no terminal and no $EDITOR. Give the fields as options; --help lists them.", "usage")
    program = shlex.split(command or "") or ["vi"]
    if not shutil.which(program[0]):
        raise OmeError(f"The editor {program[0]} is not found. Set $VISUAL or $EDITOR to one that is.", "usage")
    descriptor, path = tempfile.mkstemp(".md", "ome-")
    with open(descriptor, "w", encoding="utf-8") as file:
        file.write(text)
    try:
        if subprocess.run([*program, path]).returncode:
            raise OmeError("The editor failed, so nothing was saved.", "cancelled")
        saved = save(read_text(path))
    except OmeError as error:
        raise OmeError(f"{str(error).rstrip('.')}. Your text is in {path}", error.code, error.details) from None
    os.unlink(path)
    return saved
