"""Aliases, examples and near misses that are proposed for a card and wait for review: one file for each card."""

import os
from contextlib import suppress
from typing import Any

from pydantic import Field

from ome_hooks.files import make_untracked, write_json
from ome_hooks.library.card import Card, Id, Strings
from ome_hooks.library.cardtext import union, with_aliases
from ome_hooks.library.folders import Library
from ome_hooks.library.sidefiles import VERSION, inside, read_versioned
from ome_hooks.model import Model

FOLDER = "enrichments"


class Enrichment(Model):
    card_id: Id
    title: str = ""
    aliases: Strings = Field(default_factory=list)
    examples: Strings = Field(default_factory=list)
    near_misses: Strings = Field(default_factory=list)

    def changes(self, card: Card) -> dict[str, Any]:
        """It only ever adds, so it still fits a card that was edited while it waited."""
        return {
            "aliases": with_aliases(card, {"related": self.aliases}),
            "examples": union(card.examples, self.examples),
            "near_misses": union(card.near_misses, self.near_misses),
        }


def card_ids(library: Library) -> list[str]:
    with suppress(FileNotFoundError, NotADirectoryError):
        names = os.listdir(library.path(FOLDER))
        return sorted(name.removesuffix(".json") for name in names if name.endswith(".json") and name[0] != ".")
    return []


def load(library: Library, card_id: str) -> Enrichment:
    """An empty one, where none waits."""
    path = _path(library, card_id)
    return Enrichment.parse(read_versioned(library, path) | {"cardId": card_id}, path)


def save(library: Library, enrichment: Enrichment) -> None:
    path = _path(library, enrichment.card_id)
    make_untracked(library.path(FOLDER))
    write_json(path, {"version": VERSION} | enrichment.dump())


def discard(library: Library, card_id: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(_path(library, card_id))


def _path(library: Library, card_id: str) -> str:
    return inside(library, library.path(FOLDER, f"{card_id}.json"))
