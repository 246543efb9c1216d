"""Writing a card as Markdown: a new file, or a change that leaves the rest of its file alone. No I/O."""

import re
from collections.abc import Mapping
from typing import Any

from ome_hooks.library import frontmatter
from ome_hooks.library.card import Card, by_name, places, value_at
from ome_hooks.library.cardfile import SCHEMA, parse_card, rule_section
from ome_hooks.library.editing import Place, with_fields

#: The only rule heading that oh-my-experience reads.
RULE_HEADING = "## 完整规则"
_FENCE = re.compile(r"^ {0,3}`{3,}", re.MULTILINE)
_COPY_OPENS = f"\n\n<!-- A copy for oh-my-experience. Edit the rule above. -->\n{RULE_HEADING}\n\n```text\n"
_COPY = re.compile(rf"{re.escape(_COPY_OPENS)}.*?\n```", re.DOTALL)
_WRITTEN_AT = {
    "aliases": ("recall", "aliases"),
    "source_refs": ("source_refs",),
    "archived_reason": ("archived_reason",),
}
_ALWAYS_WRITTEN = ("id", "status", "title", "summary", "recall_policy", "risk")
_NOT_IN_FRONT_MATTER = ("rule", "body", "revision")
_LISTS = ("situations", "triggers", "negative_triggers", "topics", "examples", "near_misses", "paths", "evidence")


def render(card: Card) -> str:
    """A new card's text."""
    return completed("---\n---\n", card)


def revised(text: str, changes: Mapping[str, Any]) -> str:
    """The text with some fields, given by their Python names, replaced."""
    old = parse_card(text)
    kept: dict[str, Any] = dict(old) | ({"triggers": []} if not _has_own_terms(text) else {})
    new = Card.parse(kept | dict(changes), "The change does not fit")
    names = [name for name in changes if getattr(new, name) != getattr(old, name)]
    source, body = frontmatter.split(text)
    if "rule" in names and (found := rule_section(body)):
        copy = _COPY.match(body, found.end)
        section = _written_rule(new.rule, RULE_HEADING if copy else body[found.start :].partition("\n")[0])
        body = body[: found.start] + section.rstrip("\n") + body[copy.end() if copy else found.end :]
    if "summary" in names:  # oh-my-experience repeats it above the rule
        body = body.replace(f"什么问题\n\n{old.summary}\n\n##", f"什么问题\n\n{' '.join(new.summary.split())}\n\n##", 1)
    if not names:
        return text
    return with_fields(f"---\n{source}---\n{body}", _changes(frontmatter.parse(source), new, names))


def completed(text: str, card: Card) -> str:
    """A file that is not yet a whole card, made to say `card`. Fields move to their usual places; all else stays."""
    source, body = frontmatter.split(text)
    fields = frontmatter.parse(source)
    given = [name for name in by_name(fields) if name not in _NOT_IN_FRONT_MATTER]
    names = list(dict.fromkeys([*given, *_worth_writing(card)]))
    strays: dict[Place, object] = {place: None for name in given for place in places(name) if place != _home(name)}
    section = rule_section(body)
    if not section or section.rule != card.rule:
        body = f"{_written_rule(card.rule)}\n{body.strip()}".rstrip() + "\n"
    head = "" if "schema" in fields else f"schema: {SCHEMA}\n"
    return with_fields(f"---\n{head}{source}---\n{body}", {"rule": None, **strays, **_changes({}, card, names)})


def merged(target: Card, other: Card) -> dict[str, Any]:
    """The changes that add another card's lesson to `target`. Adding it again changes nothing."""
    changes: dict[str, Any] = {
        name: union(getattr(target, name), getattr(other, name)) for name in (*_LISTS, "sources")
    }
    changes["source_refs"] = target.source_refs + [ref for ref in other.source_refs if ref not in target.source_refs]
    changes["aliases"] = with_aliases(target, other.aliases)
    for name in ("rule", "observation", "decision", "action"):
        own, added = getattr(target, name), getattr(other, name)
        changes[name] = own if f"\n{added}\n" in f"\n{own}\n" else f"{own}\n\n{added}".strip()
    return changes


def with_aliases(card: Card, added: Mapping[str, list[str]]) -> dict[str, list[str]]:
    aliases = dict(card.aliases)
    for label, group in added.items():
        if new := novel([*card.triggers, *(alias for known in aliases.values() for alias in known)], group):
            aliases[label] = [*aliases.get(label, []), *new]
    return aliases


def union(own: list[str], added: list[str]) -> list[str]:
    return own + novel(own, added)


def novel(own: list[str], added: list[str]) -> list[str]:
    """The entries of `added` that `own` lacks in any case, each once."""
    seen = {entry.strip().casefold() for entry in own} | {""}
    fresh: dict[str, str] = {}
    for entry in added:
        fresh.setdefault(entry.strip().casefold(), entry.strip())
    return [entry for form, entry in fresh.items() if form not in seen]


def _worth_writing(card: Card) -> list[str]:
    blank = Card(id="x", summary="x", rule="x", situations=card.situations)  # its terms are the situations, borrowed
    blank.situations = []
    return [name for name, value in card if value != getattr(blank, name) or name in _ALWAYS_WRITTEN]


def _has_own_terms(text: str) -> bool:
    fields = frontmatter.parse(frontmatter.split(text)[0])
    return any(value_at(fields, place) for place in places("triggers"))


def _written_rule(rule: str, heading: str = RULE_HEADING) -> str:
    """oh-my-experience reads only three backticks, and recalls nothing from a library with a card that it cannot read.

    So a rule with fences of its own stands under the heading that it does not know, and it is given a copy.
    """
    if not (inner := _FENCE.findall(rule)):
        return f"{heading}\n\n```text\n{rule}\n```\n"
    fence = "`" * (max(len(run.strip()) for run in inner) + 1)
    copy = _FENCE.sub(lambda found: found[0].replace("`", "~"), rule)
    return f"## Full Rule\n\n{fence}text\n{rule}\n{fence}{_COPY_OPENS}{copy}\n```\n"


def _home(name: str) -> tuple[str, ...]:
    return _WRITTEN_AT.get(name) or places(name)[0]


def _changes(fields: Mapping[str, Any], card: Card, names: list[str]) -> dict[Place, object]:
    """Each field goes to its usual place, and to every other where the file has it, lest a stale copy win."""
    dumped = card.model_dump(mode="json", by_alias=False)
    changes: dict[Place, object] = {}
    for name in names:
        if name in _NOT_IN_FRONT_MATTER:
            continue
        for place in [_home(name), *(place for place in places(name) if value_at(fields, place) is not None)]:
            old = value_at(fields, place)
            value = _keys(name, card, old if isinstance(old, dict) else {}) or dumped[name]
            if isinstance(value, dict):
                changes |= {(*place, key): inner for key, inner in value.items()}
                changes |= {place: None} if name == "aliases" and not card.aliases else {}
            else:
                changes[place] = value if value != [] or old is not None else None
    return changes


def _keys(name: str, card: Card, old: dict[str, Any]) -> dict[str, object] | None:
    """A mapping is changed key by key, so that its unknown keys and its comments stay."""
    if name == "aliases":
        return {**dict.fromkeys(old), **card.aliases}
    if name == "origin":
        return {key: None if value == "unknown" else value for key, value in card.origin.dump().items()}
    if name == "applicability":
        scope = card.applicability
        unset = dict.fromkeys(["level", "project_key", "module_path", "projectKey", "modulePath"])
        return {**unset, **scope.model_dump(by_alias=False, exclude_defaults=True), "level": scope.level}
    return None
