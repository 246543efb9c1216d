"""The task envelope: what was understood of a prompt, spelled out for `--explain`. The hook has no need of it."""

import re
from typing import Any

from ome_hooks import text
from ome_hooks.recall.language import GENERIC
from ome_hooks.recall.reading import Reading
from ome_hooks.recall.signals import Signals
from ome_hooks.recall.wording import named_files

_MOST_ITEMS = 24
_SENTENCE_END = re.compile(r"[.!?;](?:\s+|$)|[\n。！？；]")
_CLAUSE_END = re.compile(r"[,:](?:\s+|$)|[，、：]")


def envelope(prompt: str, reading: Reading, signals: Signals, vocabulary: dict[str, dict[str, str]]) -> dict[str, Any]:
    wording = reading.wording
    segments = _pieces(_SENTENCE_END, wording.text)
    clauses = [clause for segment in segments for clause in _pieces(_CLAUSE_END, segment)]
    cues = vocabulary["cues"]

    def labels(table: str) -> list[str]:
        return [label for label, phrases in vocabulary[table].items() if wording.affirms(phrases)]

    def clauses_with(*names: str) -> list[str]:
        phrases = [phrase for name in names for phrase in cues[name].split("|")]
        return [clause for clause in clauses if any(map(text.phrase(clause).__contains__, phrases))][:_MOST_ITEMS]

    return {
        "summary": text.one_line(wording.text, 240),
        "language": _language(wording.units),
        "taskTypes": labels("taskTypes"),
        "surfaces": labels("surfaces"),
        "risks": labels("risks"),
        "operations": labels("operations"),
        "constraints": clauses_with("constraint", "excludes_after"),
        "files": named_files(wording.text),
        "commands": _commands(wording.text, cues["commands"]),
        "intentModes": list(filter(signals.has_mode, ["execute", *vocabulary["intentModes"]])),
        "ruleSignals": [
            {"id": name} | {key: signal[key] for key in ("polarity", "weight", "reason")}
            for name, signal in signals.known.items()
            if signals.raised(name)
        ],
        "keywords": _keywords(reading, excluded=False),
        "negatives": clauses_with("excludes_after", "excludes_before"),
        "negativeKeywords": _keywords(reading, excluded=True),
        "segments": segments[:_MOST_ITEMS],
        "length": len(prompt),
    }


def query_variants(reading: Reading, described: dict[str, Any]) -> list[str]:
    """The forms in which the prompt is looked up: as typed, as keywords, and as the words that mean the same."""
    own = set(reading.words)
    related = [word for word, places in reading.found.items() if word not in own and max(places.values()) < 0.9]
    variants = [described["summary"], " ".join(described["keywords"]).lower(), " ".join(related[: 2 * _MOST_ITEMS])]
    return list(dict.fromkeys(filter(None, variants)))


def _keywords(reading: Reading, excluded: bool) -> list[str]:
    chosen = {
        word: reading.spelled(place)
        for place, word in enumerate(reading.words)
        if reading.rarities[place] >= GENERIC and (reading.starts[place] in reading.wording.excluded) == excluded
    }
    return list(chosen.values())[:_MOST_ITEMS]


def _pieces(separator: re.Pattern[str], whole: str) -> list[str]:
    return [piece.strip() for piece in separator.split(whole) if piece.strip()]


def _language(units: list[str]) -> str:
    scripts = {text.is_chinese(unit) for unit in units if unit.isalpha()}
    return "mixed" if len(scripts) == 2 else "zh" if True in scripts else "en"


def _commands(prompt: str, programs: str) -> list[str]:
    """A known program with its whole line where it is quoted or follows `$`, else with its subcommand and flags."""
    quoted = re.findall(r"`([^`\n]+)`", prompt) + re.findall(r"^\s*\$ (.+)", prompt, re.MULTILINE)
    in_prose = re.findall(r"(?<![\w./`-])(?=([a-z][a-z0-9]*(?: [a-z][\w:-]*)?(?: --?[\w-]+)*))", prompt, re.ASCII)
    known = set(programs.split("|"))
    lines = [line.strip() for line in quoted + in_prose if text.phrase(line.strip().partition(" ")[0]) in known]
    return list(dict.fromkeys(line for line in lines if not any(line in q and line != q for q in quoted)))[:_MOST_ITEMS]
