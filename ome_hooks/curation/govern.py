"""The queue: cards that need a person's decision, each with its evidence and with actions, the best first."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from heapq import nlargest
from itertools import combinations
from typing import Any

from ome_hooks import text
from ome_hooks.recall.candidate import Candidate, aliases
from ome_hooks.recall.selection import alike
from ome_hooks.usage import DAY
from ome_hooks.usage.ledger import Counts, Ledger
from ome_hooks.usage.rollup import COUNTERS

Json = dict[str, Any]

#: In the queue's order.
KINDS = ("wrong", "outdated", "noisy", "duplicate", "never-recalled")
#: A card is noisy, even where it has not cooled, once it was shown this often and used in at most this share.
_OFTEN, _HARDLY = 10, 0.1
_NOISY_TERM = 3  # recalls
#: A card is never-recalled after this many prompts. Archiving is proposed only after these many, and these many days.
_SOME_PROMPTS, _MANY_PROMPTS, _MANY_DAYS = 20, 200, 30
#: Two cards are compared if they share two of their most telling words, and few other cards do.
_TELLING_WORDS, _CROWD = 4, 12


class Review:
    def __init__(self, book: Ledger, cards: list[Candidate], project: str | None) -> None:
        self._book, self._cards, self._project = book, cards, project
        self._counts = book.sums("cards", "card")
        self._prompts_by_day = cache(book.prompts_by_day)
        self._prompts_since = cache(self._count_prompts)

    def queue(self) -> list[Json]:
        items = [item for card in self._cards for item in self._concerns(card)] + list(self._duplicates())
        return sorted(items, key=lambda item: (KINDS.index(item["kind"]), -item["evidence"].get("recalls", 0)))

    def _concerns(self, card: Candidate) -> Iterator[Json]:
        counts = self._counts.get(card.key, {})
        if not counts.get("recalls"):
            yield from self._never_recalled(card)
        if not counts:
            return
        # An edit answers all that was said of the text before it, and `helpful` answers the complaints before it.
        ratings = [given for given in self._book.ratings(card.key) if given["digest"] == card.digest]
        praised = next((at for at, given in enumerate(ratings) if given["rating"] == "helpful"), None)
        complaints: dict[str, list[str | None]] = defaultdict(list)
        for given in ratings[:praised]:
            complaints[given["rating"]].append(given["note"])
        for kind in ("wrong", "outdated"):
            if notes := complaints[kind]:
                evidence = {"ratings": len(notes), "notes": list(filter(None, notes))[:5]}
                yield _item(card, kind, f"Rated {kind} {_times(len(notes))}.", evidence, _action("archive"))
        helpful = sum(given["rating"] == "helpful" for given in ratings)
        yield from self._noisy(card, helpful, len(complaints["not_helpful"]))

    def _noisy(self, card: Candidate, helpful: int, not_helpful: int) -> Iterator[Json]:
        counts = self._book.sources(card.key, "version").get(card.digest) or dict.fromkeys(COUNTERS["sources"][1], 0)
        cooled = self._book.cooling.cooled_in(card.key, card.digest) if counts["ignored"] or not_helpful else {}
        hardly_used = counts["recalls"] >= _OFTEN and counts["used"] + helpful <= _HARDLY * counts["recalls"]
        if not (cooled or hardly_used or not_helpful > counts["used"] + helpful):
            return
        own = own_terms(card.card)
        terms = {term: found for term, found in self._book.sources(card.key, "term").items() if term in own}
        projects = self._book.sources(card.key, "project")
        evidence = counts | {
            "helpful": helpful,
            "notHelpful": not_helpful,
            "cooling": cooled,
            "terms": [{"term": term} | found for term, found in terms.items()],
            "projects": [{"project": name or None} | found for name, found in projects.items()],
        }
        summary = (
            f"Shown {_times(counts['recalls'])}, used {_times(counts['used'])}, ignored {_times(counts['ignored'])}"
        )
        summary += f", rated not helpful {_times(not_helpful)}." if not_helpful else "."
        yield _item(card, "noisy", summary, evidence, *_remedies(card, own, terms, projects))

    def _never_recalled(self, card: Candidate) -> Iterator[Json]:
        written = int(os.path.getmtime(card.path) // DAY)
        prompts = self._prompts_since(written, None if card.library.trusted else self._project)
        if prompts >= _SOME_PROMPTS:
            days = self._book.today - written
            actions = [_action("enrich"), _action("archive")]
            summary = f"Not recalled by any of {prompts} prompts since it was last written."
            overdue = prompts >= _MANY_PROMPTS and days >= _MANY_DAYS
            evidence = {"prompts": prompts, "days": days}
            yield _item(card, "never-recalled", summary, evidence, *(reversed(actions) if overdue else actions))

    def _count_prompts(self, first_day: int, project: str | None) -> int:
        return sum(prompts for day, prompts in self._prompts_by_day(project).items() if day >= first_day)

    def _duplicates(self) -> Iterator[Json]:
        """Each card is paired with the first that it repeats: a global one, else the more used one."""
        holders: dict[tuple[str, str], list[Candidate]] = defaultdict(list)
        for card in sorted(self._cards, key=lambda one: (not one.library.trusted, -self._uses(one), one.id)):
            about, rarity = card.profile["about"], card.profile["rarity"]
            telling = nlargest(_TELLING_WORDS, [(share * rarity[word], word) for word, share in about.items()])
            pairs = list(combinations(sorted(word for _, word in telling), 2))
            others = dict.fromkeys(other for pair in pairs for other in holders[pair])
            if kept := next((other for other in others if alike(other.profile, card.profile)), None):
                yield _duplicate(card, kept)
                continue
            for pair in pairs:
                if len(holders[pair]) < _CROWD:
                    holders[pair].append(card)

    def _uses(self, card: Candidate) -> int:
        counts = self._counts.get(card.key, {})
        return counts.get("used", 0) + counts.get("helpful", 0)


def own_terms(card: Json) -> list[str]:
    from ome_hooks.recall.profile import terms

    return terms(card["triggers"] + aliases(card))


def _duplicate(card: Candidate, kept: Candidate) -> Json:
    """A project's copy of a global card may be what the rest of the team relies on, so muting comes first there."""
    first = _action("merge", into=kept.id) if kept.library is card.library else _action("mute")
    evidence = {"duplicateOf": kept.id, "scope": kept.library.scope}
    return _item(card, "duplicate", f"Says the same as {kept.id}.", evidence, first, _action("archive"))


