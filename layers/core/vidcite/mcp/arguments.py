"""What the tools' arguments have in common, read as leniently as models write them."""

from abc import ABC, abstractmethod
from datetime import date
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from vidcite.domain.errors import InvalidInputError
from vidcite.domain.excerpts import Seconds
from vidcite.domain.limits import MAX_TAGS
from vidcite.domain.sources import Scope
from vidcite.domain.time import parse_clock
from vidcite.service import Service

Time = Annotated[
    Seconds,
    BeforeValidator(lambda time: parse_clock(time.strip("[]")) if isinstance(time, str) else time),
    WithJsonSchema({"type": "string"}),
]
Names = Annotated[
    list[str], BeforeValidator(lambda names: [names] if isinstance(names, str) else names), Field(max_length=MAX_TAGS)
]
SourceName = Annotated[str, Field(description="The source's id, or its exact title.")]


class Result(NamedTuple):
    text: str
    jpeg: bytes | None = None


class _PlainSchema(GenerateJsonSchema):
    """One type for each argument, since some assistants refuse a choice of types. An optional one is left out."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return {name: value for name, value in super().default_schema(schema).items() if value is not None}

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


class Tool(BaseModel, ABC):
    """One call. A subclass's docstring and its fields' descriptions are what the assistant reads."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_and_not_blank(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A mistyped filter must not be ignored, and a model can mend its call once it is told the names."""
        filled = {name: value for name, value in given.items() if value not in (None, "")}
        if unknown := sorted(filled.keys() - cls.model_fields.keys()):
            known = ", ".join(cls.model_fields)
            raise InvalidInputError(f"There is no argument {unknown[0]!r}. This tool takes {known}.")
        return filled

    @classmethod
    def input_schema(cls) -> dict[str, Any]:
        return cls.model_json_schema(schema_generator=_PlainSchema)

    @abstractmethod
    def run(self, backend: Service) -> Result: ...


class SourceFilters(Tool):
    tags: Names | None = Field(default=None, description="Only sources with any of these tags.")
    recorded_from: date | None = Field(default=None, description="Only sources recorded on or after this day.")
    recorded_to: date | None = Field(default=None, description="Only sources recorded on or before this day.")


class Filters(SourceFilters):
    sources: Names | None = Field(default=None, description="Only these sources, by id or exact title.")
    speaker: str | None = Field(default=None, description="Only what this speaker says: a name, or a part of it.")

    def scope(self, backend: Service) -> Scope:
        return backend.sources.scope(self.sources, **self.model_dump(include=set(Scope.model_fields)))
