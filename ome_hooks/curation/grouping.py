"""Putting the corrections that say the same thing together, across wordings and languages."""

from collections import defaultdict
from math import sqrt

from ome_hooks.curation.corrections import subject
from ome_hooks.curation.scan import Correction
from ome_hooks.recall.language import Language
from ome_hooks.recall.reading import Reading

_ALIKE = 0.45  # cosine of two corrections' words, weighted by rarity


def grouped(corrections: list[Correction], language: Language) -> list[list[Correction]]:
    """Each correction joins the group whose first member is most like it. Groups of most conversations come first."""
    groups: list[list[Correction]] = []
    #: For each word, the groups whose first member holds it, and its weight there.
    holders: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for correction in corrections:
        reading = Reading(subject(correction.said), language)
        rarities = dict(zip(reading.words, reading.rarities, strict=True))
        if not rarities:
            continue  # "no, that's wrong" teaches nothing
        norm = sqrt(sum(rarity**2 for rarity in rarities.values()))
        # A word and its translations stand for one place in the text, which counts once for a group.
        shared: dict[int, dict[str, float]] = defaultdict(dict)
        for word in reading.found.keys() & holders.keys():
            fit, place = max((fit, place) for place, fit in reading.found[word].items())
            own = reading.words[place]
            for number, weight in holders[word]:
                shared[number][own] = max(shared[number].get(own, 0), sqrt(fit) * weight * rarities[own] / norm)
        likeness, best = max(((sum(words.values()), number) for number, words in shared.items()), default=(0, 0))
        if likeness >= _ALIKE:
            groups[best].append(correction)
            continue
        for word, rarity in rarities.items():
            holders[word].append((len(groups), rarity / norm))
        groups.append([correction])
    return sorted(groups, key=lambda group: (-len({one.session for one in group}), -len(group)))
