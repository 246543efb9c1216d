"""compile(card): all that scoring needs of a card, as plain data worked out once. Cold."""

import re
from itertools import pairwise
from math import hypot
from operator import itemgetter
from typing import Any

from ome_hooks import text
from ome_hooks.library.card import Card
from ome_hooks.recall.language import Language
from ome_hooks.recall.subjects import outline, subjects_of

Profile = dict[str, Any]

#: How much a word says of a card, by the field that holds it.
FIELD_WEIGHTS = {
    "triggers": 1.0,
    "aliases": 0.9,
    "title": 0.8,
    "situations": 1.0,
    "topics": 0.8,
    "examples": 0.7,
    "summary": 0.7,
    "rule": 0.25,
}
_PHRASE_FIELDS = ("triggers", "aliases", "title", "situations", "examples", "negativeTriggers", "nearMisses")
_MOST_PHRASES = 64  # of one field; with _LONGEST_TEXT, it bounds what one card can cost a prompt
_LONGEST_TEXT = 8000
_TELLING = 40  # the words that decide a card's subjects
_OUTLINE = 10
_PRIORITY = {"must": 4, "should": 2, "summary": 1, "off": 0, "high": 2, "medium": 1, "low": 0}
_TERM_SEPARATOR = re.compile(r"[,;|，；、]")


def compile_card(card: Card, language: Language) -> Profile:
    texts = [(field, entry, text.units(entry[:_LONGEST_TEXT])) for field, entry in _texts(card)]
    language.fetch(set().union(*[units for _, _, units in texts]))
    split = [language.words(units) for _, _, units in texts]
    rarity = {word: weight for word in sorted(set().union(*split)) if (weight := language.rarity(word))}

    absence: dict[str, float] = {}  # each use of a word makes it likelier that the card is about it
    pairs: set[str] = set()
    phrases = []
    lesson: set[str] = set()
    topics: set[str] = set()
    for (field, entry, units), all_words in zip(texts, split, strict=True):
        words = [word for word in all_words if word in rarity]
        distinct = tuple(dict.fromkeys(words))
        if share := FIELD_WEIGHTS.get(field):
            for word in distinct:
                absence[word] = absence.get(word, 1.0) * (1 - 0.7 * share)
            pairs.update(map(" ".join, pairwise(words)))
        if field in ("summary", "rule"):
            lesson.update(distinct)
        elif field == "topics":
            topics.update(distinct)
        elif field in _PHRASE_FIELDS and (flat := " ".join(units).strip(" .,")):
            phrases.append((field, entry, f" {flat} ", distinct, sum(map(rarity.__getitem__, distinct))))

    about = {word: 1 - absent for word, absent in absence.items()}
    weights = {word: rarity[word] * share for word, share in about.items()}
    subjects, areas = subjects_of(sorted(weights.items(), key=itemgetter(1))[-_TELLING:], language)
    return {
        "id": card.id,
        "title": card.title,
        "kind": card.kind,
        "origin": card.origin.project_key,
        "priority": _PRIORITY[card.recall_policy] + _PRIORITY[card.risk] + _PRIORITY[card.confidence],
        "gates": _gates(card),
        "rarity": rarity,
        "about": about,
        "norm": hypot(*weights.values()),
        "phrases": phrases,
        "pairs": f"|{'|'.join(pairs)}|",
        "topics": tuple(topics),
        "subjects": outline(subjects, _OUTLINE),
        "areas": outline(areas, _OUTLINE),
        "lesson": " ".join(lesson),
    }


def terms(entries: list[str]) -> list[str]:
    return [term.strip() for entry in entries for term in _TERM_SEPARATOR.split(entry) if term.strip()]


def _texts(card: Card) -> list[tuple[str, str]]:
    triggers = dict.fromkeys(terms(card.triggers))
    aliases = dict.fromkeys(terms(card.all_aliases))
    fields = {
        "triggers": list(triggers),
        "aliases": [alias for alias in aliases if alias not in triggers],
        "title": [card.title],
        "situations": [situation for situation in card.situations if situation not in card.triggers],
        "topics": card.topics,
        "examples": card.examples,
        "summary": [card.summary, card.observation],
        "rule": [card.rule],
        "negativeTriggers": card.negative_triggers,
        "nearMisses": card.near_misses,
    }
    return [(field, entry) for field, entries in fields.items() for entry in entries[:_MOST_PHRASES] if entry]


def _gates(card: Card) -> dict[str, list[str]]:
    gates: dict[str, list[str]] = {
        "blockedSignals": card.blocked_signals,
        "requiredSignals": card.required_signals,
        "requiredAllSignals": card.required_all_signals,
        "intentModes.exclude": list(card.intent_modes.exclude),
        "intentModes.include": list(card.intent_modes.include),
    }
    return {gate: names for gate, names in gates.items() if names}
