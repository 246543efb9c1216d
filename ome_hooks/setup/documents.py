"""A host's settings file, parsed so that it can be written back in its own style.

The TOML and YAML libraries are slow to import, so each waits for a file of its kind.
"""

import io
import json
import re
from collections import Counter
from collections.abc import Callable
from copy import deepcopy
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from typing import Any

from ome_hooks.errors import OmeError


def parse(path: Path, content: bytes | None) -> Any:
    """A missing or blank file has no keys. TOML and YAML keep their comments."""
    try:
        document = _FORMATS[path.suffix][0](_text(content).replace("\r\n", "\n"))
        if not isinstance(document, dict):
            raise ValueError("it holds no settings by name")
    except (ValueError, RecursionError) as error:
        kind = path.suffix[1:].upper()
        raise OmeError(f"{path} is not valid {kind} ({error}), so nothing was changed. Mend it first.") from None
    return document


def render(path: Path, document: Any, former: bytes | None) -> bytes:
    """With the indentation and line ends of `former`, and in the plain UTF-8 that every host reads."""
    old = _text(former)
    try:
        text = _FORMATS[path.suffix][1](document, old.replace("\r\n", "\n"))
    except ValueError as error:
        raise OmeError(f"{path} cannot be edited safely ({error}), so nothing was changed.") from None
    # JSON may hold half of a surrogate pair, which this writes as the escape that it came from.
    return text.replace("\n", "\r\n" if "\r\n" in old else "\n").encode(errors="backslashreplace")


def unshared(parent: Any, key: str) -> Any:
    """The list or table under a key, fit to be changed: through YAML's anchors, other settings may share it."""
    value = parent[key]
    anchored = getattr(getattr(value, "anchor", None), "value", None)
    inherited = getattr(parent, "merge", None) and key not in dict(parent.non_merged_items())
    if anchored or inherited:
        parent[key] = deepcopy(value)
        parent[key].yaml_set_anchor(None)
    return parent[key]


def _text(content: bytes | None) -> str:
    return (content or b"").decode(json.detect_encoding(content or b""))


def _read_json(text: str) -> Any:
    return json.loads(text) if text.strip() else {}


def _write_json(document: Any, old: str) -> str:
    indent = re.search(r'^[ \t]+(?=")', old, re.MULTILINE)
    return json.dumps(document, ensure_ascii=False, indent=indent[0] if indent else 2) + "\n"


def _read_toml(text: str) -> Any:
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise ValueError(error) from None


def _write_toml(document: Any, old: str) -> str:
    text: str = document.as_string()
    if _read_toml(text).unwrap() != document.unwrap():
        raise ValueError("write its dotted keys as [tables]")
    return _with_comments_of(old, text, _read_toml)


def _read_yaml(text: str) -> Any:
    from ruamel.yaml.error import YAMLError

    try:
        document = _yaml().load(text)
    except YAMLError as error:  # its full message quotes the line, which may hold a key
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"line {mark.line + 1}" if mark else type(error).__name__) from None
    return {} if document is None else document


def _write_yaml(document: Any, old: str) -> str:
    from ruamel.yaml.util import load_yaml_guess_indent

    yaml, stream = _yaml(), io.StringIO()
    _, indent, offset = load_yaml_guess_indent(old)
    if offset is not None:
        yaml.indent(sequence=indent, offset=offset)
    if nested := re.search(r"^\w.*:\n( +)\w", old, re.MULTILINE):
        yaml.indent(mapping=len(nested[1]))
    if document:
        yaml.dump(document, stream)
    return _with_comments_of(old, stream.getvalue(), _read_yaml)


def _with_comments_of(old: str, new: str, read: Callable[[str], Any]) -> str:
    """Both libraries count the comment lines after an entry as part of it, and would drop them with it."""
    before, after = old.split("\n"), new.split("\n")
    read_whole = cache(read)
    missing = Counter(map(str.strip, before)) - Counter(map(str.strip, after))

    def says(lines: list[str], text: str) -> bool:
        try:
            return bool(read("\n".join(lines)) == read_whole(text))
        except ValueError:
            return False

    def is_lost_comment(at: int) -> bool:
        line = before[at].strip()  # a long string's line may start with # too
        return line.startswith("#") and missing[line] > 0 and says(before[:at] + before[at + 1 :], old)

    lost: list[tuple[int, str]] = []
    for kind, start, end, first, _ in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        for at in filter(is_lost_comment, () if kind == "equal" else range(start, end)):
            missing[before[at].strip()] -= 1
            lost.append((first, before[at]))
    for place, comment in reversed(lost):
        # Indented, it could become part of a block of text above it.
        tries = ([*after[:place], line, *after[place:]] for line in (comment, comment.lstrip()))
        if not (after := next((lines for lines in tries if says(lines, new)), [])):
            raise ValueError("a comment would be lost")
    return "\n".join(after)


def _yaml() -> Any:
    from ruamel.yaml import YAML

    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 1 << 16
    return yaml


_FORMATS = {".json": (_read_json, _write_json), ".toml": (_read_toml, _write_toml), ".yaml": (_read_yaml, _write_yaml)}
