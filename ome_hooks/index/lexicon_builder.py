"""Building the lexicon, once for each installation. Word frequencies are `wordfreq`'s, and are not shipped."""

import json
import marshal
import shutil
import sqlite3
import time
import tomllib
from collections import defaultdict
from contextlib import suppress
from math import log10
from pathlib import Path
from typing import Any

import Stemmer

from ome_hooks import text
from ome_hooks.index.cache import DAMAGE, PACKAGE, Cache
from ome_hooks.index.lexicon import language_of
from ome_hooks.index.locking import building
from ome_hooks.recall.language import LONGEST_CHINESE_WORD, Language
from ome_hooks.recall.signal_file import flat_phrases, parse_signals

DATA = Path(PACKAGE, "recall", "data")
_RAREST_ZIPF = 2.6  # rarer words all count as fully rare, so they need no entry
_COMMONEST_ZIPF = 6.4
#: The most that a word of each list in words.toml can say, however rare it is outside software.
_CEILINGS = {"everyday": 0.45, "generic": 0.15, "stop": 0.0}
_CHARACTER_CEILING = 0.4
_GLOSSARY_ZIPF = 3.5  # a glossary word is at least this likely when a sentence is split
_UNUSED_FOR = 14 * 86400


def build_lexicon(cache: Cache, path: str) -> Language:
    with building(cache, path) as locked:
        with suppress(*DAMAGE):  # whoever held the lock may have built it
            return language_of(cache.connect(path, "immutable=1"))
        db = sqlite3.connect(":memory:")
        db.execute("CREATE TABLE words (word TEXT PRIMARY KEY, zipf REAL, rarity REAL, related TEXT) WITHOUT ROWID")
        db.execute("CREATE TABLE data (value BLOB)")
        db.executemany("INSERT INTO words VALUES (?, ?, ?, ?)", _rows())
        db.execute("INSERT INTO data VALUES (?)", [marshal.dumps(_data())])
        db.commit()
        if locked and cache.try_to_write(path, db.serialize()):
            _drop_other_installations(Path(cache.folder))
        return language_of(db)


def _read(name: str) -> str:
    return (DATA / name).read_text(encoding="utf-8")


def _data() -> dict[str, Any]:
    vocabulary = tomllib.loads(_read("envelope.toml"))
    return {
        "signals": parse_signals(_read("signals.toml"), "signals.toml"),
        "envelope": {name: {key: flat_phrases(v) for key, v in table.items()} for name, table in vocabulary.items()},
        "weights": json.loads(_read("weights.json")),
    }


def _rows() -> list[tuple[str, float, float, str]]:
    zipfs = _english() | _chinese()
    lists = tomllib.loads(_read("words.toml"))
    ceilings = {_joined(word): ceiling for name, ceiling in _CEILINGS.items() for word in lists[name].split()}
    lines = [line for line in _read("glossary.txt").splitlines() if not line.startswith("#")]
    concepts = [[units for entry in line.split("|") if (units := text.phrase(entry).split())] for line in lines]
    for word in [*ceilings, *("".join(units) for concept in concepts for units in concept)]:
        if _is_dictionary_word(word, zipfs) or word in ceilings:
            zipfs[word] = max(zipfs.get(word, 0), _GLOSSARY_ZIPF if text.is_chinese(word) else 0)

    entries = {word: (zipf, _rarity(word, zipf, ceilings), "") for word, zipf in zipfs.items()}
    language = Language(lambda words: {word: entries[word] for word in words if word in entries}, {})
    related: dict[str, dict[str, None]] = defaultdict(dict)
    for concept in concepts:
        language.fetch(unit for units in concept for unit in units)
        meanings = [[word for word in language.words(units) if language.rarity(word)] for units in concept]
        for units, own in zip(concept, meanings, strict=True):
            related["".join(units)] |= dict.fromkeys(word for words in meanings for word in words if word not in own)
    for word, others in related.items():
        # An entry that is only a glossary phrase must never win when a sentence is split into words.
        entries[word] = (*entries.get(word, (-99.0, 1.0))[:2], " ".join(others))
    return sorted((word, *entry) for word, entry in entries.items() if word)


def _joined(word: str) -> str:
    return "".join(text.phrase(word).split())


def _frequent_words(language: str) -> list[tuple[str, float]]:
    from wordfreq import get_frequency_list

    # wordfreq keeps words in buckets, each a hundredth of a Zipf step rarer than the last.
    buckets = get_frequency_list(language)[: round((9 - _RAREST_ZIPF) * 100)]
    return [(word, 9 - at / 100) for at, bucket in enumerate(buckets) for word in bucket if word.isalpha()]


def _english() -> dict[str, float]:
    stem = Stemmer.Stemmer("english", 0).stemWord
    totals: dict[str, float] = defaultdict(float)
    for word, zipf in _frequent_words("en"):
        if word.isascii():
            totals[stem(word)] += 10**zipf
    return {word: log10(total) for word, total in totals.items()}


def _chinese() -> dict[str, float]:
    zipfs = {word: zipf for word, zipf in _frequent_words("zh") if text.is_chinese(min(word))}
    return {word: zipf for word, zipf in zipfs.items() if _is_dictionary_word(word, zipfs)}


def _is_dictionary_word(word: str, known: dict[str, float]) -> bool:
    """`内存泄漏` is left as two words, so that it still matches `内存一直泄漏`."""
    if not word or not text.is_chinese(min(word)) or len(word) > LONGEST_CHINESE_WORD:
        return False
    return not any(word[:at] in known and word[at:] in known for at in range(2, len(word) - 1))


def _rarity(word: str, zipf: float, ceilings: dict[str, float]) -> float:
    rarity = min(max((_COMMONEST_ZIPF - zipf) / (_COMMONEST_ZIPF - _RAREST_ZIPF), 0.1), 1.0)
    single = (_CHARACTER_CEILING if text.is_chinese(word) else 0.0) if len(word) == 1 else 1.0
    return round(min(rarity, single, ceilings.get(word, 1.0)), 3)


def _drop_other_installations(folder: Path) -> None:
    """Remove what earlier versions compiled, sparing a second installation that is still in use."""
    for other in folder.parent.iterdir():
        with suppress(OSError):
            if (other / "lexicon.db").exists() and time.time() - other.stat().st_mtime > _UNUSED_FOR:
                shutil.rmtree(other)