def _remedies(card: Candidate, own: list[str], terms: dict[str, Counts], projects: dict[str, Counts]) -> Iterator[Json]:
    noisy = [
        term
        for term, counts in terms.items()
        if counts["recalls"] >= _NOISY_TERM and counts["used"] <= _HARDLY * counts["recalls"]
    ]
    if noisy and len(own) > 1:
        yield _action("narrow", term=noisy[0])

    of_use = [name for name, counts in projects.items() if name and counts["used"] > _HARDLY * counts["recalls"]]
    home = card.profile["origin"] if len(of_use) != 1 else of_use[0]
    if home and len(of_use) < 2 and card.library.trusted and projects.keys() - {home}:
        yield _action("scope", projectKey=home)

    # Terms that have no word in common with the title or the summary belong to a second lesson.
    subject = set(text.units(f"{card.profile['title']} {card.card['summary']}")) - set(text.BREAKS)
    strays = [term for term in noisy if subject.isdisjoint(text.units(term))]
    if strays and len(strays) < len(own):
        yield _action("split", terms=strays)
    yield _action("archive") if not of_use else _action("mute")


def _action(kind: str, **arguments: object) -> Json:
    return {"type": kind, **arguments}


def _item(card: Candidate, kind: str, summary: str, evidence: Json, *actions: Json) -> Json:
    named = {"id": card.id, "scope": card.library.scope}
    proposed = [action | named for action in actions]
    return named | {
        "title": card.profile["title"],
        "kind": kind,
        "summary": summary,
        "evidence": evidence,
        "action": proposed[0],
        "alternatives": proposed[1:],
    }


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"
