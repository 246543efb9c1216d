"""Finding the entries that the assembler chooses from, in a workspace's scope and those that it references. Warm."""

from __future__ import annotations

import os

from ome_hooks import pipeline
from ome_hooks.context.assembly import DEFAULT_CAP, check_cap, in_turns
from ome_hooks.context.layouts import Entry
from ome_hooks.errors import OmeError
from ome_hooks.files import parse_json
from ome_hooks.text import phrase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator
    from typing import Any

    from ome_hooks.recall.candidate import Candidate
    from ome_hooks.recall.reading import Reading
    from ome_hooks.scoping import Scope
    from ome_hooks.workspace import Workspace

CAP_VARIABLE = "POWERCONTEXT_SERVER_RUNTIME_CONTEXT_ASSEMBLY_MAX_ENTRIES"
PROFILE_ID = "profile"
#: How many cards the assembler may try. Of records it gets all that are scored and pass.
_CARD_POOL = 8
#: Scores are calibrated on cards, and a record has no terms or situations to earn points with. So it needs only this
#: share of the threshold: the lowest at which no unrelated query of tests/record_cases.toml finds one.
_RECORD_BAR = 0.85


def entry_cap(given: int | None = None) -> int:
    """The most that an assembly's limits may add up to."""
    typed = (os.environ.get(CAP_VARIABLE, "").strip() or str(DEFAULT_CAP)) if given is None else repr(given)
    if not typed.isdecimal() or len(typed) > 18 or not int(typed):
        raise OmeError(
            f"{CAP_VARIABLE if given is None else 'context_assembly_max_entries'} must be a positive integer."
        )
    return int(typed)


def checked_assembly(workspace: Workspace, typed: bytes, source: str) -> dict[str, Any]:
    """`Assembly.dump()` of a JSON text. Validating imports pydantic, so the outcome is kept for each value."""

    def validate() -> dict[str, Any] | str:
        from ome_hooks.context.request import Assembly

        try:
            return Assembly.parse(parse_json(typed, source), f"{source} is invalid").dump()
        except OmeError as error:
            return str(error)

    outcome = workspace.cache.kept(f"{source}={typed!r}", None, validate)
    if isinstance(outcome, str):
        raise OmeError(outcome, "invalid_request")
    check_cap(outcome, entry_cap(), source)
    return outcome


class Gathering:
    """Only the families in `wanted` are searched. Topics are a scope's own, unless `referenced_topics`."""

    def __init__(self, workspace: Workspace, query: str, wanted: Container[str], referenced_topics: bool = False):
        self._workspace, self._query = workspace, query
        #: Each family's entries, best first.
        self.ranked: dict[str, list[Entry]] = {}
        #: The card behind each experience, and how they were chosen.
        self.cards: dict[Entry, Candidate] = {}
        self.recall: pipeline.Recall | None = None
        if "experience" in wanted:
            self.ranked["experience"] = self._experiences()
        if "memory" in wanted:
            self.ranked["memory"] = self._records("memory", workspace.scopes)
        if "topic-memory" in wanted:
            self.ranked["topic-memory"] = self._records(
                "topic-memory", workspace.scopes[: None if referenced_topics else 1]
            )
        if "profile" in wanted:
            self.ranked["profile"] = workspace.healed(lambda: list(self._profiles()))

    def _experiences(self) -> list[Entry]:
        self.recall = pipeline.recall(self._workspace, self._query, _CARD_POOL)
        for scope, match in _by_scope(self._workspace.scopes, self.recall.selected):
            card = match.card
            parts = {
                "Situation": "; ".join(card["situations"]) or card["observation"],
                "Action": card["action"],
                "Outcome": "; ".join(card["evidence"]),
                "Lesson": card["rule"],
            }
            cited = card["cited"]
            self.cards[Entry(scope, "experience", match.id, cited["revision"], parts, cited["confidence"])] = match
        return list(self.cards)

    def _records(self, family: str, scopes: list[Scope]) -> list[Entry]:
        workspace, stored = self._workspace, family.removesuffix("-memory")
        libraries = [library for scope in scopes for library in scope.libraries]
        if not any(workspace.records(library, stored) for library in libraries):
            return []
        recall = pipeline.recall(
            workspace, self._query, indexes=lambda: [workspace.records(library, stored) for library in libraries]
        )
        least = _RECORD_BAR * recall.threshold
        # Not `selected`, which keeps one of several alike cards: facts that differ in one word are all needed.
        strong = [match for match in recall.candidates if match.score >= least]
        entries = []
        for scope, match in _by_scope(scopes, strong):
            cited = match.card["cited"]
            if family == "memory":
                parts = {"": cited["text"]}
            else:
                snippet = _snippet(cited["passages"], recall.reading)
                parts = {"Title": cited["title"], "Summary": cited["summary"], "Snippet": snippet}
            entries.append(Entry(scope, family, match.id, cited["revision"], parts, cited["confidence"]))
        return entries

    def _profiles(self) -> Iterator[Entry]:
        for scope in self._workspace.scopes:
            indexes = filter(None, [self._workspace.records(library, "profile") for library in scope.libraries])
            cards = [card for index in indexes for _, card in index.cards()]
            active = (card["cited"] for card in cards if (card["id"], card["status"]) == (PROFILE_ID, "active"))
            if cited := next(active, None):
                parts = {"": cited["text"]}
                yield Entry(scope.id, "profile", PROFILE_ID, cited["revision"], parts, cited["confidence"])


def _by_scope(scopes: list[Scope], matches: list[Candidate]) -> list[tuple[str, Candidate]]:
    """The scopes take turns, so that no library can crowd out another."""
    return in_turns([(scope.id, match) for match in matches if match.library in scope.libraries] for scope in scopes)


def _snippet(passages: list[tuple[str, str]], reading: Reading) -> str:
    """The first of the passages that share most with the query."""
    weights = {
        phrase(word) if word > "~" else f" {word} ": rarity
        for word, rarity in zip(reading.words, reading.rarities, strict=True)
    }
    scored = [
        (sum([weight for word, weight in weights.items() if word in flat]), passage) for passage, flat in passages
    ]
    shared, passage = max(scored, key=lambda pair: pair[0], default=(0, ""))
    return passage if shared else ""
