"""The assembler: ranked entries in, one text within a byte budget out. Pure and warm."""

from __future__ import annotations

from itertools import zip_longest

from ome_hooks.context.layouts import Compact, Markdown
from ome_hooks.errors import OmeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Iterator, Mapping
    from typing import Any, TypeVar

    from ome_hooks.context.layouts import Entry, Layout

    T = TypeVar("T")

FEWEST_BYTES, DEFAULT_BYTES, MOST_BYTES = 512, 8000, 32768
LONGEST_BODY = 2000
#: A body that would have to be cut shorter than this says too little to be worth its citation.
SHORTEST_CUT = 64
MOST_EXPERIENCES = 2
DEFAULT_CAP = 8
#: What is selected without an assembly: these families take turns, up to `DEFAULT_CAP` entries in all.
DEFAULT_LIMITS = {"memory": DEFAULT_CAP, "topic-memory": DEFAULT_CAP, "experience": MOST_EXPERIENCES}


def limits(assembly: Mapping[str, Any] | None) -> dict[str, int]:
    """The families to search, in order. `assembly` is `Assembly.dump()`, here and below."""
    if assembly is None:
        return DEFAULT_LIMITS
    return {section["family"]: section["limit"] for section in assembly["sections"]}


def check_cap(assembly: Mapping[str, Any], cap: int, source: str = "the assembly") -> None:
    if (total := sum(limits(assembly).values())) > cap:
        raise OmeError(f"The limits in {source} add up to {total}; the cap is {cap}.", "invalid_request")


def assemble(
    ranked: Mapping[str, list[Entry]],
    assembly: Mapping[str, Any] | None,
    max_bytes: int,
    scope_id: str,
    seen: Container[Entry] = (),
    inside_tags: bool = False,
) -> tuple[str, dict[Entry, str]]:
    """The text, and its entries, each with its citation as the text spells it. Both are empty if nothing fits.

    `ranked` has each family's entries, best first. A `seen` entry is left out, and no weaker one takes its place.
    With `inside_tags`, for a host that wraps the text in tags of its own, a stored `</` is shown as `<\\/`.
    """
    free = dict(limits(assembly))
    queues = [list(enumerate(_distinct(ranked.get(family, ())), 1)) for family in free]
    layout: Layout
    if assembly is None:
        layout, places, order = Compact(scope_id, inside_tags), DEFAULT_CAP, in_turns(queues)
    else:
        layout, places = Markdown(assembly["show"], inside_tags), sum(free.values())
        order = [ranked_entry for queue in queues for ranked_entry in queue]

    blocks: dict[Entry, str] = {}
    for rank, entry in order:
        if not places or not free[entry.family]:
            continue
        if entry not in seen:
            if not (block := _fitted(layout, blocks, entry, rank, max_bytes)):
                continue
            blocks[entry] = block
        places -= 1
        free[entry.family] -= 1
    return layout.document(blocks) if blocks else "", {entry: layout.citation(entry) for entry in blocks}


def in_turns(lists: Iterable[list[T]]) -> list[T]:
    """Every first item, then every second item, and so on."""
    return [item for turn in zip_longest(*lists) for item in turn if item is not None]


def _distinct(entries: Iterable[Entry]) -> Iterator[Entry]:
    met = set()
    for entry in entries:
        if entry.text.strip() and entry.key not in met:
            met.add(entry.key)
            yield entry


def _fitted(layout: Layout, blocks: dict[Entry, str], entry: Entry, rank: int, max_bytes: int) -> str:
    """The entry's block with as much of its body as there is room for; empty if that is too little."""
    room = max_bytes - len(layout.document(blocks | {entry: ""}).encode())

    def block(length: int | None) -> str:
        body = layout.body(entry, length)
        made = layout.block(entry, rank, body, length is not None)
        return made if len(body.encode()) <= LONGEST_BODY and len(made.encode()) <= room else ""

    if len(entry.text) <= LONGEST_BODY and (whole := block(None)):
        return whole
    fits, too_long = 0, min(len(entry.text), LONGEST_BODY, room)
    while too_long - fits > 1:
        middle = (fits + too_long) // 2
        fits, too_long = (middle, too_long) if block(middle) else (fits, middle)
    return block(fits) if fits and len(layout.body(entry, fits).encode()) >= SHORTEST_CUT else ""
