"""Changing a file's front matter while its comments, order, spelling and unknown keys stay."""

import io
import re
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

from ome_hooks.errors import OmeError
from ome_hooks.library import frontmatter

#: A top-level key, or the keys that lead to a nested one.
Place = str | tuple[str, ...]

# Other YAML readers take these for numbers, dates, booleans or nothing, unless they are quoted.
_NOT_TEXT = re.compile(r"[-+.\d][\w.:+-]*|\d{4}-\d.*|true|false|yes|no|on|off|y|n|null|~|=|<<|", re.IGNORECASE)


class _AsSpelled(VersionedResolver):
    """Reads every value as a string, as `frontmatter.parse` does, so that `1.10` and `null` are written back alike."""

    @property
    def versioned_resolver(self) -> Any:
        return {"": [("tag:yaml.org,2002:null", re.compile("^$"))]}


def compose(fields: Mapping[str, object], body: str) -> str:
    """A new file's text. Fields that are None are left out."""
    return with_fields(f"---\n---\n{body}", dict(fields.items()))


def with_fields(text: str, changes: Mapping[Place, object]) -> str:
    """The text with these values set. None removes a key."""
    source, body = frontmatter.split(text)
    frontmatter.parse(source)  # ruamel.yaml bounds neither nesting nor aliases
    yaml = YAML()
    yaml.Resolver = _AsSpelled
    yaml.preserve_quotes = True
    yaml.width = frontmatter.LARGEST_FILE
    yaml.indent(mapping=2, sequence=4, offset=2)
    written = io.StringIO()
    try:
        fields = yaml.load(source) or CommentedMap()
        for place, value in changes.items():
            _set(fields, (place,) if isinstance(place, str) else place, value)
        yaml.dump(fields, written)
    except YAMLError as error:
        raise OmeError(f"its front matter cannot be rewritten: {getattr(error, 'problem', None)}") from None
    return f"---\n{written.getvalue()}---\n{body}"


def _set(mapping: Any, place: tuple[str, ...], value: object) -> None:
    key, *deeper = place
    if value is None and not deeper:
        mapping.pop(key, None)
    elif not deeper:
        mapping[key if key in mapping else _node(key)] = _in_place_of(mapping.get(key), value)
    elif value is not None or isinstance(mapping.get(key), dict):
        if not (isinstance(mapping.get(key), dict) and mapping[key]):
            mapping[key] = CommentedMap()
        _set(mapping[key], tuple(deeper), value)


def _in_place_of(old: Any, value: object) -> Any:
    """Comments hang on the old list's items, so those that stay are not replaced."""
    if not (isinstance(old, CommentedSeq) and old and isinstance(value, list) and value):
        return _node(value)
    for at in reversed(range(len(old))):
        if old[at] not in value:
            del old[at]
    # The comments above the next key hang on the last item too, and must stay below the items that are added.
    trailing = old.ca.items.get(len(old) - 1, [None])[0]
    below = old.ca.items.pop(len(old) - 1) if trailing and trailing.value.startswith("\n") else None
    for at, item in enumerate(value):
        if at >= len(old) or old[at] != item:
            old.insert(at, _node(item))
    while len(old) > len(value):
        old.pop()
    if below:
        old.ca.items[len(old) - 1] = below
    return old


def _node(value: object) -> Any:
    if isinstance(value, Mapping):
        return {_node(key): _node(inner) for key, inner in value.items() if inner is not None}
    if isinstance(value, list):
        return [_node(item) for item in value]
    if isinstance(value, str):
        if "\n" in value and value == value.strip() and value.replace("\n", "").isprintable():
            return LiteralScalarString(value)
        return DoubleQuotedScalarString(value) if _NOT_TEXT.fullmatch(value) or not value.isprintable() else value
    return str(value).lower()
