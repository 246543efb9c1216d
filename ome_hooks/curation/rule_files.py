"""Reading other tools' rule files: front matter that is often not YAML, lists of globs, and Markdown sections."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import regex
from markdown_it import MarkdownIt
from markdown_it.token import Token

from ome_hooks.errors import OmeError
from ome_hooks.library import frontmatter

_ENTRY = regex.compile(r"^[\"']?([\w-]+)[\"']?[ \t]*:(.*(?:\n(?:[ \t-].*|$))*)", regex.MULTILINE)
# A comma within braces belongs to its item.
_ITEM = regex.compile(r"(?:(\{(?:[^{}\n]|(?1))*+\})|[^,，\n])+")
_RELATIVE_LINK = regex.compile(r"(?<=\]\()(?![a-zA-Z][\w+.-]*:|[/#<{$~])[^)\s#]+")
_MARKDOWN = MarkdownIt()
#: A longer section is split at its subheadings.
_LONGEST_SECTION = 3000
_LONGEST_VALUE = 4000


class RuleFile:
    def __init__(self, path: Path, root: Path | None) -> None:
        """Links that are relative to the file are rewritten to start at `root`, or else to be absolute."""
        self.path = path
        #: How a card refers to the file.
        self.name = _shown(path, root)
        text = frontmatter.read_text(str(path))
        if "\0" in text:
            raise OmeError("it is not UTF-8 text; save it as UTF-8")
        source, body = frontmatter.split(text if _opens_front_matter(text) else f"---\n---\n{text}")
        self._entries = {key.lower(): _value(raw) for key, raw in _ENTRY.findall(source)}

        def rebased(link: regex.Match[str]) -> str:
            target = Path(os.path.normpath(path.parent / link[0]))
            return _shown(target, root) if os.path.exists(target) or link[0].startswith("../") else link[0]

        self.body = _RELATIVE_LINK.sub(rebased, body).strip()

    def __contains__(self, key: str) -> bool:
        return key.lower() in self._entries

    def text(self, *keys: str) -> str:
        """The first of the keys that has a value, on one line."""
        values = (" ".join(" ".join(self._values(key)).split()) for key in keys)
        return next(filter(None, values), "")

    def items(self, *keys: str) -> list[str]:
        """The keys' values, whether written as lists or separated by commas."""
        values = [value for key in keys for value in self._values(key)]
        found = (item[0].strip(" \t\"'") for value in values for item in _ITEM.finditer(value))
        return list(dict.fromkeys(filter(None, found)))

    def _values(self, key: str) -> list[str]:
        values = self._entries.get(key.lower(), [])
        if sum(map(len, values)) > _LONGEST_VALUE:
            raise OmeError(f"its `{key}` is longer than {_LONGEST_VALUE:,} characters")
        return values


def _opens_front_matter(text: str) -> bool:
    return bool(regex.match(r"\s*---[ \t]*\n(?:\s*#.*\n)*+\s*(?:---|[\"']?[\w-]+[\"']?[ \t]*:)", text))


def _value(raw: str) -> list[str]:
    """Cursor writes `globs: **/*.ts` and descriptions with colons unquoted, so what is not YAML is taken as written."""
    with suppress(OmeError):
        match frontmatter.parse(f"value: {raw}").get("value"):
            case str(value):
                return [value]
            case list(values):
                return [value for value in values if isinstance(value, str)]
            case None if not raw.strip().startswith("!"):
                return []
    lines = regex.sub(r"[ \t]+#.*", "", raw).strip()
    lines = lines[1:-1] if lines.startswith("[") and lines.endswith("]") else lines
    return [line.strip().removeprefix("- ") for line in lines.splitlines()]


def _shown(path: Path, root: Path | None) -> str:
    return (path.relative_to(root) if root and path.is_relative_to(root) else path).as_posix()


class Heading(NamedTuple):
    level: int
    title: str
    #: Its first line, and the line after its last.
    start: int
    end: int


class Outline:
    """A Markdown text's structure. Nothing within a code fence counts."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._tokens = _MARKDOWN.parse(text)

    @cached_property
    def headings(self) -> list[Heading]:
        return [
            Heading(int(token.tag[1]), _plain(self._tokens[at + 1]), *token.map)
            for at, token in enumerate(self._tokens)
            if token.type == "heading_open" and token.level == 0 and token.map
        ]

    @cached_property
    def paragraphs(self) -> list[str]:
        """Without their markup. A list's item is a paragraph too."""
        opened = (at for at, token in enumerate(self._tokens) if token.type == "paragraph_open")
        return list(filter(None, (_plain(self._tokens[at + 1]) for at in opened)))

    @cached_property
    def code(self) -> list[str]:
        """What stands between backticks."""
        return [part.content for token in self._tokens for part in token.children or () if part.type == "code_inline"]

    def sections(self) -> Iterator[tuple[list[str], str]]:
        """Each section's headings, outermost first, and its text. A heading over the whole text is left out of them."""
        headings = self.headings
        if len(headings) > 1 and all(other.level > headings[0].level for other in headings[1:]):
            yield [], "\n".join(self._lines[: headings[1].start]).strip()
            yield from self._split([], headings[1:], headings[1].start, len(self._lines))
        else:
            yield from self._split([], headings, 0, len(self._lines))

    def _split(self, trail: list[str], inner: list[Heading], start: int, end: int) -> Iterator[tuple[list[str], str]]:
        yield trail, "\n".join(self._lines[start : inner[0].start if inner else end]).strip()
        at = 0
        while at < len(inner):
            heading = inner[at]
            after = next((n for n in range(at + 1, len(inner)) if inner[n].level <= heading.level), len(inner))
            stop = inner[after].start if after < len(inner) else end
            is_long = sum(map(len, self._lines[heading.end : stop])) > _LONGEST_SECTION
            yield from self._split([*trail, heading.title], inner[at + 1 : after] if is_long else [], heading.end, stop)
            at = after


def _plain(inline: Token) -> str:
    parts = (part for part in inline.children or () if part.type not in ("html_inline", "image"))
    return " ".join("".join(" " if part.type.endswith("break") else part.content for part in parts).split())
