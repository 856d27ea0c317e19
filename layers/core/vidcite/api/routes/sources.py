"""Listing, adding and removing sources, and reading one's transcript or a clip of it."""

from datetime import date
from typing import Annotated, Literal
from uuid import UUID

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from vidcite.api.dependencies import MayAsk, MayWrite
from vidcite.api.paging import page_of
from vidcite.domain import sources
from vidcite.domain.citations import SourceCitation
from vidcite.domain.errors import InvalidInputError, validated
from vidcite.domain.evidence import PageBody, Sentence
from vidcite.domain.formats import TranscriptFormat
from vidcite.domain.sources import ClipKind, FileRole, OnConflict, Scope, Source, SourceEdit, Upload

router = APIRouter(prefix="/sources", tags=["sources"])

_TRANSCRIPT_TYPES = {"json": "application/json", "vtt": "text/vtt", "srt": "application/x-subrip", "txt": "text/plain"}
Seconds = Annotated[float, Query(ge=0, allow_inf_nan=False)]


class SourcePage(BaseModel):
    sources: list[Source]
    next_cursor: str | None


class NewSource(sources.Details):
    """Either `url`, or `name` and `size`."""

    url: str | None = Field(default=None, min_length=1, description="A link. `POST links` tells of all that it lists.")
    name: str | None = Field(default=None, min_length=1, description="A file's name. Its folders become its tags.")
    size: int | None = Field(default=None, ge=0, description="The file's size in bytes.")
    on_conflict: OnConflict = Field(default="replace", description="What to do if an upload has this name already.")
    source_id: UUID | None = Field(default=None, description="The source to give the file to, whatever its name.")
    role: FileRole = Field(default="file", description="What it becomes of the source `source_id`.")


class FinishedUpload(sources.Details):
    name: str = Field(min_length=1)
    size: int = Field(ge=0)
    upload_id: str = Field(min_length=1, max_length=1024)


# Clients that are generated from the OpenAPI document know this body by its released name.
class Details(SourceEdit):
    """What a user says about a source. What is left out stays as it is."""


class Deleted(BaseModel):
    id: UUID
    deleted: Literal[True] = True


class TranscriptBody(BaseModel):
    sentences: list[Sentence]


@router.get("")
def list_sources(
    service: MayAsk,
    tag: Annotated[list[str] | None, Query()] = None,
    recorded_from: date | None = None,
    recorded_to: date | None = None,
    cursor: UUID | None = None,
    limit: Annotated[int, Query(ge=1, le=500)] = 100,
) -> SourcePage:
    scope = validated(Scope, tags=tag, recorded_from=recorded_from, recorded_to=recorded_to)
    page, last = page_of(service.sources.all(scope, cursor), limit)
    return SourcePage(sources=page, next_cursor=str(last) if last else None)


@router.post("", status_code=201)
def add_source(service: MayWrite, new: NewSource) -> Source | Upload:
    """A link gives its source. A file gives links for its parts: PUT each, then `POST sources/complete`."""
    link = new.url or new.youtube_url
    if link and new.name is None:
        return service.links.start_first(link, new)
    if new.url or new.name is None or new.size is None:
        raise InvalidInputError("Give either `url`, a link, or a file's `name` and `size`.")
    return service.uploads.start(new.name, new.size, new.on_conflict, new.source_id, new.role)


@router.post("/complete", status_code=202)
def complete_upload(service: MayWrite, done: FinishedUpload) -> Source:
    """Starts processing the file. Captions named after an uploaded recording give that recording's source."""
    return service.uploads.finish(done.name, done.size, done.upload_id, done)


@router.get("/{source_id}")
def get_source(service: MayAsk, source_id: UUID) -> Source:
    return service.sources.get(source_id)


@router.patch("/{source_id}")
def describe_source(service: MayWrite, source_id: UUID, details: Details) -> Source:
    """What is left out stays. Null clears `recorded_at` or `youtube_url`."""
    return service.sources.update(source_id, details)


@router.delete("/{source_id}")
def remove_source(service: MayWrite, source_id: UUID) -> Deleted:
    service.sources.remove(source_id)
    return Deleted(id=source_id)


@router.delete("/{source_id}/captions", status_code=202)
def detach_captions(service: MayWrite, source_id: UUID) -> Source:
    """The recording is transcribed instead. It also lets a source go on that failed for its captions."""
    return service.uploads.detach(source_id, "captions")


@router.delete("/{source_id}/file", status_code=202)
def detach_file(service: MayWrite, source_id: UUID) -> Source:
    """Deletes the recording, and keeps its captions as a transcript."""
    return service.uploads.detach(source_id, "file")


@router.post("/{source_id}/dismiss")
def dismiss_failure(service: MayWrite, source_id: UUID) -> Source:
    """Drops a new version that failed."""
    return service.sources.dismiss(source_id)


@router.post("/{source_id}/retry", status_code=202)
def retry_source(service: MayWrite, source_id: UUID) -> Source:
    return service.uploads.restart(source_id)


@router.get(
    "/{source_id}/transcript",
    response_model=TranscriptBody,
    responses={200: {"content": {media_type: {} for media_type in _TRANSCRIPT_TYPES.values()}}},
)
def get_transcript(service: MayAsk, source_id: UUID, format: TranscriptFormat = "json") -> Response:
    return Response(service.content.transcript(source_id, format), media_type=_TRANSCRIPT_TYPES[format])


@router.get("/{source_id}/pages/{page}")
def get_page(service: MayAsk, source_id: UUID, page: int) -> PageBody:
    """A document's page, counted from 1."""
    return service.content.page(source_id, page)


@router.get("/{source_id}/clip")
def get_clip(
    service: MayAsk,
    source_id: UUID,
    start: Seconds,
    end: Seconds = 0,
    kind: ClipKind | None = None,
) -> SourceCitation:
    """A citation of any span. Its links cut the clip when they are first followed."""
    return service.content.clip(source_id, start, end, kind)
