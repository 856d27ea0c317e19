"""What the tools have in common: the archive that they read, their results, and arguments read leniently."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, NamedTuple, Protocol
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from vidcite.domain.errors import InvalidInputError, validated
from vidcite.domain.excerpts import Excerpt, Passages, Seconds, Stretch
from vidcite.domain.limits import MAX_TAGS
from vidcite.domain.mentions import MentionPage
from vidcite.domain.sources import Scope, Source
from vidcite.domain.time import parse_clock

Time = Annotated[
    Seconds,
    BeforeValidator(lambda time: parse_clock(time.strip("[]")) if isinstance(time, str) else time),
    WithJsonSchema({"type": "string"}),
]
Names = Annotated[
    list[str], BeforeValidator(lambda names: [names] if isinstance(names, str) else names), Field(max_length=MAX_TAGS)
]
SourceName = Annotated[str, Field(description="The source's id, or its exact title.")]


class Archive(Protocol):
    """The use cases that the tools call."""

    def source_named(self, name: str) -> Source: ...

    def sources(self, scope: Scope) -> Iterable[Source]: ...

    def passages(self, query: str, scope: Scope, max_words: int) -> Passages: ...

    def read(self, source_id: UUID, stretch: Stretch, max_words: int) -> Excerpt: ...

    def mentions(self, term: str, scope: Scope, limit: int, cursor: str | None) -> MentionPage: ...

    def picture(self, source_id: UUID, time: float | None, page: int | None) -> bytes: ...


class Picture(NamedTuple):
    source: Source
    time: float | None
    page: int | None
    jpeg: bytes


@dataclass(frozen=True)
class Result:
    """`summary` says what was found, and `closing` how to get more."""

    summary: str = ""
    excerpts: Sequence[Excerpt] = ()
    sources: Sequence[Source] = ()
    picture: Picture | None = None
    closing: str = ""


class _PlainSchema(GenerateJsonSchema):
    """One type for each argument, since some models refuse a choice of types. An optional one is left out."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return {name: value for name, value in super().default_schema(schema).items() if value is not None}

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


class Arguments(BaseModel):
    """Those of one call. A subclass's docstring and its fields' descriptions are what a model reads."""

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


class Tool(Arguments, ABC):
    @abstractmethod
    def run(self, archive: Archive) -> Result: ...


class SourceFilters(Arguments):
    tags: Names | None = Field(default=None, description="Only sources with any of these tags.")
    recorded_from: date | None = Field(default=None, description="Only sources recorded on or after this day.")
    recorded_to: date | None = Field(default=None, description="Only sources recorded on or before this day.")

    def scope(self, archive: Archive) -> Scope:
        return validated(Scope, **self.model_dump(include=set(Scope.model_fields)))


class SourceChoice(SourceFilters):
    sources: Names | None = Field(default=None, description="Only these sources, by id or exact title.")

    def scope(self, archive: Archive) -> Scope:
        ids = [archive.source_named(name).id for name in self.sources or ()]
        return super().scope(archive).model_copy(update={"source_ids": ids or None})


class Filters(SourceChoice):
    speaker: str | None = Field(default=None, description="Only what this speaker says: a name, or a part of it.")
