"""Advice on how a card's file is typed: what its author wrote, and recall never sees."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from ome_hooks.curation.lint import Advice, advice, quoted
from ome_hooks.library import frontmatter
from ome_hooks.library.card import known_places, unknown_keys
from ome_hooks.text import one_line

#: A plain value that runs into a `#` with no space after it, as in `summary: PR #42 broke it`.
_RUNS_INTO_A_HASH = re.compile(r"""(?m)^ *(?:- +|(?P<key>\w+): +)[^"'\[{|>#\s][^#\n]*? (?P<rest>(?P<tag>#\w+).*)""")
_ALIKE = 0.85


def on_keys(fields: Mapping[str, Any], misspelt_only: bool = False) -> Iterator[Advice]:
    for key in unknown_keys(fields):
        near = get_close_matches(key, map(".".join, known_places()), 1, _ALIKE)
        if near or not misspelt_only:
            hint = f" Did you mean {near[0]}?" if near else ""
            message = f"{one_line(key, 70)} is no field of a card, so recall does not use it.{hint}"
            yield advice("unknown-field", key, message)


def on_comments(text: str) -> Iterator[Advice]:
    source = frontmatter.split(text)[0]
    suspects = list(_RUNS_INTO_A_HASH.finditer(source))
    values = repr(frontmatter.parse(source)) if suspects else ""
    for found in suspects:
        if found["tag"] not in values:  # else the line is part of a longer text
            message = f"YAML reads {quoted(found['rest'])} as a comment. If it is none, put the value in quotes."
            yield advice("cut-at-comment", found["key"] or "front matter", message)


def on_file(text: str) -> list[Advice]:
    """A stored card may have keys of its author's own, so only those that resemble ours are named."""
    return [*on_keys(frontmatter.parse(frontmatter.split(text)[0]), misspelt_only=True), *on_comments(text)]
