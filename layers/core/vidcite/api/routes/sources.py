"""Listing, adding and removing sources, and reading one's transcript or a clip of it."""

from datetime import date
from itertools import islice
from typing import Annotated, Literal
from uuid import UUID

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from vidcite.api.dependencies import BaseUrl, MayAsk, MayWrite, ReadySource, TheCore
from vidcite.domain.citations import SourceCitation
from vidcite.domain.errors import InvalidInputError, NotFoundError, validated
from vidcite.domain.evidence import Passage, Sentence
from vidcite.domain.signing import absolute
from vidcite.domain.sources import ClipKind, Details, Scope, Source, Upload
from vidcite.ingest.transcripts import TranscriptFormat, write_transcript
from vidcite.records.transcripts import load_transcript

router = APIRouter(prefix="/sources", tags=["sources"])

_TRANSCRIPT_TYPES = {"json": "application/json", "vtt": "text/vtt", "srt": "application/x-subrip", "txt": "text/plain"}
Seconds = Annotated[float, Query(ge=0, allow_inf_nan=False)]


class SourcePage(BaseModel):
    sources: list[Source]
    next_cursor: str | None


class NewSource(Details):
    """Either `url`, or `name` and `size`."""

    url: str | None = Field(default=None, min_length=1, description="A YouTube link.")
    name: str | None = Field(default=None, min_length=1, description="A file's name. Its folders become its tags.")
    size: int | None = Field(default=None, ge=0, description="The file's size in bytes.")


class FinishedUpload(Details):
    name: str = Field(min_length=1)
    size: int = Field(ge=0)
    upload_id: str = Field(min_length=1, max_length=1024)


class Deleted(BaseModel):
    id: UUID
    deleted: Literal[True] = True


class PageBody(BaseModel):
    passages: list[Passage]


class TranscriptBody(BaseModel):
    sentences: list[Sentence]


@router.get("")
def list_sources(
    core: TheCore,
    caller: MayAsk,
    base_url: BaseUrl,
    tag: Annotated[list[str] | None, Query()] = None,
    recorded_from: date | None = None,
    recorded_to: date | None = None,
    cursor: UUID | None = None,
    limit: Annotated[int, Query(ge=1, le=500)] = 100,
) -> SourcePage:
    scope = validated(Scope, tags=tag, recorded_from=recorded_from, recorded_to=recorded_to)
    everything = core.sources.all(caller.library, after=str(cursor) if cursor else None)
    found = list(islice((source for source in everything if source.listed and scope.admits(source)), limit + 1))
    return SourcePage(
        sources=[core.linker.view(source, base_url) for source in found[:limit]],
        next_cursor=str(found[limit - 1].id) if len(found) > limit else None,
    )


@router.post("", status_code=201)
def add_source(core: TheCore, caller: MayWrite, base_url: BaseUrl, new: NewSource) -> Source | Upload:
    """A link gives its source. A file gives links for its parts: PUT each, then `POST sources/complete`."""
    link = new.url or new.youtube_url
    if link and new.name is None:
        return core.linker.view(core.intake.add_link(caller.library, link, new), base_url)
    if new.url or new.name is None or new.size is None:
        raise InvalidInputError("Give either `url`, a YouTube link, or a file's `name` and `size`.")
    upload = core.intake.start_upload(caller.library, new.name, new.size)
    for part in upload.parts:
        part.url = absolute(base_url, part.url)
    return upload


@router.post("/complete", status_code=202)
def complete_upload(core: TheCore, caller: MayWrite, base_url: BaseUrl, done: FinishedUpload) -> Source:
    """Starts processing the file. Captions named after an uploaded recording give that recording's source."""
    source = core.intake.finish_upload(caller.library, done.name, done.size, done.upload_id, done)
    return core.linker.view(source, base_url)


@router.get("/{source_id}")
def get_source(core: TheCore, caller: MayAsk, base_url: BaseUrl, source_id: UUID) -> Source:
    return core.linker.view(core.sources.get(caller.library, source_id), base_url)


@router.patch("/{source_id}")
def describe_source(core: TheCore, caller: MayWrite, base_url: BaseUrl, source_id: UUID, details: Details) -> Source:
    return core.linker.view(
        core.versions.update_details(core.sources.get(caller.library, source_id), details), base_url
    )


@router.delete("/{source_id}")
def remove_source(core: TheCore, caller: MayWrite, source_id: UUID) -> Deleted:
    core.intake.remove(core.sources.get(caller.library, source_id))
    return Deleted(id=source_id)


@router.post("/{source_id}/retry", status_code=202)
def retry_source(core: TheCore, caller: MayWrite, base_url: BaseUrl, source_id: UUID) -> Source:
    return core.linker.view(core.intake.retry(core.sources.get(caller.library, source_id)), base_url)


@router.get(
    "/{source_id}/transcript",
    response_model=TranscriptBody,
    responses={200: {"content": {media_type: {} for media_type in _TRANSCRIPT_TYPES.values()}}},
)
def get_transcript(core: TheCore, source: ReadySource, format: TranscriptFormat = "json") -> Response:
    sentences = load_transcript(core.blobs, source.ref).sentences
    return Response(write_transcript(sentences, format), media_type=_TRANSCRIPT_TYPES[format])


@router.get("/{source_id}/pages/{page}")
def get_page(core: TheCore, source: ReadySource, page: int) -> PageBody:
    """The stored words of a document's page, counted from 1."""
    if not 1 <= page <= (source.page_count or 0):
        raise NotFoundError(f"{source.title!r} has no page {page}. Its `page_count` tells how many it has.")
    return PageBody(passages=[each for each in core.analyses.load(source.ref).evidence.passages if each.page == page])


@router.get("/{source_id}/clip")
def get_clip(
    core: TheCore,
    source: ReadySource,
    base_url: BaseUrl,
    start: Seconds,
    end: Seconds = 0,
    kind: ClipKind | None = None,
) -> SourceCitation:
    """A citation of any span. Its links cut the clip when they are first followed."""
    from vidcite.playback.clips import cite_span

    return core.linker.attach(source.library, [cite_span(core.analyses, source, start, end, kind)], base_url)[0]
