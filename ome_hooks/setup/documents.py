"""A host's settings file, parsed so that it can be written back in its own style."""

import io
import json
import re
from pathlib import Path
from typing import Any

import tomlkit
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.util import load_yaml_guess_indent
from tomlkit.exceptions import TOMLKitError

from ome_hooks.errors import OmeError


def parse(path: Path, content: bytes | None) -> Any:
    """A missing or blank file has no keys. TOML and YAML keep their comments."""
    try:
        text = _text(content).replace("\r\n", "\n")
        if path.suffix == ".toml":
            document: Any = tomlkit.parse(text)
        elif path.suffix == ".yaml":
            document = _yaml(text).load(text)
            document = {} if document is None else document
        else:
            document = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError, TOMLKitError) as error:
        raise _unreadable(path, str(error)) from None
    except YAMLError as error:  # its full message quotes the line, which may hold a key
        mark = getattr(error, "problem_mark", None)
        raise _unreadable(path, f"line {mark.line + 1}" if mark else type(error).__name__) from None
    if not isinstance(document, dict):
        raise _unreadable(path, "it holds no settings by name")
    return document


def render(path: Path, document: Any, former: bytes | None) -> bytes:
    """With the indentation and line ends of `former`, and in the plain UTF-8 that every host reads."""
    old = _text(former).replace("\r\n", "\n")
    if path.suffix == ".toml":
        text = tomlkit.dumps(document)
        if parse(path, text.encode()).unwrap() != document.unwrap():
            raise OmeError(f"An edit would change the meaning of {path}. Write its dotted keys as [tables].")
    elif path.suffix == ".yaml":
        stream = io.StringIO()
        _yaml(old).dump(document, stream)
        only_comments = old.strip() and _yaml(old).load(old) is None
        text = (f"{old.rstrip()}\n" if only_comments else "") + stream.getvalue()
    else:
        indent = re.search(r"^[ \t]+(?=\")", old, re.MULTILINE)
        text = json.dumps(document, ensure_ascii=False, indent=indent[0] if indent else 2) + "\n"
    # JSON may hold half of a surrogate pair, which this writes as the escape that it came from.
    return text.replace("\n", "\r\n" if "\r\n" in _text(former) else "\n").encode(errors="backslashreplace")


def _text(content: bytes | None) -> str:
    return (content or b"").decode(json.detect_encoding(content or b""))


def _yaml(text: str) -> YAML:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 1 << 16
    _, indent, offset = load_yaml_guess_indent(text)
    if offset is not None:
        yaml.indent(sequence=indent, offset=offset)
    return yaml


def _unreadable(path: Path, cause: str) -> OmeError:
    kind = path.suffix[1:].upper()
    return OmeError(f"{path} is not valid {kind} ({cause}), so nothing was changed. Mend it and try again.")
