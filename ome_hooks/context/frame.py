"""The frame: a short index of the matched cards. It never holds rule text, signal ids or scores."""

from __future__ import annotations

from ome_hooks.recall.selection import best_global
from ome_hooks.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ome_hooks.recall.candidate import Candidate

HEADING = "# OME Matched Experience Cards"
DISCLOSURE = (
    "Matched cards are optional reminders, not required reuse.\n"
    "- Choice: You may apply a whole card, use only the useful parts, or ignore any match that does not fit the task.\n"
    "- Before acting: If a card helps, say one short sentence about what OME reminded you to consider, then proceed.\n"
    "- Final: If any card was used, state how many cards were used and include only the applied "
    "`Final link if used` values; omit this line if none."
)
CLOSING = (
    "Read a rule only if its card fits, say so if it conflicts with the code, "
    "and write the Final line in the user's language."
)
_SUMMARY_LIMIT, _ITEM_LIMIT = 220, 120
_MATCHED_BY = {
    "triggers": 'the term "{}"',
    "aliases": 'the term "{}"',
    "situations": 'wording close to "{}"',
    "title": "wording close to its title",
    "examples": "a request like one of its examples",
    "paths": "the file {}",
}


def frame(cards: list[Candidate], fits: Callable[[str], bool]) -> tuple[str, list[Candidate]]:
    """The text, and the cards in it. Whole entries are dropped from the end until it fits, a global card last."""
    shown, kept = list(cards), best_global(cards)
    while shown:
        entries = [entry(number, card) for number, card in enumerate(shown, 1)]
        text = "\n".join([HEADING, "", DISCLOSURE, *entries, CLOSING])
        if fits(text):
            return text, shown
        del shown[-2 if shown[-1] is kept and len(shown) > 1 else -1]
    return "", []


def entry(number: int, match: Candidate) -> str:
    card = match.card
    use_if = list(dict.fromkeys(card["situations"] + card["triggers"])) or card["topics"]
    lines = [
        f"{number}. [{card['risk']} risk][{card['recallPolicy']}] {plain(card['title'])} ({match.id})",
        f"Summary: {plain(card['summary'], _SUMMARY_LIMIT)}",
        f"Scope: {_scope(match, card['applicability'])}",
        f"Use if: {'; '.join(map(plain, use_if[:3])) or 'directly matches this task'}",
        f"Ignore if: {'; '.join(map(plain, card['negativeTriggers'][:2])) or 'unrelated to the task'}",
        f"Matched by: {matched_by(match)}",
        f"Rule: ome experience show {match.id}{match.library.flags} --section rule",
        f"Final link if used: {link(match)}",
    ]
    if similar := [f"{plain(other.profile['title'])} ({other.id})" for other in match.similar[:4]]:
        lines.append(f"Similar cards omitted: {', '.join(similar)}")
    return "\n   ".join(lines)


def plain(text: str, limit: int = _ITEM_LIMIT) -> str:
    """A card's text, unable to add a line or to open or close a tag of the host's."""
    first, *rest = one_line(text, limit).split("<")
    return first + "".join(("<" if piece[:1] in " =" and piece[1:2] != "/" else "&lt;") + piece for piece in rest)


def link(match: Candidate) -> str:
    label = plain(match.profile["title"]).replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return f"[{label}](<{link_target(match.path)}>)"


def link_target(path: str) -> str:
    return "".join(
        char
        if char.isprintable() and char not in "<>"
        else "".join(f"%{byte:02X}" for byte in char.encode(errors="surrogateescape"))
        for char in path
    )


def matched_by(match: Candidate) -> str:
    for field, term, weight, kind in match.reasons:
        if weight > 0 and field == "ruleSignals":
            return plain(kind)
        if weight > 0 and field in _MATCHED_BY:
            return _MATCHED_BY[field].format(plain(term))
    return "several words that it shares with the task"


def without_frames(prompt: str) -> str:
    """A prompt without the frames pasted into it, whose words would recall their own cards again."""
    if HEADING[2:] not in prompt and "Final link if used:" not in prompt:
        return prompt
    fixed = {HEADING, *DISCLOSURE.splitlines(), CLOSING}
    labels = ("Summary:", "Scope:", "Use if:", "Ignore if:", "Matched by:", "Rule: ome", "Final link", "Similar cards")
    kept = []
    for line in prompt.splitlines():
        bare = line.strip("> \t")
        if bare not in fixed and not bare.startswith(labels) and " risk][" not in bare:
            kept.append(line.partition(HEADING)[0])
    return "\n".join(kept)


def _scope(match: Candidate, scope: dict[str, Any]) -> str:
    if scope["level"] == "global":
        return "global" if match.library.trusted else f"{plain(match.library.scope)} library, global card"
    return " / ".join(plain(part) for part in (scope["level"], scope["projectKey"], scope["modulePath"]) if part)
