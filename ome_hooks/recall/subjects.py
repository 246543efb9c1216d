"""What a text is about, from the subjects that its words belong to.

Shared words cannot tell a radio group from a GROUP BY. The words around them can.
"""

from __future__ import annotations

from math import hypot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ome_hooks.recall.language import Language

    Vector = dict[int, float]


def subjects_of(words: Iterable[tuple[str, float]], language: Language) -> tuple[Vector, Vector]:
    """How much the weighted words say of each narrow subject, and of each broad area."""
    subjects: Vector = {}
    areas: Vector = {}
    for word, weight in words:
        if (entry := language.entry(word)) and (packed := entry[3]):
            weight /= 255
            for area, subject, share in zip(packed[::3], packed[1::3], packed[2::3], strict=True):
                subject += area << 8
                subjects[subject] = subjects.get(subject, 0) + weight * share
                areas[area] = areas.get(area, 0) + weight * share
    return subjects, areas


def outline(vector: Vector, size: int) -> Vector:
    """The largest parts, squared so that what several words agree on stands out, at unit length."""
    largest = sorted(vector, key=vector.__getitem__, reverse=True)[:size]
    length = hypot(*[vector[key] ** 2 for key in largest]) or 1
    return {key: vector[key] ** 2 / length for key in largest}


def dot(short: Vector, other: Vector) -> float:
    return sum([weight * other[key] for key, weight in short.items() if key in other])
