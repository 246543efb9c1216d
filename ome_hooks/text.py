"""The tokenizer that cards, prompts and signal phrases all go through.

Text becomes *units*: English stems, single Chinese characters, `,` for a clause's end and `.` for a sentence's.
Joined by spaces they are *flat* text, in which a phrase in either language is found by plain substring search.
"""

from __future__ import annotations

import re

import Stemmer

CLAUSE_END = ","
SENTENCE_END = "."
BREAKS = (CLAUSE_END, SENTENCE_END)
#: The token for 、, which ends a clause and yet says that a list goes on.
LIST_COMMA = "\x1f"

# No literal above U+00FF: one would double the time that compiling this pattern adds to every prompt.
_TOKEN = re.compile(
    r"[A-Za-z0-9]+(?:'[A-Za-z]+|\+\+|#)?"  # a word, a contraction, C++, C#
    r"|[^\W\0-\x7f]"  # one Chinese character
    r"|(?<![!-~])/[a-z]+(?![!-+/-~]|\.\w)"  # a slash command
    r"|[.!?:](?![!-~])|[;,\x1f]"
    r"|\n(?:[ \t]*(?:[-*]|[0-9][0-9]?[.)]) )?"  # a line's end, with the next one's bullet
)
_BREAK = dict.fromkeys(".!?;\n", SENTENCE_END) | dict.fromkeys(f",:{LIST_COMMA}", CLAUSE_END)
_snowball = Stemmer.Stemmer("english", 0).stemWord


def stem(word: str) -> str:
    """Snowball's stem, but `rebalanced` is taken on to where it takes `rebalance`."""
    found: str = _snowball(word)
    return _snowball(f"{found}e") if found.endswith(("anc", "enc")) else found


def tokens(text: str) -> list[str]:
    """The text's units as they were spelled. Full-width forms count as their plain ones."""
    if not text.isascii():
        from unicodedata import normalize

        text = normalize("NFKC", text).replace("。", "\n").replace("、", LIST_COMMA).replace("’", "'")
        text = text.replace("•", "-")
    return _TOKEN.findall(text)


class _Units(dict[str, str]):
    """Remembers the unit of each token: a library repeats the same few thousand words."""

    def __missing__(self, token: str) -> str:
        if len(self) > 200_000:
            self.clear()
        self[token] = found = _BREAK.get(token[:1]) or stem(token.lower().removesuffix("'s").replace("'", ""))
        return found


unit = _Units().__getitem__


def units(text: str) -> list[str]:
    return list(map(unit, tokens(text)))


def flat(sequence: list[str]) -> str:
    return f" {' '.join(sequence)} "


def phrase(text: str) -> str:
    """The flat form of a phrase, to look for in flat text; empty if it has no words."""
    inner = " ".join(units(text)).strip(" .,")
    return f" {inner} " if inner else ""


def bullet_depth(token: str) -> int:
    """From 1, by its indentation; 0 for a token that is no bullet."""
    return len(token) - len(token.lstrip()) if token.endswith(" ") else 0


def is_chinese(word: str) -> bool:
    return word >= "\u2e80"


def identifier_parts(token: str) -> list[str]:
    """The units inside `DuplicateKeyException` or `parseHTTPHeader`; none for an ordinary word."""
    if token.islower() or token.isupper() or token.istitle() or not token.isascii():
        return []
    starts = [
        at
        for at in range(1, len(token))
        if token[at].isupper() and (not token[at - 1].isupper() or token[at + 1 : at + 2].islower())
    ]
    return [unit(token[a:b]) for a, b in zip([0, *starts], [*starts, len(token)], strict=True)] if starts else []


def one_line(text: str, limit: int) -> str:
    """Collapse whitespace and drop control characters; longer text keeps `limit - 1` characters and `...`."""
    line = " ".join(text.split())
    if not line.isprintable():
        line = "".join(filter(str.isprintable, line))
    return line if len(line) <= limit else f"{line[: limit - 1]}..."
