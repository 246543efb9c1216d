"""What may be asked of the assembler. Cold: the hook validates an assembly once, and keeps its dump."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, ValidationError, field_validator, model_validator

from ome_hooks.context.assembly import DEFAULT_BYTES, FEWEST_BYTES, MOST_BYTES, MOST_EXPERIENCES
from ome_hooks.errors import OmeError
from ome_hooks.model import Model

Family = Literal["memory", "experience", "profile", "topic-memory"]
NotBlank = Annotated[str, Field(min_length=1, pattern=r"\S")]
ScopeId = Annotated[NotBlank, Field(max_length=256)]


class Wire(Model):
    """An object of PowerContext's contract: closed, strict, and snake_case in JSON too."""

    # FastAPI warns about a request body whose building was deferred.
    model_config = ConfigDict(extra="forbid", strict=True, alias_generator=None, defer_build=False)

    @classmethod
    def _refusal(cls, subject: str, error: ValidationError) -> OmeError:
        """It has the code `invalid_request`, and lists the fields without their values."""
        errors = [{"type": one["type"], "loc": list(one["loc"]), "msg": one["msg"]} for one in error.errors()]
        return OmeError(str(super()._refusal(subject, error)), "invalid_request", {"errors": errors})


class Section(Wire):
    family: Family
    limit: int = Field(ge=1, le=8, description=f"At most {MOST_EXPERIENCES} for `experience`.")

    @model_validator(mode="after")
    def _few_experiences(self) -> Self:
        if self.family == "experience" and self.limit > MOST_EXPERIENCES:
            raise ValueError(f"the limit for experience is at most {MOST_EXPERIENCES}")
        return self


class Assembly(Wire):
    """Which families to assemble, in which order, and what to show of each entry."""

    format: Literal["markdown"] = "markdown"
    sections: list[Section] = Field(
        default_factory=lambda: [Section(family="memory", limit=6), Section(family="experience", limit=2)],
        max_length=4,
    )
    show: list[Literal["confidence", "recall_rank"]] = Field(default_factory=list, max_length=2)

    @model_validator(mode="after")
    def _no_repeats(self) -> Self:
        if len({section.family for section in self.sections}) < len(self.sections):
            raise ValueError("sections names a family twice")
        if len(set(self.show)) < len(self.show):
            raise ValueError("show names a value twice")
        return self


def _without_null(schema: dict[str, Any]) -> None:
    schema.update(schema.pop("anyOf")[0])


class PrepareRequest(Wire):
    """The query may have any length here. Only HTTP limits it."""

    scope_id: ScopeId
    query: NotBlank
    max_bytes: int = Field(DEFAULT_BYTES, ge=FEWEST_BYTES, le=MOST_BYTES, description="Of all `content`, in UTF-8.")
    assembly: Assembly | None = Field(
        default_factory=lambda: None,
        exclude_if=lambda value: value is None,
        json_schema_extra=_without_null,
        description="Left out, the reply is the default selection as one line of JSON.",
    )
    include_code: bool = Field(False, description="Accepted for PowerContext's client; no code is indexed.")
    bootstrap_receipt_id: str | None = Field(None, pattern=r"^[!-~]{1,64}$", description="Accepted and unused.")
    explain: bool = Field(False, description="Accepted; recall has no channel to lose, so there is never a `reason`.")

    @field_validator("assembly", mode="before")
    @classmethod
    def _not_null(cls, value: object) -> object:
        if value is None:
            raise ValueError("give an object, or leave the key out")
        return value
