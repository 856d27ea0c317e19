"""Chooses what a way in talks to: the service in this process, or a client of a server."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias
from uuid import UUID

from pydantic import TypeAdapter

from vidcite.domain.citations import SourceCitation
from vidcite.domain.edits import Edit, NewWording, sentence_at
from vidcite.domain.errors import InvalidInputError, NotFoundError, validated
from vidcite.domain.evidence import Sentence, Transcript
from vidcite.domain.excerpts import Stretch
from vidcite.domain.mentions import MentionPage
from vidcite.domain.sources import Scope, Source
from vidcite.domain.time import parse_clock
from vidcite.service import Installation, Service

if TYPE_CHECKING:
    from vidcite.client import Client
    from vidcite.client.asking import Asking as RemoteAsking
    from vidcite.service.asking import Asking

Backend: TypeAlias = "Service | Client"
"""A union, so that mypy checks each call against both, with no third copy of the signatures."""


def open_backend(
    library: str,
    url: str | None = None,
    key: str | None = None,
    home: str | PathLike[str] | None = None,
    on_pause: Callable[[float], None] | None = None,
) -> Backend:
    """`on_pause` is told the seconds of a long wait that a server asks for."""
    if url is None:
        return Installation.on_this_computer(home).library(library)
    from vidcite.client import Client

    return Client(url, key, library, on_pause)


def warm_asking(backend: Backend) -> "Asking | RemoteAsking":
    """For a process that asks once: a server that is running over the same folder has its models loaded already."""
    if isinstance(backend, Service) and (server := backend.asking.warm_server()):
        from vidcite.client import asking, connection

        if (warm := connection.Connection(*server, direct=True)).responds():
            return asking.Asking(warm)
    return backend.asking


def scope_of(backend: Backend, names: Iterable[str] | None, **filters: object) -> Scope:
    """`names` are sources' ids, titles or file names."""
    return validated(Scope, source_ids=[backend.sources.named(name).id for name in names or ()], **filters)


def stretch_of(
    start: float | str | None, end: float | str | None, page: int | None, last_page: int | None, cursor: int | None
) -> Stretch:
    """A time is seconds, or such as "1:30"."""
    first, last = (parse_clock(time) if isinstance(time, str) else time for time in (start, end))
    return validated(Stretch, start=first, end=last, page=page, last_page=last_page, cursor=cursor)


def ready_sources(backend: Backend, scope: Scope) -> list[Source]:
    """Oldest first. One that the scope names is kept even if it is not ready, so that using it says why."""
    found = (each for each in backend.sources.all(scope) if each.version or scope.source_ids)
    return sorted(found, key=lambda source: source.recorded_at or source.added_at)


def kept_scope(backend: Backend, conversation_id: UUID) -> Scope:
    """The sources last chosen for a conversation, less those removed since. If none is left, asking will say so."""
    scope = backend.conversations.get(conversation_id).scope
    if scope.source_ids and (left := list(backend.sources.all(Scope(source_ids=scope.source_ids)))):
        return scope.model_copy(update={"source_ids": [source.id for source in left]})
    return scope


def all_mentions(backend: Backend, term: str, scope: Scope) -> MentionPage:
    """All pages as one."""
    pages = [backend.mentions.find(term, scope)]
    while cursor := pages[-1].next_cursor:
        pages.append(backend.mentions.find(term, scope, cursor=cursor))
    return pages[-1].model_copy(update={"citations": [each for page in pages for each in page.citations]})


def undo_correction(backend: Backend, name: str | None) -> Edit:
    """`name` is an id or the start of one. With none it is the latest correction."""
    edits = backend.corrections.all()
    found = [edit for edit in edits if name and str(edit.id).startswith(name)] if name is not None else edits[-1:]
    if len(found) != 1:
        which = "corrections to undo" if name is None else f"single correction {name!r}. See `vidcite corrections`"
        raise NotFoundError(f"The library has no {which}.")
    backend.corrections.undo(found[0].id)
    return found[0]


def reword_at(backend: Backend, source_id: UUID, time: float, text: str) -> Sentence:
    sentences = TypeAdapter(Transcript).validate_json(backend.content.transcript(source_id, "json")).sentences
    position = sentence_at(sentences, time, text)
    return backend.corrections.reword(
        source_id, position, validated(NewWording, text=text, was=sentences[position].text)
    )


def save_clip(backend: Backend, clip: SourceCitation, path: Path) -> None:
    save_blocks(backend.content.read_clip(clip), path)


def save_blocks(blocks: Iterator[bytes], path: Path) -> None:
    """A failure leaves an earlier file whole."""
    unfinished = Path(f"{path}.part")
    try:
        with unfinished.open("wb") as file:
            file.writelines(blocks)
        unfinished.replace(path)
    except OSError as error:
        raise InvalidInputError(f"{path} can't be written: {error.strerror}. Choose another output.") from error
    finally:
        with suppress(OSError):
            unfinished.unlink()
