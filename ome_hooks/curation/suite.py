"""A recall suite in oh-my-experience's format: cards, and prompts labelled with the cards that they should recall."""

import os
from collections import Counter
from collections.abc import Iterable
from typing import Any, Self

from pydantic import ConfigDict, Field, model_validator

from ome_hooks.errors import OmeError
from ome_hooks.files import read_json
from ome_hooks.library.card import Card, Strings
from ome_hooks.model import Model

LARGEST_FILE = 64 << 20


class Case(Model):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = Field(min_length=1)
    prompt: str
    expected_cards: Strings = Field(default_factory=list)
    unexpected_cards: Strings = Field(default_factory=list)
    allowed_extra_cards: Strings = Field(default_factory=list)
    expect_no_matches: bool = False
    #: Only the cards that the case names are labelled; any other is neither right nor wrong.
    open_world: bool = False
    threshold: float | None = Field(None, ge=0, le=100)
    cwd: str | None = None
    difficulty: str | None = None
    tags: Strings = Field(default_factory=list)

    @model_validator(mode="after")
    def _is_labelled(self) -> Self:
        # A misspelt key would otherwise turn the case into a negative one, unnoticed.
        if not self.model_fields_set & {"expected_cards", "unexpected_cards", "expect_no_matches"}:
            raise ValueError("give expectedCards (empty if no card fits), unexpectedCards or expectNoMatches")
        if self.expect_no_matches and self.expected_cards:
            raise ValueError("expectNoMatches contradicts expectedCards")
        return self


class Suite(Model):
    name: str | None = None
    experiences_file: str | None = None
    experiences: list[dict[str, Any]] | None = None
    cases: list[Case] = Field(min_length=1)


def read_bounded_json(path: str) -> Any:
    if os.path.getsize(path) > LARGEST_FILE:
        raise OmeError(f"{path} is larger than {LARGEST_FILE >> 20} MB.", "too_large")
    return read_json(path)


def read_suite(path: str) -> Suite:
    suite = Suite.parse(read_bounded_json(path), f"{path} is not a recall suite")
    _refuse_repeats(path, "case", (case.id for case in suite.cases))
    return suite


def read_cards(suite: Suite, suite_path: str, cards_path: str | None) -> list[Card]:
    """The cards of `cards_path`, else the suite's own. All are active, whatever their `status`."""
    if not cards_path and suite.experiences is None and suite.experiences_file:
        cards_path = os.path.normpath(os.path.join(os.path.dirname(suite_path), suite.experiences_file))
    found = read_bounded_json(cards_path) if cards_path else suite.experiences
    items = found.get("experiences") if isinstance(found, dict) else found
    source = cards_path or suite_path
    if not items or not isinstance(items, list):
        raise OmeError(f"{source} has no cards: give `experiences` or `experiencesFile`, or --use-current-library.")
    cards = [
        Card.parse(item | {"status": "active"} if isinstance(item, dict) else item, f"{source}, experiences.{at}")
        for at, item in enumerate(items)
    ]
    _refuse_repeats(source, "card", (card.id for card in cards))
    return cards


def _refuse_repeats(path: str, kind: str, ids: Iterable[str]) -> None:
    for name, count in Counter(ids).items():
        if count > 1:
            raise OmeError(f"{path} has the {kind} id {name!r} {count} times. Give each its own.")
