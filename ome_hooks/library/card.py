"""The one model of a card. It reads the nested front matter and the flat JSON form, and dumps the flat one."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Literal
from unicodedata import normalize

from pydantic import AfterValidator, AliasChoices, AliasPath, BeforeValidator, Field, model_validator
from pydantic.alias_generators import to_camel

from ome_hooks.model import Model

LONGEST_ID = 200  # bytes, leaving room for suffixes in a file name
#: The fields that tell an experience.
STORY = ("observation", "decision", "action", "evidence")
#: Keys that stand beside a card's fields: ours, a candidate's, and those of oh-my-experience.
_BESIDE = (
    *("schema", "digest", "archived_from", "path", "conflicts", "mergeInto", "merge_into", "runId"),
    *("staleAfter", "createdAt", "updatedAt"),
)


def checked_id(name: str) -> str:
    """An id is a file name and is printed unquoted in a command, so it holds nothing that either would interpret."""
    if not name or name[0] in "-." or not all(char.isalnum() or char in "._-" for char in name):
        raise ValueError("use only letters, digits and ._- and do not start with - or .")
    if len(name.encode()) > LONGEST_ID:
        raise ValueError(f"use at most {LONGEST_ID} bytes")
    return name


def _listed(value: object) -> object:
    items = [value] if isinstance(value, str) else [] if value is None else value
    return [_as_typed(item) for item in items if item != ""] if isinstance(items, list) else items


def _as_typed(item: object) -> object:
    """YAML reads `- TypeError: x is undefined` as a mapping, which in a list of texts it cannot be meant as."""
    if isinstance(item, dict) and len(item) == 1 and all(isinstance(part, str) for part in (*item, *item.values())):
        return ": ".join(*item.items())
    return item


def _labelled(value: object) -> object:
    return {"related": value} if isinstance(value, list | str) else value


def _folded(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _as_stored(value: object) -> object:
    return value.replace("\r\n", "\n").replace("\r", "\n").strip() if isinstance(value, str) else value


def _at(*places: str) -> AliasChoices:
    """Where a field may stand, first choice first; a dot goes one level down."""
    return AliasChoices(*(AliasPath(*place.split(".")) for place in places))


AnyCase = BeforeValidator(_folded)
Id = Annotated[str, AfterValidator(checked_id)]
Prose = Annotated[str, BeforeValidator(_as_stored)]
Strings = Annotated[list[str], BeforeValidator(_listed)]
Status = Annotated[Literal["draft", "active", "archived"], AnyCase]
Level = Annotated[Literal["low", "medium", "high"], AnyCase]
Policy = Annotated[Literal["must", "should", "summary", "off"], AnyCase]
Kind = Annotated[Literal["rule", "workflow", "experience"], AnyCase]
ScopeLevel = Annotated[Literal["global", "project", "project-family"], AnyCase]
Mode = Annotated[Literal["execute", "discuss", "review", "debug", "plan", "explain", "operate"], AnyCase]
Modes = Annotated[list[Mode], BeforeValidator(_listed)]


class Applicability(Model):
    level: ScopeLevel = "global"
    project_key: str | None = None
    module_path: str | None = None
    confidence: Level = "medium"
    rationale: str = ""

    @model_validator(mode="before")
    @classmethod
    def _level_alone(cls, value: object) -> object:
        return {"level": value} if isinstance(value, str) else value


class IntentModes(Model):
    include: Modes = Field(default_factory=list)
    exclude: Modes = Field(default_factory=list)


class Origin(Model):
    adapter: str = "unknown"
    agent: str = "unknown"
    model: str | None = None
    session_id: str | None = None
    project_key: str | None = None
    created_by: str = "manual"


class SourceRef(Model):
    type: Literal["session", "turn", "file", "retrospective", "starter", "manual"]
    ref: str
    hash: str | None = Field(None, exclude_if=lambda value: value is None)
    label: str | None = Field(None, exclude_if=lambda value: value is None)


def _strings(*places: str) -> Any:
    return Field(default_factory=list, validation_alias=_at(*places))


class Card(Model):
    id: Id
    status: Status = "draft"
    revision: int = Field(1, ge=1)
    kind: Kind = "rule"
    title: str = ""
    category: str = "未分类"
    summary: Prose = Field(min_length=1)
    rule: Prose = Field(min_length=1)

    situations: Strings = _strings("criteria.use_when", "situations")
    triggers: Strings = _strings("recall.triggers", "triggers")
    negative_triggers: Strings = _strings("criteria.ignore_when", "negativeTriggers")
    aliases: Annotated[dict[str, Strings], BeforeValidator(_labelled)] = Field(
        default_factory=dict, validation_alias=_at("aliases", "recall.aliases")
    )
    topics: Strings = _strings("recall.topics", "topics")
    examples: Strings = _strings("recall.examples", "examples")
    near_misses: Strings = _strings("recall.near_misses", "nearMisses")
    paths: Strings = _strings("recall.paths", "paths")

    applicability: Applicability = Field(default_factory=Applicability, validation_alias=_at("scope", "applicability"))
    intent_modes: IntentModes = Field(
        default_factory=IntentModes, validation_alias=_at("criteria.intent_modes", "intentModes")
    )
    required_signals: Strings = _strings("engine_hints.positive", "requiredSignals")
    required_all_signals: Strings = _strings(
        "engine_hints.required_all", "engine_hints.requiredAll", "requiredAllSignals"
    )
    blocked_signals: Strings = _strings("engine_hints.negative", "blockedSignals")
    recall_policy: Policy = Field("should", validation_alias=_at("recall.policy", "recallPolicy"))
    risk: Level = Field("medium", validation_alias=_at("recall.risk", "risk"))
    confidence: Level = Field("medium", validation_alias=_at("recall.confidence", "confidence"))
    language: Annotated[Literal["auto", "en", "zh", "mixed"], AnyCase] = "auto"

    # An experience's story.
    observation: Prose = ""
    decision: Prose = ""
    action: Prose = ""
    evidence: Strings = Field(default_factory=list)

    sources: Strings = Field(default_factory=list)
    origin: Origin = Field(default_factory=Origin)
    source_refs: list[SourceRef] = Field(default_factory=list)
    archived_reason: str | None = None
    body: str = ""

    @model_validator(mode="after")
    def _fill_in(self) -> "Card":
        self.title = self.title or self.id
        self.triggers = self.triggers or list(self.situations)
        return self

    @property
    def all_aliases(self) -> list[str]:
        return [alias for group in self.aliases.values() for alias in group]

    def status_in(self, folder: str) -> str:
        """A card is active only if its folder and its `status` agree; otherwise the other of the two holds."""
        return self.status if folder == "active" else folder


def places(name: str) -> list[tuple[str, ...]]:
    """Where a field of `Card` is read from, first choice first."""
    alias = Card.model_fields[name].validation_alias
    choices = alias.choices if isinstance(alias, AliasChoices) else [to_camel(name)]
    paths = [tuple(map(str, choice.path)) if isinstance(choice, AliasPath) else (str(choice),) for choice in choices]
    return list(dict.fromkeys([*paths, (name,)]))


def value_at(fields: object, place: tuple[str, ...]) -> Any:
    for key in place:
        fields = fields.get(key) if isinstance(fields, Mapping) else None
    return fields


def by_name(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The card fields that are given, nested or flat, under their Python names. A null is not given."""
    given = {name: [value_at(fields, place) for place in places(name)] for name in Card.model_fields}
    return {name: values[0] for name in given if (values := [value for value in given[name] if value is not None])}


@cache
def known_places() -> set[tuple[str, ...]]:
    return {place for name in Card.model_fields for place in places(name)} | {(key,) for key in _BESIDE}


def unknown_keys(fields: Mapping[str, Any]) -> list[str]:
    """The keys that no field is read from, such as misspelled ones."""
    known = known_places()
    groups = {place[0] for place in known if len(place) > 1}
    given = [
        place
        for key, value in fields.items()
        for place in ([(key, inner) for inner in value] if key in groups and isinstance(value, Mapping) else [(key,)])
    ]
    return [".".join(place) for place in given if place not in known and value_at(fields, place) is not None]


def slug(title: str) -> str:
    """An id made from a title. `README.md` is never read as a card."""
    words = re.sub(r"[\W_]+", "-", normalize("NFKC", title).lower()).strip("-")
    short = words[:64].encode()[: LONGEST_ID - 20].decode(errors="ignore").rstrip("-")
    return short if short not in ("", "readme") else f"{short}-card".lstrip("-")
