"""The lexicon's words, from `wordfreq` and our data files. wordfreq's data is CC BY-SA, so it is never shipped."""

import tomllib
from collections import defaultdict
from collections.abc import Callable
from math import hypot, log10
from pathlib import Path

from ome_hooks import text
from ome_hooks.index.cache import PACKAGE
from ome_hooks.recall.language import LONGEST_CHINESE_WORD, Language

_RAREST_ZIPF = 2.6  # rarer words all count as fully rare, so they need no entry
_COMMONEST_ZIPF = 6.4
_FLATTENING = 0.75
#: The most that a word of each list in words.toml can say, however rare it is outside software.
_CEILINGS = {"everyday": 0.45, "generic": 0.15, "stop": 0.0}
_CHARACTER_CEILING = 0.4
_LISTED_ZIPF = 3.5  # a Chinese word of our own lists is at least this likely when a sentence is split
_NEVER_SPLIT_OFF = -99.0  # the Zipf value of an entry that is only looked up whole

Phrase = list[str]


def data_file(name: str) -> str:
    return Path(PACKAGE, "recall", "data", name).read_text(encoding="utf-8")


def rows(alike: dict[str, list[str]]) -> list[tuple[str, float, float, str, bytes]]:
    """Each word with its `language.Entry`. `alike` has an embedding model's related words, as they are spelled."""
    zipfs = _english() | _chinese()
    lists = tomllib.loads(data_file("words.toml"))
    ceilings = {"".join(_units(word)): ceiling for name, ceiling in _CEILINGS.items() for word in lists[name].split()}
    concepts = [_phrases(line) for line in _lines("glossary.txt")]
    areas = _areas()
    listed = [phrase for group in concepts + [subject for area in areas for subject in area] for phrase in group]
    for word in [*ceilings, *sorted(map("".join, listed), key=len)]:
        # `加索引` must not hide `索引`.
        hides_a_word = word not in zipfs and len(word) > 2 and (word[1:] in zipfs or word[:-1] in zipfs)
        if word in ceilings or (_is_dictionary_word(word, zipfs) and not hides_a_word):
            zipfs[word] = max(zipfs.get(word, 0), _LISTED_ZIPF if text.is_chinese(word) else 0)

    entries = {word: (zipf, _rarity(word, zipf, ceilings), "", b"") for word, zipf in zipfs.items()}
    language = Language(lambda _: entries, {})
    language.fetch_all()

    def words_of(phrase: Phrase) -> list[str]:
        return list(filter(language.rarity, language.words(phrase)))

    related, subjects = _related(concepts, words_of), _memberships(areas, words_of)
    for spelled, others in alike.items():
        word = "".join(_units(spelled))
        if ceilings.get(word, 1) > _CEILINGS["generic"]:
            related[word] |= dict.fromkeys("".join(_units(other)) for other in others)
    for word in (related.keys() | subjects.keys()) - {""}:
        zipf = zipfs.get(word, _NEVER_SPLIT_OFF)
        entries[word] = zipf, language.rarity(word), " ".join(related[word]), subjects.get(word, b"")
    return sorted((word, *entry) for word, entry in entries.items())


def frequent_words(language: str) -> list[tuple[str, float]]:
    """Words with their Zipf frequencies, commonest first."""
    from wordfreq import get_frequency_list

    # wordfreq keeps words in buckets, each a hundredth of a Zipf step rarer than the last.
    buckets = get_frequency_list(language)[: round((9 - _RAREST_ZIPF) * 100)]
    native = str.isascii if language == "en" else lambda word: text.is_chinese(min(word))
    zipfs = [(word, 9 - at / 100) for at, words in enumerate(buckets) for word in words]
    return [(word, zipf) for word, zipf in zipfs if word.isalpha() and native(word)]


def words_to_embed() -> list[str]:
    """One spelling of each word that is neither too common to tell anything nor too rare for a model to know."""
    frequent = [word for code in ("en", "zh") for word, zipf in frequent_words(code) if 3.0 <= zipf <= 5.3]
    entries = [entry.strip() for line in _lines("glossary.txt") for entry in line.split("|")]
    spellings = {text.stem(word): word for word in reversed(frequent + entries) if len(word) > 1 and word.isalpha()}
    return sorted(spellings.values())


def _english() -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for word, zipf in frequent_words("en"):
        totals[text.stem(word)] += 10**zipf
    return {word: log10(total) for word, total in totals.items()}


def _chinese() -> dict[str, float]:
    zipfs = dict(frequent_words("zh"))
    return {word: zipf for word, zipf in zipfs.items() if _is_dictionary_word(word, zipfs)}


def _is_dictionary_word(word: str, known: dict[str, float]) -> bool:
    """`内存泄漏` is left as two words, so that it still matches `内存一直泄漏`."""
    if not text.is_chinese(min(word)) or len(word) > LONGEST_CHINESE_WORD:
        return False
    return not any(word[:at] in known and word[at:] in known for at in range(2, len(word) - 1))


def _rarity(word: str, zipf: float, ceilings: dict[str, float]) -> float:
    rarity = min(max((_COMMONEST_ZIPF - zipf) / (_COMMONEST_ZIPF - _RAREST_ZIPF), 0.1), 1.0) ** _FLATTENING
    single = (_CHARACTER_CEILING if text.is_chinese(word) else 0.0) if len(word) == 1 else 1.0
    return float(round(min(rarity, single, ceilings.get(word, 1.0)), 3))


def _lines(name: str) -> list[str]:
    return [line for line in data_file(name).splitlines() if line and not line.startswith("#")]


def _units(entry: str) -> Phrase:
    return text.phrase(entry).split()


def _phrases(line: str) -> list[Phrase]:
    return list(filter(None, map(_units, line.split("|"))))


def _areas() -> list[list[list[Phrase]]]:
    areas: list[list[list[Phrase]]] = []
    for line in _lines("subjects.txt"):
        if line.startswith("["):
            areas.append([])
        else:
            areas[-1].append(_phrases(line.partition(":")[2]))
    return areas


def _related(concepts: list[list[Phrase]], words_of: Callable[[Phrase], list[str]]) -> dict[str, dict[str, None]]:
    related: dict[str, dict[str, None]] = defaultdict(dict)
    for concept in concepts:
        meanings = list(map(words_of, concept))
        for phrase, own in zip(concept, meanings, strict=True):
            related["".join(phrase)] |= dict.fromkeys(word for words in meanings for word in words if word not in own)
    return related


def _memberships(areas: list[list[list[Phrase]]], words_of: Callable[[Phrase], list[str]]) -> dict[str, bytes]:
    """A word that stands under many subjects says little of each, and one from within a phrase says half."""
    shares: dict[str, dict[tuple[int, int], float]] = defaultdict(dict)
    for area, subjects in enumerate(areas):
        for subject, phrases in enumerate(subjects):
            for words in map(words_of, phrases):
                for word in words:
                    share = 1.0 if len(words) == 1 else 0.5
                    shares[word][area, subject] = max(shares[word].get((area, subject), 0), share)
    packed = {}
    for word, own in shares.items():
        scale = 255 / max(hypot(*own.values()), 1)
        packed[word] = b"".join(bytes([*place, round(share * scale)]) for place, share in own.items())
    return packed
