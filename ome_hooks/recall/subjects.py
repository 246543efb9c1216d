"""What a text is about, from the subjects that its words belong to.

Shared words cannot tell a radio group from a GROUP BY. The words around them can.
"""

from __future__ import annotations

from functools import cache
from math import hypot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ome_hooks.recall.language import Language

    Vector = dict[int, float]


def subjects_of(words: Iterable[tuple[str, float]], language: Language) -> tuple[Vector, Vector]:
    """How much the weighted words say of each narrow subject, and of each broad area."""
    subjects: Vector = {}
    for word, weight in words:
        if (entry := language.entry(word)) and (packed := entry[3]):
            for subject, share in _unpacked(packed):
                subjects[subject] = subjects.get(subject, 0) + weight * share
    areas: Vector = {}
    for subject, weight in subjects.items():
        areas[subject >> 8] = areas.get(subject >> 8, 0) + weight
    return subjects, areas


@cache
def _unpacked(packed: bytes) -> list[tuple[int, float]]:
    return [(packed[at] << 8 | packed[at + 1], packed[at + 2] / 255) for at in range(0, len(packed), 3)]


def outline(vector: Vector, size: int) -> Vector:
    """The largest parts, squared so that what several words agree on stands out, at unit length."""
    largest = sorted(vector, key=vector.__getitem__, reverse=True)[:size]
    length = hypot(*[vector[key] ** 2 for key in largest]) or 1
    return {key: vector[key] ** 2 / length for key in largest}


def dot(short: Vector, other: Vector) -> float:
    return sum([weight * other[key] for key, weight in short.items() if key in other])
