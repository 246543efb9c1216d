"""Reading a card from its Markdown file."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ome_hooks.errors import OmeError, unknown
from ome_hooks.library import frontmatter
from ome_hooks.library.card import Card
from ome_hooks.library.folders import SEARCH_ORDER, Library, cards_folder, markdown_files

SCHEMA = "ome-card"
_RULE = re.compile(
    r"^##[ \t]+(?:完整规则|full rule)[ \t]*\n\s*?^[ ]{0,3}(?P<fence>`{3,}+|~{3,}+)[^\n]*\n"
    r"(?P<rule>.*?)^[ ]{0,3}(?P=fence)[`~]*[ \t]*$",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)


class RuleSection(NamedTuple):
    rule: str
    #: From its heading to its last fence, in the body.
    start: int
    end: int


def rule_section(body: str) -> RuleSection | None:
    """People put a code block inside the rule without lengthening the outer fence. Its end is then not the rule's."""
    if not (found := _RULE.search(body)):
        return None
    fence = rf"^ {{0,3}}{found['fence']}"
    stretch, close, end = found.start("rule"), found.end("rule"), found.end()
    section_end = end + len(body[end:].partition("\n## ")[0])
    # With a fence left over, one of them closes two blocks, and what follows may be notes.
    balanced = len(re.findall(fence, body[found.start() : section_end], re.MULTILINE)) % 2 == 0
    while balanced and re.search(rf"{fence}\w", body[stretch:close], re.MULTILINE):
        if not (later := re.compile(rf"{fence}[`~]*[ \t]*$", re.MULTILINE).search(body, end, section_end)):
            break
        stretch, (close, end) = end, later.span()
    return RuleSection(body[found.start("rule") : close].strip(), found.start(), end)


def parse_card(text: str) -> Card:
    source, body = frontmatter.split(text)
    return card_of(frontmatter.parse(source), body)


def card_of(fields: dict[str, Any], body: str) -> Card:
    if "schema" not in fields:
        raise OmeError(f"it lacks `schema: {SCHEMA}`; add that line, or run `ome experience migrate-legacy`")
    if fields["schema"] != SCHEMA:
        raise OmeError(f"its schema is not {SCHEMA}; a newer ome may have written it")
    if not (section := rule_section(body)):
        raise OmeError("it has no rule: add `## Full Rule` or `## 完整规则`, followed by a code fence")
    return Card.parse(fields | {"rule": section.rule, "body": body.strip()}, "its front matter is invalid")


def read_card(library: Library, path: str) -> Card:
    """Raises OSError, or OmeError with a cause that reads on from the file's name."""
    return parse_card(frontmatter.read_text(path, follow_links=library.trusted))


def find_card(libraries: list[Library], card_id: str) -> tuple[Library, str, Card]:
    """The first library that has the card, with its path. No index is used, so this works in any sandbox."""
    name = f"{card_id}.md"
    for library in libraries:
        # A file is nearly always named after its id; only a renamed one makes us read the others.
        for file, path in sorted(_card_files(library), key=lambda found: found[0] != name):
            try:
                if file == name or card_id in frontmatter.read_text(path, library.trusted):
                    card = read_card(library, path)
                    if card.id == card_id:
                        return library, path, card
            except (OmeError, OSError) as error:
                if file == name:
                    raise OmeError(f"{path} is not a valid card: {error}") from None
    raise unknown("card", card_id, (file[:-3] for library in libraries for file, _ in _card_files(library)))


def _card_files(library: Library) -> Iterator[tuple[str, str]]:
    for status in SEARCH_ORDER:
        folder = library.path(cards_folder(status))
        with suppress(PermissionError):
            for name in sorted(markdown_files(folder)):
                yield name, f"{folder}/{name}"
