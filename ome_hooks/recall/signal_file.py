"""The format of `signals.toml`, ours and a library's own. Cold."""

import tomllib
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field

from ome_hooks import text
from ome_hooks.errors import OmeError, other_version
from ome_hooks.model import Model

VERSION = 1


def flat_phrases(alternatives: str) -> str:
    """`a | b` as people write it, in the form that `Wording` searches for."""
    return "|".join(dict.fromkeys(filter(None, map(text.phrase, alternatives.split("|")))))


Phrases = Annotated[str, AfterValidator(flat_phrases)]


class Signal(Model):
    model_config = ConfigDict(extra="forbid")

    polarity: Literal["positive", "negative"] = "positive"
    weight: int = Field(8, ge=-20, le=20)
    reason: str
    #: So specific that it may recall a card that requires it, with no other evidence.
    narrow: bool = False
    targets: list[str] = Field(default_factory=list)
    #: Raised where, for one of these lists, a sentence holds a phrase of every entry.
    when: list[Annotated[list[Phrases], Field(min_length=1)]]
    unless: Phrases = ""


def parse_signals(source: str, name: str) -> dict[str, dict[str, Any]]:
    try:
        tables = tomllib.loads(source)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise OmeError(f"{name} is not valid TOML: {error}") from None
    # A table of that name is a signal.
    if not isinstance(tables.get("version"), dict) and (version := tables.pop("version", VERSION)) != VERSION:
        raise other_version(name, version, VERSION)
    return {key: Signal.parse(table, f"{name}, signal {key}").dump() for key, table in tables.items()}
