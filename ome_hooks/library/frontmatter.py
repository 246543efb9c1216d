"""Markdown files with YAML front matter, read as plain data within fixed bounds."""

import os
import re
import stat
from collections.abc import Iterator
from typing import Any

import yaml
from yaml.scanner import ScannerError

from ome_hooks.errors import OmeError

LARGEST_FILE = 256 * 1024
DEEPEST_NESTING = 16
MOST_EXPANDED = 4 * LARGEST_FILE

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_CONFLICT = re.compile(r"^<{7} .*\n(?:.*\n){0,500}?={7}$", re.MULTILINE)
_NULLS = ("", "~", "null", "Null", "NULL")


def read_text(path: str, follow_links: bool = True) -> str:
    """The file's text. A link in a cloned library is not followed, since it could lead to any file of the user's."""
    found = os.stat(path, follow_symlinks=follow_links)
    if not stat.S_ISREG(found.st_mode):
        raise OmeError("it is a link or a special file, not a regular file")
    if found.st_size > LARGEST_FILE:
        raise OmeError(f"it is larger than {LARGEST_FILE // 1024} KB")
    try:
        with open(path, encoding="utf-8-sig") as file:
            return file.read()
    except UnicodeDecodeError:
        raise OmeError("it is not UTF-8 text; save it as UTF-8") from None


def split(text: str) -> tuple[str, str]:
    """The front matter's YAML, and the body."""
    if "<<<<<<< " in text and _CONFLICT.search(text):
        raise OmeError("it holds Git conflict markers; resolve the conflict")
    found = _FRONT_MATTER.match(text)
    if not found:
        raise OmeError("it does not start with YAML front matter between two --- lines")
    return found[1], text[found.end() :]


def parse(source: str) -> dict[str, Any]:
    """Every scalar stays a string, so that `off` and `1.10` keep their spelling. A key without a value is left out."""
    try:
        events = yaml.parse(source, Loader=yaml.CBaseLoader)
        first = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
        fields = _Builder(events).value(first, 0) if first else {}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 2}" if mark else ""
        cause = getattr(error, "problem", None) or getattr(error, "reason", "")
        hint = "; put a value in quotes if it holds `: ` or starts with a symbol" * isinstance(error, ScannerError)
        raise OmeError(f"its front matter is not valid YAML{where}: {cause}{hint}") from None
    if not isinstance(fields, dict):
        raise OmeError("its front matter is not a list of `key: value` lines")
    return fields


class _Builder:
    """Builds values from parser events, because PyYAML's own composer bounds neither depth nor aliases."""

    def __init__(self, events: Iterator[Any]) -> None:
        self.events = events
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.size = 0

    def value(self, event: Any, depth: int) -> Any:
        kind, before = type(event), self.size
        self.size += 1
        if kind is yaml.ScalarEvent:
            value = event.value
            self.size += len(value)
        elif kind is yaml.AliasEvent:
            return self._aliased(event.anchor)
        elif depth >= DEEPEST_NESTING:
            raise OmeError(f"its front matter nests more than {DEEPEST_NESTING} levels deep")
        elif kind is yaml.SequenceStartEvent:
            value = []
            while type(item := next(self.events)) is not yaml.SequenceEndEvent:
                value.append(self.value(item, depth + 1))
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = value, self.size - before
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while type(event := next(self.events)) is not yaml.MappingEndEvent:
            key = str(self.value(event, depth))
            if key in mapping:
                raise OmeError(f"its front matter has the key {key!r} twice, at line {event.start_mark.line + 2}")
            event = next(self.events)
            value = self.value(event, depth)
            if value not in _NULLS or getattr(event, "style", None):
                mapping[key] = value
        return mapping

    def _aliased(self, anchor: str) -> Any:
        if anchor not in self.anchors:
            raise OmeError(f"its front matter reads *{anchor} as a YAML alias; put that value in quotes")
        value, size = self.anchors[anchor]
        self.size += size
        if self.size > MOST_EXPANDED:
            raise OmeError("the aliases in its front matter expand to more than 1 MB")
        return value
