"""What the pydantic models have in common. Cold: the hook's warm path never imports this."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from ome_hooks.errors import OmeError, invalid


class Model(BaseModel):
    """Fields are snake_case in Python and camelCase in JSON."""

    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True, defer_build=True
    )

    @classmethod
    def parse(cls, data: object, subject: str = "The request is invalid") -> Self:
        """Validate outside input; a refusal names `subject` and the field."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise cls._refusal(subject, error) from None

    @classmethod
    def _refusal(cls, subject: str, error: ValidationError) -> OmeError:
        return invalid(subject, error.errors()[:5])

    def dump(self) -> dict[str, Any]:
        return self.model_dump(mode="json")
