"""The arguments of the agent tools. A model reads these descriptions, so they are written for one."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, model_validator

from ome_hooks.library.card import Level, Strings
from ome_hooks.model import Model

Rating = Literal["helpful", "used", "not_helpful", "outdated", "wrong"]
Name = Annotated[str, Field(max_length=4096, pattern=r"^[^\x00]*$")]


def _list(description: str) -> Any:
    return Field(default_factory=list, description=description)


class Arguments(Model):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _null_is_left_out(cls, given: object) -> object:
        return {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given


class Recall(Arguments):
    task: str = Field(pattern=r"\S", description="The intent or the symptom alone: no repository or module names.")
    repository: Name = Field("", description="Its folder, remote or name, if it is not the one you are in.")
    module: Name = Field("", description="The folder within the repository that the task concerns.")
    current_file: Name = Field("", description="The file being worked on.")


class Located(Arguments):
    id: Name = Field(min_length=1)
    scope: Name = Field("", description="As `recall` or the card's `Rule:` line gave it. Left out: the nearest.")
    repository: Name = Field("", description="Only if `recall` gave one for this card.")


class Show(Located):
    family: Literal["card", "memory", "topic", "profile"] = "card"


class Feedback(Located):
    rating: Rating
    note: str = Field("", description="Why, in a sentence.")


class Wording(Arguments):
    aliases: Strings = _list("8-12 more terms: the other language, everyday words, error names.")
    examples: Strings = _list("5 prompts that should bring the card, in both English and Chinese.")
    near_misses: Strings = _list("3 prompts with the same words, for which the card is useless.")


class Submit(Wording):
    kind: Literal["rule", "workflow", "experience", "memory", "topic", "profile"] = Field(
        "rule", description="The first three are cards, and need title, summary and rule. The others need text."
    )
    scope: Name = Field("global", description="`project` for this repository alone, `global`, or a scope's id.")
    title: str = Field("", description="Names the lesson or the topic.")
    summary: str = Field("", description="One sentence: why it matters.")
    rule: str = Field("", description="What to do, and how to check it.")
    situations: Strings = _list("The future moment that needs the card: 'When doing X in Y'.")
    triggers: Strings = _list("Short, specific terms that people type.")
    negative_triggers: Strings = _list("When the card does not apply.")
    paths: Strings = _list("Globs of the files that the card concerns.")
    observation: str = Field("", description="For an experience: what was seen.")
    decision: str = Field("", description="For an experience: what was chosen, and why.")
    action: str = Field("", description="For an experience: what was done.")
    evidence: Strings = _list("For an experience: what showed that it worked.")
    confidence: Level = "medium"
    merge_into: Name = Field("", description="The id of the card to add this to, when the gate says to merge.")
    text: str = Field("", description="The whole of a memory, topic or profile.")


class Enrichment(Wording):
    id: Name = Field(min_length=1)
    scope: Name = ""


class Enrich(Arguments):
    cards: list[Enrichment] = Field(min_length=1, max_length=100)


class Unenriched(Arguments):
    limit: int = Field(10, ge=1, le=100)
