"""Files as the index takes them: each as a card for the scorer, with what a citation of it needs. Cold."""

import re
from pathlib import Path
from typing import Any

from ome_hooks import text
from ome_hooks.library import frontmatter
from ome_hooks.library.card import Card
from ome_hooks.library.cardfile import card_of
from ome_hooks.library.folders import Library
from ome_hooks.library.history import History, Version
from ome_hooks.library.records import Record, parse_record

_SEARCHED = 8000  # characters of a topic's detail
_LONGEST_SNIPPET = 400
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；])|\n")


class Presented(Card):
    #: The `revision` to cite and the file's own `confidence`, if it states one. A record adds its text.
    cited: dict[str, Any]


def present_card(data_dir: str, library: Library, path: str) -> Card:
    source = frontmatter.read_text(path, library.trusted)
    version = Version(source)
    card = card_of(version.fields, version.body)
    recall = version.fields.get("recall")
    stated = "confidence" in version.fields or (isinstance(recall, dict) and "confidence" in recall)
    # Only a file that ome wrote has a number that its history could contest.
    revision = version.revision and History(data_dir, library, "experiences", card.id).cite(source)
    cited = {"revision": revision or version.derived, "confidence": card.confidence if stated else None}
    return Presented.model_construct(**vars(card), cited=cited)


def present_record(data_dir: str, library: Library, path: str, family: str) -> Card:
    source = frontmatter.read_text(path, library.trusted)
    record = parse_record(Version(source), family, path)
    cited = record.dump() | {"revision": History(data_dir, library, Path(path).parts[-3], record.id).cite(source)}
    if family == "topic":
        del cited["text"]
        cited["passages"] = _passages(record)
    return Presented.model_construct(id=record.id, status=record.status, cited=cited, **_searched(record))


def _searched(record: Record) -> dict[str, Any]:
    """A memory stands in one field only: in several, a word that it has once would count as its subject."""
    if record.family == "topic":
        detail = record.text[:_SEARCHED]
        return {"title": record.title, "situations": [record.title], "summary": record.summary, "rule": detail}
    return {"title": record.text if record.family == "memory" else "", "summary": "", "rule": ""}


def _passages(topic: Record) -> list[tuple[str, str]]:
    """The sentences that could be a snippet, each with its flat form to look for a query's words in."""
    sentences = [one for one in _sentences(topic.text[:_SEARCHED]) if one not in topic.summary]
    return [(text.one_line(sentence, _LONGEST_SNIPPET), text.phrase(sentence)) for sentence in sentences]


def _sentences(whole: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(whole) if sentence.strip()]
