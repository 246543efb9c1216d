"""Units become words, each with its rarity in the language.

Rarity comes from the language and never from the library, so that adding cards cannot change a score.
"""

from __future__ import annotations

from itertools import groupby

from ome_hooks.text import BREAKS, is_chinese

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    #: Zipf frequency; rarity from 0 (says nothing) to 1; the words that mean the same, joined by spaces; and three
    #: bytes for each subject of the word: the area, the subject within it, and how much the word says of it.
    Entry = tuple[float, float, str, bytes]

#: A word of lower rarity, such as `fix`, is in any request to a coding agent.
GENERIC = 0.2
#: A term at least this rare can identify a card. `git` or `commit` names an area, and needs a second word.
SPECIFIC = 0.5
LONGEST_CHINESE_WORD = 5
LONGEST_ENGLISH_PHRASE = 3
_ZIPF_OF_CERTAINTY = 9  # Zipf is log10 of occurrences in a billion words
_ZIPF_OF_UNKNOWN_CHARACTER = 1.5


class Language:
    def __init__(self, look_up: Callable[[list[str] | None], dict[str, Entry]], data: dict[str, Any]) -> None:
        #: The compiled data files: `signals`, `envelope` and `weights`.
        self.data = data
        self._look_up = look_up
        self._entries: dict[str, Entry | None] = {}
        self._whole = False
        self._runs: dict[str, list[str]] = {}

    def fetch(self, spellings: Iterable[str]) -> None:
        """Bring entries from the lexicon in one query."""
        if not self._whole and (missing := list(set(spellings).difference(self._entries))):
            self._entries.update(dict.fromkeys(missing))
            self._entries.update(self._look_up(missing))

    def fetch_all(self) -> None:
        """For thousands of cards, reading the whole lexicon once is quicker than a query for each."""
        if not self._whole:
            self._entries, self._whole = dict(self._look_up(None)), True

    def entry(self, fetched: str) -> Entry | None:
        return self._entries.get(fetched)

    def rarity(self, fetched: str) -> float:
        if entry := self._entries.get(fetched):
            return entry[1]
        if fetched[0].isdigit():
            # Three digits may be a status code; other numbers are mostly amounts.
            return 0.5 if len(fetched) == 3 and fetched.isdigit() and fetched[1:] != "00" else 0.1
        return 0.0 if fetched in BREAKS else 0.5 if is_chinese(fetched) else 1.0

    def words(self, units: list[str]) -> list[str]:
        """The units, with Chinese characters joined into their most probable words."""
        if not units or not is_chinese(max(units)):
            return units
        words: list[str] = []
        for chinese, run in groupby(units, is_chinese):
            stretch = list(run)
            words += self._segment("".join(stretch)) if chinese and len(stretch) > 1 else stretch
        return words

    def _segment(self, run: str) -> list[str]:
        if run in self._runs:
            return self._runs[run]
        entry_of = self._entries.get
        sizes = range(1, min(len(run), LONGEST_CHINESE_WORD) + 1)
        self.fetch(run[at : at + size] for size in sizes for at in range(len(run) - size + 1))
        # best[at]: the log probability of the best reading of run[at:], and where its first word ends.
        best = [(0.0, 0)] * (len(run) + 1)
        for at in reversed(range(len(run))):
            best[at] = (best[at + 1][0] + _ZIPF_OF_UNKNOWN_CHARACTER - _ZIPF_OF_CERTAINTY, at + 1)
            for end in range(at + 1, min(at + LONGEST_CHINESE_WORD, len(run)) + 1):
                entry = entry_of(run[at:end])
                if entry and (odds := best[end][0] + entry[0] - _ZIPF_OF_CERTAINTY) >= best[at][0]:
                    best[at] = odds, end
        words, at = [], 0
        while at < len(run):
            words.append(run[at : best[at][1]])
            at = best[at][1]
        self._runs[run] = words
        return words


def compounds(units: list[str]) -> Iterator[tuple[int, int, str]]:
    """Each stretch of units that could be one word (`time out`, `退款`): its start, end and joined spelling."""
    for at, joined in enumerate(units):
        if joined in BREAKS:
            continue
        longest = LONGEST_CHINESE_WORD if is_chinese(joined) else LONGEST_ENGLISH_PHRASE
        for end, following in enumerate(units[at + 1 : at + longest], at + 2):
            if following in BREAKS:
                break
            joined += following
            yield at, end, joined
