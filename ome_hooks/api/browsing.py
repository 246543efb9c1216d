"""Searching all four families a page at a time, quickly enough to do so as a person types."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from ome_hooks.api import cards, glance
from ome_hooks.errors import unknown
from ome_hooks.files import Stamp, stamp
from ome_hooks.index.reader import Index, file_stamps
from ome_hooks.library.folders import STATUSES, Library, cards_folder
from ome_hooks.recall.candidate import Candidate
from ome_hooks.text import one_line
from ome_hooks.workspace import RECORD_FOLDERS, Workspace

Json = dict[str, Any]
T = TypeVar("T")
FAMILIES = ("card", *RECORD_FOLDERS)
PAGE_SIZE = 30


class _Entry(NamedTuple):
    id: str
    status: str
    title: str
    summary: str
    searched: list[str]
    file: bytes
    stamp: Stamp | None


def paged(items: Sequence[T], page: int, size: int = PAGE_SIZE) -> tuple[Sequence[T], dict[str, int]]:
    """A page past the end is the last one, since deciding on items shortens their list."""
    pages = max(-(-len(items) // size), 1)
    page = min(max(page, 1), pages)
    return items[(page - 1) * size : page * size], {"page": page, "pages": pages, "total": len(items)}


class Catalogue:
    """Keeps what is searched of each file between calls. Unpacking 10,000 cards takes longer than a page may."""

    def __init__(self) -> None:
        self._folders: dict[str, dict[int, _Entry]] = {}

    def search(
        self, workspace: Workspace, query: str = "", family: str = "", status: str = "", scope: str = "", page: int = 1
    ) -> Json:
        """Ranked as by `cards.search`. An empty filter lets all through; `families` counts without that filter."""
        for kind, given, known in (("family", family, FAMILIES), ("status", status, STATUSES)):
            if given and given not in known:
                raise unknown(kind, given, known)
        libraries = workspace.libraries_in(scope) if scope else workspace.libraries
        rank = cards.ranking(query)

        def read() -> Json:
            opened = list(_indexes(workspace, libraries))
            found = [
                (place, entry.status != "active", name, index.library, entry)
                for name, index in opened
                for entry in self._entries(index)
                if status in ("", entry.status) and (place := rank(entry.searched)) is not None
            ]
            chosen = sorted((one for one in found if family in ("", one[2])), key=lambda one: one[:2])
            shown, paging = paged(chosen, page)
            return {
                "ok": True,
                "items": [_listed(*one[2:]) for one in shown],
                "paging": paging,
                "families": dict.fromkeys(FAMILIES, 0) | Counter(one[2] for one in found),
                "scopes": list(dict.fromkeys(library.scope for library in workspace.libraries)),
                "warnings": cards.warnings(workspace, [index for _, index in opened]),
            }

        listing = workspace.healed(read)
        usage = glance.card_rows(workspace, [item["key"] for item in listing["items"] if item["family"] == "card"])
        for item in listing["items"]:
            item["usage"] = usage.get(item["key"]) if item["family"] == "card" else None
        return listing

    def _entries(self, index: Index) -> Iterable[_Entry]:
        """An index that was built anew uses its numbers again, so the files' stamps are compared too."""
        numbers, known = index.numbers(), self._folders.get(index.folder, {})
        kept = [number for number in numbers if number in known]
        stamps = file_stamps(index.folder, [known[number].file for number in kept])
        entries = {
            number: known[number] for number, now in zip(kept, stamps, strict=True) if known[number].stamp == now
        }
        fresh = [number for number in numbers if number not in entries]
        entries.update(zip(fresh, map(_entry, index.candidates(fresh)), strict=True))
        self._folders[index.folder] = entries
        return map(entries.__getitem__, numbers)


def _indexes(workspace: Workspace, libraries: list[Library]) -> Iterable[tuple[str, Index]]:
    for family in FAMILIES:
        for library in libraries:
            for status in STATUSES:
                if family == "card":
                    index = workspace.index(library, cards_folder(status))
                else:
                    index = workspace.records(library, family, status)
                if index:
                    yield family, index


def _entry(candidate: Candidate) -> _Entry:
    card = candidate.card
    title = card["title"] or card["cited"]["text"]
    searched = cards.searched(card | {"title": title, "body": card["body"] or card["rule"]})
    file = os.fsencode(os.path.basename(candidate.path))
    return _Entry(card["id"], card["status"], title[:400], card["summary"][:400], searched, file, stamp(candidate.path))


def _listed(family: str, library: Library, entry: _Entry) -> Json:
    named = {"family": family, "id": entry.id, "scope": library.scope, "key": f"{library.identity}/{entry.id}"}
    return named | {
        "status": entry.status,
        "title": one_line(entry.title, 160),
        "summary": one_line(entry.summary, 240),
    }
