"""The submit gate: whether a lesson deserves a card of its own. Each objection has a reason and a next step."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from math import sqrt
from typing import Any, NamedTuple

from ome_hooks import text
from ome_hooks.context.frame import DISCLOSURE, HEADING
from ome_hooks.curation.vocabulary import rarities
from ome_hooks.errors import OmeError
from ome_hooks.library.applicability import applies
from ome_hooks.library.card import STORY, Card
from ome_hooks.library.folders import Library
from ome_hooks.workspace import Workspace

#: `code`, `field`, `reason`, `nextStep`, both as one `message`, and `cardId` where another card is the cause.
Objection = dict[str, str]
#: The telling words of a text, each weighted by its rarity.
Words = dict[str, float]

_COVERED = 0.8  # share of a lesson that another card already says
_MOSTLY_COVERED = 0.55
_OVERLAPPING = 0.4  # cosine of two cards' words
_RELATED = 0.15  # the same, below which a card is not worth showing beside another
_REPEATED = 0.9  # share of a rule that its title already says
_UNRELATED = 0.12  # share of words that two parts of a rule have in common
_SLIGHT_SEAM, _CLEAR_SEAM = 0.05, 0.3  # see `_seam`
_SHORTLIST = 8
_FEWEST_WORDS = 3  # of a lesson that could stand alone
_MOST_SENTENCES = 60
_SENTENCE_END = re.compile(r"\n+|(?<=[。；！？])|(?<=[.;!?])\s+")
_ASIDE = re.compile(r"\W*(?:\d+\W+)?(?:separately|unrelated|by the way|on another|in other|顺便|另一件|无关)", re.I)
_ADDITION = re.compile(r"\W*(?:\d+\W+)?(?:also|and also|additionally|in addition|besides|另外|此外|还有|同时)", re.I)
_CONJUNCTION = re.compile(r"\s(?:and|plus|[&+/])\s|[;；、]|以及|并且|[和与及并]", re.I)
_ECHO = re.compile(rf"{HEADING}\\n|{DISCLOSURE.partition(chr(10))[0]}|Final link if used: \[|\d\. \[\w+ risk\]\[\w+\] ")


class Neighbour(NamedTuple):
    library: Library
    card: dict[str, Any]
    similarity: float
    #: How much of the new lesson this card says.
    coverage: float


def refuse_echo(fields: Mapping[str, object]) -> None:
    """Our own frame, stored as a lesson, would be recalled and stored again."""
    for field, value in fields.items():
        if _ECHO.search(json.dumps(value, default=str)):
            message = f"The field {field} holds text that ome itself injected. Write the lesson in your own words."
            raise OmeError(message, "self_echo", {"field": field})


def judge(workspace: Workspace, card: Card) -> list[Objection]:
    return workspace.healed(
        lambda: [
            *_on_story(card),
            *_on_title(workspace, card),
            *_on_unity(workspace, card),
            *_on_novelty(workspace, card),
        ]
    )


def neighbours(workspace: Workspace, card: Card) -> list[Neighbour]:
    """The active cards here that are most like this one, nearest first."""
    own = card.dump()
    subject, lesson = _words(workspace, *_subject(own)), _words(workspace, card.summary, card.rule)
    found = []
    for library in workspace.libraries:
        if not (index := workspace.index(library)):
            continue
        totals: Counter[int] = Counter()
        for _, numbers, weights in index.postings(subject):
            totals.update(dict(zip(numbers, weights, strict=True)))
        for number in index.tags.get(("silent",), ()):
            del totals[number]
        for candidate in index.candidates(number for number, _ in totals.most_common(_SHORTLIST)):
            other = candidate.card
            if other["id"] != card.id and _share_a_scope(workspace, own["applicability"], other["applicability"]):
                theirs = _words(workspace, *_subject(other))
                similarity = sqrt(_share(subject, theirs) * _share(theirs, subject))
                found.append(Neighbour(library, other, round(similarity, 2), _share(lesson, theirs)))
    return sorted((one for one in found if one.similarity >= _RELATED), key=lambda one: -one.similarity)


def _objection(code: str, field: str, reason: str, next_step: str) -> Objection:
    return {"code": code, "field": field, "reason": reason, "nextStep": next_step, "message": f"{reason} {next_step}"}


def _on_story(card: Card) -> Iterator[Objection]:
    if card.kind == "experience" and (missing := [name for name in STORY if not getattr(card, name)]):
        reason = f"An experience needs {', '.join(STORY)}; this one lacks {', '.join(missing)}."
        yield _objection("incomplete-experience", missing[0], reason, "Add them, or make it a rule or a workflow.")


def _on_title(workspace: Workspace, card: Card) -> Iterator[Objection]:
    same = text.phrase(card.title) in (text.phrase(card.rule), text.phrase(card.summary))
    if same or _share(_words(workspace, card.rule), _words(workspace, card.title)) >= _REPEATED:
        step = "Name the lesson in the title, say why it matters in the summary, and say what to do in the rule."
        yield _objection("title-repeats-body", "title", "The title only repeats the body.", step)


def _on_unity(workspace: Workspace, card: Card) -> Iterator[Objection]:
    """Steps of one procedure often share no word either, so the card must also show a seam between its two parts."""
    sentences = [sentence for sentence in _SENTENCE_END.split(card.rule) if sentence.strip()][:_MOST_SENTENCES]
    said = [_words(workspace, sentence) for sentence in sentences]
    joints = [found.span() for found in _CONJUNCTION.finditer(card.title)][:_MOST_SENTENCES]
    halves = [[_words(workspace, card.title[:start]), _words(workspace, card.title[end:])] for start, end in joints]
    terms = [_words(workspace, term) for term in card.situations + card.triggers]
    for cut in range(1, len(sentences)):
        first, second = (
            {word: weight for one in part for word, weight in one.items()} for part in (said[:cut], said[cut:])
        )
        if (
            min(len(first), len(second)) < _FEWEST_WORDS
            or min(_share(first, second), _share(second, first)) > _UNRELATED
        ):
            continue
        in_title = max((_seam(pair, first, second) for pair in halves), default=0)
        in_terms = _seam(terms, first, second)
        announced = _ADDITION.match(sentences[cut]) and max(in_title, in_terms) >= _CLEAR_SEAM
        if announced or _ASIDE.match(sentences[cut]) or min(in_title, in_terms) >= _SLIGHT_SEAM:
            reason = (
                f'The rule holds two unrelated lessons; the second starts at "{text.one_line(sentences[cut], 50)}".'
            )
            yield _objection("split", "rule", reason, "Make one card of each, with its own situation and terms.")
            return


def _on_novelty(workspace: Workspace, card: Card) -> Iterator[Objection]:
    near = neighbours(workspace, card)
    if covering := next((one for one in near if one.coverage >= _COVERED), None):
        other = covering.card["id"]
        step = "Follow it. If it was not recalled, enrich it with the prompt that missed it."
        yield _objection("covered", "rule", f"The active card {other} already covers this.", step) | {"cardId": other}
    elif close := [one for one in near if one.similarity >= _OVERLAPPING or one.coverage >= _MOSTLY_COVERED]:
        other = close[0].card["id"]
        reason = f"The active card {other} is about the same situation."
        yield _objection("merge", "rule", reason, "Merge what is new into that card.") | {"cardId": other}


def _seam(entries: list[Words], first: Words, second: Words) -> float:
    """How clearly some entries speak of the first part and others of the second, from 0 to 1."""
    leanings = [0, *(_share(entry, first) - _share(entry, second) for entry in entries)]
    return min(max(leanings), -min(leanings))


def _share_a_scope(workspace: Workspace, own: dict[str, Any], other: dict[str, Any]) -> bool:
    if own["level"] != "global" and (own["level"], own["projectKey"]) == (other["level"], other["projectKey"]):
        return other["modulePath"] in (None, ".", own["modulePath"])
    return applies(other["level"], other["projectKey"], other["modulePath"], workspace.project, [])


def _subject(card: dict[str, Any]) -> list[str]:
    return [card["title"], card["summary"], card["rule"], *card["situations"], *card["triggers"]]


def _words(workspace: Workspace, *entries: str) -> Words:
    return {word: rarity**2 for word, rarity in rarities("\n".join(entries), workspace.language).items()}


def _share(words: Words, other: Words) -> float:
    """How much of `words`, by weight, `other` has too."""
    return sum(weight for word, weight in words.items() if word in other) / (sum(words.values()) or 1)
