"""The options that describe a card, which `learn`, `reflect add` and `experience edit` share, and their replies."""

import inspect
import re
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, NamedTuple

import typer

from ome_hooks.cli import door
from ome_hooks.files import parse_json
from ome_hooks.recall.candidate import aliases


class _Option(NamedTuple):
    flags: str
    help: str
    #: `one` value, `many` by repeating the option, or `commas` between several too.
    takes: str = "one"


_OPTIONS = {
    "title": _Option("--title", "The lesson's name."),
    "summary": _Option("--summary", "What goes wrong, in a sentence or two."),
    "rule": _Option("--rule", "What to do; Markdown."),
    "situations": _Option("--when", "A situation in which it applies. Repeat for more.", "many"),
    "triggers": _Option("--triggers --trigger", "Terms that people type, with commas between.", "commas"),
    "aliases": _Option("--aliases --alias", "Other words for them, in either language.", "commas"),
    "examples": _Option("--example", "A prompt that should recall it. Repeat for more.", "many"),
    "near_misses": _Option("--near-miss", "A prompt with the same words that should not. Repeat for more.", "many"),
    "negative_triggers": _Option("--negative-triggers --ignore-when", "Phrases that rule it out.", "commas"),
    "paths": _Option("--path", "A glob of the files that it concerns. Repeat for more.", "many"),
    "topics": _Option("--topics --topic", "Broad subjects.", "commas"),
    "category": _Option("--category", "Any label."),
    "kind": _Option("--kind", "rule, workflow or experience."),
    "observation": _Option("--observation", "Of an experience: what was seen."),
    "decision": _Option("--decision", "Of an experience: what was chosen."),
    "action": _Option("--action", "Of an experience: what was done."),
    "evidence": _Option("--evidence", "What showed that it works.", "commas"),
    "recall_policy": _Option("--recall-policy", "must, should, summary or off."),
    "risk": _Option("--risk", "low, medium or high."),
    "confidence": _Option("--confidence", "low, medium or high."),
    "required_signals": _Option("--engine-hints", "Signals, one of which it needs.", "commas"),
    "blocked_signals": _Option("--negative-engine-hints", "Signals that block it.", "commas"),
    "level": _Option("--scope-level", "Where it applies: global, project or project-family."),
    "project_key": _Option("--project-key", "The project that it is limited to; by default, this one."),
    "module_path": _Option("--module-path", "The folder of that project that it is limited to."),
}


def with_card_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's first parameter with the options above. It gets those that were given, as card fields."""

    @wraps(command)
    def run(**given: Any) -> None:
        chosen = {name: _value(name, value) for name in _OPTIONS if (value := given.pop(name)) is not None}
        if scope := {name: chosen.pop(name) for name in ("level", "project_key", "module_path") if name in chosen}:
            chosen["scope"] = scope
        command(chosen, **given)

    parameters = list(inspect.signature(command).parameters.values())[1:]
    for name, option in _OPTIONS.items():
        kind = str | None if option.takes == "one" else list[str] | None
        annotation = Annotated[kind, typer.Option(*option.flags.split(), help=option.help)]  # type: ignore[valid-type]
        parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation))
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def json_in(path: str | None) -> Any:
    return parse_json(door.read_input(path), path) if path else None


def advice_lines(advice: list[dict[str, str]]) -> list[str]:
    return [
        f"Advice{f' on {name}' if (name := note.get('candidateId')) else ''} ({note['field']}): {note['message']}"
        for note in advice
    ]


def report(result: dict[str, Any], *lines: str) -> None:
    door.emit(result, "\n".join([*filter(None, lines), *advice_lines(result.get("advice", []))]))


def card_page(card: dict[str, Any]) -> str:
    """What a card says, for people. A candidate that oh-my-experience wrote lacks some of the keys."""
    scope = card.get("applicability") or {}
    lists = {
        "Only in": [
            scope[key]
            for key in ("level", "projectKey", "modulePath")
            if scope.get(key, "global") not in (None, "global")
        ],
        "Use when": card.get("situations"),
        "Terms": card.get("triggers"),
        "Aliases": aliases(card),
        "Ignore when": card.get("negativeTriggers"),
        "Examples": card.get("examples"),
        "Near misses": card.get("nearMisses"),
        "Paths": card.get("paths"),
        **{key.capitalize(): [card[key]] for key in ("observation", "decision", "action") if card.get(key)},
        "Evidence": card.get("evidence"),
    }
    criteria = [f"{label}: {'; '.join(entries)}" for label, entries in lists.items() if entries]
    return "\n".join([card.get("summary", ""), *criteria, "", card.get("rule", "")])


def _value(name: str, value: Any) -> object:
    if _OPTIONS[name].takes != "commas":
        return value
    return [entry.strip() for group in value for entry in re.split("[,，、]", group) if entry.strip()]
