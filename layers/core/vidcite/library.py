"""The Python API."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from functools import partial
from os import PathLike
from pathlib import Path
from types import EllipsisType
from typing import overload
from uuid import UUID

from pydantic import TypeAdapter

from vidcite.backends import (
    Backend,
    all_mentions,
    kept_scope,
    open_backend,
    ready_sources,
    reword_at,
    save_blocks,
    save_clip,
    scope_of,
    stretch_of,
    undo_correction,
)
from vidcite.domain.answers import QueryResponse, StreamEvent
from vidcite.domain.checks import CheckReport
from vidcite.domain.citations import Citation, SourceCitation
from vidcite.domain.conversations import ChatResponse, Conversation, Feedback, FlagFilter, Message
from vidcite.domain.edits import Corrected, Edit, FindAndReplace
from vidcite.domain.errors import InvalidInputError, checked, validated
from vidcite.domain.evidence import Chapter, Sentence, Transcript
from vidcite.domain.excerpts import READ_WORDS, SEARCH_WORDS, CheckedQuote, Excerpt, Passages, Seconds
from vidcite.domain.formats import (
    ChapterTextFormat,
    ExportFormat,
    MapTextFormat,
    ReferenceStyle,
    TranscriptFormat,
    implied_clip_kind,
)
from vidcite.domain.links import Followed
from vidcite.domain.mentions import Speaker
from vidcite.domain.mindmap import DEFAULT_BRANCHES, DEFAULT_DEPTH, NODE_ID, MindmapNode, find_node_id
from vidcite.domain.notes import Notes, NotesFormat
from vidcite.domain.reels import CitedSpan, Reel, ReelKind, reel_kind_of
from vidcite.domain.reports import Report
from vidcite.domain.sources import Change, ClipKind, Details, FileRole, Scope, Source, SourceEdit
from vidcite.domain.time import parse_clock
from vidcite.note_folder import NoteFolder, SavedNotes
from vidcite.ports import Progress
from vidcite.service import AddRequest, Outcome, Watch

SourceName = Source | UUID | str
"""A source, or its id, title or file name."""

OnProgress = Callable[[str, str, float], object]
"""Told what is being worked on, the stage, and how far that is, from 0 to 1."""


class Library:
    """A named set of sources: on this computer, or with `url` and `key` on a server.

    `home` defaults to VIDCITE_HOME; other settings are variables too.
    """

    def __init__(
        self,
        name: str = "default",
        *,
        home: str | PathLike[str] | None = None,
        url: str | None = None,
        key: str | None = None,
    ) -> None:
        if url is not None and home is not None:
            raise InvalidInputError("A library is in a `home` folder or at a `url`. Give one of the two.")
        if url is None and key is not None:
            raise InvalidInputError("A key is for a server. Give its `url` too.")
        self.name = name
        self._open = partial(open_backend, name, url, key, home)
        self._backends = {os.getpid(): self._open()}

    @property
    def _backend(self) -> Backend:
        """One for each process: database connections, sockets and threads don't survive a fork.

        The parent's is kept, since closing its database in the child would disturb the locks.
        """
        if os.getpid() not in self._backends:
            self._backends[os.getpid()] = self._open()
        return self._backends[os.getpid()]

    # Sources

    def add(
        self,
        *paths_or_urls: str | PathLike[str],
        captions: str | PathLike[str] | None = None,
        title: str | None = None,
        tags: Sequence[str] | None = None,
        recorded_at: datetime | None = None,
        youtube_url: str | None = None,
        link: bool = False,
        episodes: int | None = None,
        progress: OnProgress | None = None,
    ) -> list[Source]:
        """Adds files, folders and links, and gives their sources. `episodes` is how many of a feed or playlist.

        It goes on past a bad file, and then raises the first error, with a note that names each bad file.
        """
        if not all(isinstance(each, str | PathLike) for each in paths_or_urls):
            raise InvalidInputError("Give each path or link as an argument of its own: library.add(*paths).")
        details = validated(Details, title=title, tags=tags, recorded_at=recorded_at, youtube_url=youtube_url)
        inputs = [each if isinstance(each, str) else Path(each) for each in paths_or_urls]
        request = AddRequest(inputs, details, Path(captions).expanduser() if captions else None, link, episodes)
        return _sources_of(self._backend.sources.add(request, _watch(progress)))

    def sync(self, *, prune: bool = False, progress: OnProgress | None = None) -> list[Change]:
        """Brings the folders, feeds and playlists that were added up to date, and tells what changed or failed.

        Only `prune` removes the sources whose files or episodes are gone.
        """
        return [outcome.change() for outcome in self._backend.links.sync(_watch(progress), prune=prune)]

    def following(self) -> list[Followed]:
        """What `sync` reads."""
        return self._backend.links.followed()

    def unfollow(self, name: str | PathLike[str]) -> None:
        """Leaves the folder, feed or playlist of this path, link or title out of `sync`. Its sources stay."""
        self._backend.links.unfollow(os.fspath(name))

    def sources(self) -> list[Source]:
        """Oldest first."""
        return sorted(self._backend.sources.all(Scope()), key=lambda source: source.added_at)

    def source(self, source: SourceName) -> Source:
        """As it is now, with fresh links."""
        return self._backend.sources.named(_name(source))

    def update(
        self,
        source: SourceName,
        *,
        title: str | None = None,
        tags: Sequence[str] | None = None,
        recorded_at: datetime | EllipsisType | None = ...,
        youtube_url: str | EllipsisType | None = ...,
        speakers: Mapping[str, str] | None = None,
    ) -> Source:
        """Changes what is given. None clears `recorded_at` or `youtube_url`.

        `speakers` gives new names by present ones. Speakers who then share a name are merged.
        """
        given: dict[str, object] = {
            "title": title,
            "tags": tags,
            "recorded_at": recorded_at,
            "youtube_url": youtube_url,
        }
        given |= {"speakers": speakers} if speakers else {}
        details = validated(SourceEdit, **{name: value for name, value in given.items() if value is not ...})
        return self._backend.sources.update(self._id(source), details)

    def retry(self, *sources: SourceName, progress: OnProgress | None = None) -> list[Source]:
        """Processes these sources again, or all that failed or were interrupted. It raises as `add` does."""
        return _sources_of(self._backend.sources.retry([_name(each) for each in sources], _watch(progress)))

    def remove(self, source: SourceName) -> None:
        """Deletes the source and everything derived from it. The file that it was added from is left alone."""
        self._backend.sources.remove(self._id(source))

    def attach(
        self,
        source: SourceName,
        path: str | PathLike[str],
        role: FileRole = "file",
        *,
        progress: OnProgress | None = None,
    ) -> Source:
        """Gives the source another file or other captions. Its id, title and tags stay."""
        found, role = self.source(source), checked(FileRole, role=role)
        return self._backend.sources.attach(found.id, role, Path(path).expanduser(), _watch(progress)(found.title))

    def detach(self, source: SourceName, role: FileRole, *, progress: OnProgress | None = None) -> Source:
        """Without its "captions" a recording is transcribed. Without its "file" it is a transcript."""
        found = self.source(source)
        return self._backend.sources.detach(found.id, checked(FileRole, role=role), _watch(progress)(found.title))

    def dismiss(self, source: SourceName) -> Source:
        """Drops a new version that failed, and keeps the one that answers."""
        return self._backend.sources.dismiss(self._id(source))

    def check(self, repair: bool = False) -> CheckReport:
        """Compares the catalog, the blobs and the index. To `repair` is to rebuild whatever can be derived."""
        return self._backend.maintenance.check(repair=repair)

    def reindex(self, *, progress: OnProgress | None = None) -> int:
        """Rebuilds the search index, and counts its sources."""
        return self._backend.maintenance.reindex(_watch(progress)(self.name)).sources

    # Corrections

    def correct(
        self, find: str, replace: str, *, sources: Iterable[SourceName] | None = None, preview: bool = False
    ) -> Corrected:
        """Replaces whole words, in any case, in the transcripts. Without `sources`, also in those added later."""
        request = validated(FindAndReplace, find=find, replace=replace, source_ids=self._scope(sources).source_ids)
        return self._backend.corrections.preview(request) if preview else self._backend.corrections.correct(request)

    def reword(self, source: SourceName, time: float | str, text: str) -> Sentence:
        """Gives the sentence that is said at this time another text."""
        seconds = parse_clock(time) if isinstance(time, str) else checked(float, time=time)
        return reword_at(self._backend, self._id(source), seconds, checked(str, text=text))

    def tell_voices_apart(self, source: SourceName, *, progress: OnProgress | None = None) -> list[str]:
        """Gives speakers to a recording that has none, and gives their names: none if it has one voice."""
        found = self.source(source)
        return self._backend.corrections.tell_voices_apart(found.id, _watch(progress)(found.title))

    def corrections(self) -> list[Edit]:
        """Oldest first, with edited sentences and renamed speakers."""
        return self._backend.corrections.all()

    def undo(self, correction_id: UUID | str | None = None) -> Edit:
        """Takes back a correction: the latest, unless one is named."""
        return undo_correction(self._backend, None if correction_id is None else str(correction_id))

    # Asking

    def search(
        self,
        query: str,
        *,
        sources: Iterable[SourceName] | None = None,
        tags: Sequence[str] | None = None,
        recorded_from: date | None = None,
        recorded_to: date | None = None,
        speaker: str | None = None,
        limit: int = 5,
    ) -> list[Citation]:
        """The moments that match best, best first. It never declines."""
        scope = self._scope(sources, tags=tags, recorded_from=recorded_from, recorded_to=recorded_to, speaker=speaker)
        return self._backend.asking.search(query, scope, limit)

    def mentions(
        self,
        term: str,
        *,
        sources: Iterable[SourceName] | None = None,
        tags: Sequence[str] | None = None,
        recorded_from: date | None = None,
        recorded_to: date | None = None,
        speaker: str | None = None,
    ) -> list[Citation]:
        """Every sentence and slide that has these very words: the oldest source first, and each from its start."""
        scope = self._scope(sources, tags=tags, recorded_from=recorded_from, recorded_to=recorded_to, speaker=speaker)
        return all_mentions(self._backend, term, scope).citations

    def ask(
        self,
        question: str,
        *,
        sources: Iterable[SourceName] | None = None,
        tags: Sequence[str] | None = None,
        recorded_from: date | None = None,
        recorded_to: date | None = None,
        speaker: str | None = None,
    ) -> QueryResponse:
        """A cited answer, or one with `used_fallback` if the sources hold none."""
        scope = self._scope(sources, tags=tags, recorded_from=recorded_from, recorded_to=recorded_to, speaker=speaker)
        return self._backend.asking.ask(question, scope)

    def stream(
        self,
        question: str,
        *,
        sources: Iterable[SourceName] | None = None,
        tags: Sequence[str] | None = None,
        recorded_from: date | None = None,
        recorded_to: date | None = None,
        speaker: str | None = None,
    ) -> Iterator[StreamEvent]:
        """An answer as it is written: `TextEvent`s and `CitationEvent`s, and last an `AnswerEvent` with all of it."""
        scope = self._scope(sources, tags=tags, recorded_from=recorded_from, recorded_to=recorded_to, speaker=speaker)
        return self._backend.asking.stream(question, scope)

    # For a reader who writes the answer

    def passages(
        self,
        query: str,
        *,
        sources: Iterable[SourceName] | None = None,
        tags: Sequence[str] | None = None,
        recorded_from: date | None = None,
        recorded_to: date | None = None,
        speaker: str | None = None,
        max_words: int = SEARCH_WORDS,
    ) -> Passages:
        """Whole passages, best first, that together hold at most `max_words` of the sources' words."""
        scope = self._scope(sources, tags=tags, recorded_from=recorded_from, recorded_to=recorded_to, speaker=speaker)
        return self._backend.excerpts.search(query, scope, max_words)

    def read(
        self,
        source: SourceName,
        start: float | str | None = None,
        end: float | str | None = None,
        *,
        page: int | None = None,
        last_page: int | None = None,
        cursor: int | None = None,
        max_words: int = READ_WORDS,
    ) -> Excerpt:
        """What is said and shown between two times, or written on some pages. Its `next_cursor` reads the rest."""
        return self._backend.excerpts.read(self._id(source), stretch_of(start, end, page, last_page, cursor), max_words)

    def cite(self, quote: str, source: SourceName | None = None, *, near: float | str | None = None) -> CheckedQuote:
        """Where these very words stand, or NotFoundError. `near` is a time or page, to choose among several places."""
        place = None if near is None else checked(Seconds, near=_seconds(near))
        return self._backend.excerpts.cite(checked(str, quote=quote), self._id(source) if source else None, place)

    # Conversations

    def chat(
        self,
        question: str,
        *,
        conversation_id: UUID | str | None = None,
        sources: Iterable[SourceName] | None = None,
        tags: Sequence[str] | None = None,
        recorded_from: date | None = None,
        recorded_to: date | None = None,
        speaker: str | None = None,
        retry_of: UUID | str | None = None,
        on_text: Callable[[str], object] | None = None,
    ) -> ChatResponse:
        """Starts a conversation, or continues the one with this id. `on_text` gets the answer as it is written.

        A conversation keeps its choice of sources until another is given; `sources=[]` is the whole library.
        `retry_of` is the id of an earlier answer, to follow on from where that did.
        """
        scope = self._scope(sources, tags=tags, recorded_from=recorded_from, recorded_to=recorded_to, speaker=speaker)
        conversation = _uuid(conversation_id) if conversation_id else None
        if conversation and scope.is_everything and sources is None:
            scope = kept_scope(self._backend, conversation)
        retried = _uuid(retry_of) if retry_of else None
        return self._backend.conversations.send(question, scope, conversation, retried).read(on_text)

    def conversations(self) -> list[Conversation]:
        """Your own, the last used first."""
        return list(self._backend.conversations.all())

    def messages(self, conversation_id: UUID | str) -> list[Message]:
        return self._backend.conversations.messages(_uuid(conversation_id))

    def mark_wrong(
        self, conversation_id: UUID | str, message_id: UUID | str, wrong: bool = True, *, reason: str | None = None
    ) -> Message:
        feedback = validated(Feedback, wrong=wrong, reason=reason)
        return self._backend.conversations.give_feedback(_uuid(conversation_id), _uuid(message_id), feedback)

    def export_conversation(
        self, conversation_id: UUID | str, format: ExportFormat = "markdown", *, message_id: UUID | str | None = None
    ) -> str:
        """All of it, or one answer under its question. Its links don't expire."""
        message = _uuid(message_id) if message_id else None
        return self._backend.conversations.export(_uuid(conversation_id), checked(ExportFormat, format=format), message)

    def reference(
        self, conversation_id: UUID | str, message_id: UUID | str, number: int, style: ReferenceStyle = "apa"
    ) -> str:
        """An answer's citation `[number]`, as an entry in a bibliography."""
        ids = _uuid(conversation_id), _uuid(message_id)
        return self._backend.conversations.reference(*ids, number, checked(ReferenceStyle, style=style))

    def delete_conversation(self, conversation_id: UUID | str) -> None:
        self._backend.conversations.delete(_uuid(conversation_id))

    def flagged(self, flag: FlagFilter = "any", *, handled: bool | None = False) -> list[Conversation]:
        """Everybody's conversations that need a person. On a server it needs an admin's key."""
        return list(self._backend.admin.conversations(checked(FlagFilter, flag=flag), handled))

    def mark_handled(self, conversation_id: UUID | str, handled: bool = True) -> Conversation:
        return self._backend.admin.mark_handled(_uuid(conversation_id), handled)

    def analytics(self, days: int = 30) -> Report:
        """How the answers fared. On a server it needs an admin's key."""
        return self._backend.admin.analytics(days)

    # Reading one source

    @overload
    def transcript(self, source: SourceName) -> list[Sentence]: ...
    @overload
    def transcript(self, source: SourceName, format: TranscriptFormat) -> str: ...
    def transcript(self, source: SourceName, format: TranscriptFormat | None = None) -> list[Sentence] | str:
        """The sentences with their times, or with `format` the text of a file."""
        text = self._backend.content.transcript(self._id(source), checked(TranscriptFormat, format=format or "json"))
        return text if format else list(TypeAdapter(Transcript).validate_json(text).sentences)

    def speakers(self, source: SourceName) -> list[Speaker]:
        """Who speaks when, in the order in which they first do. `update` renames and merges them."""
        return self._backend.mentions.speakers(self._id(source))

    @overload
    def chapters(self, source: SourceName) -> list[Chapter]: ...
    @overload
    def chapters(self, source: SourceName, format: ChapterTextFormat) -> str: ...
    def chapters(self, source: SourceName, format: ChapterTextFormat | None = None) -> list[Chapter] | str:
        if format:
            return self._backend.outline.export_chapters(self._id(source), checked(ChapterTextFormat, format=format))
        return self._backend.outline.chapters(self._id(source))

    @overload
    def notes(self, source: SourceName) -> Notes: ...
    @overload
    def notes(self, source: SourceName, format: NotesFormat) -> str: ...
    def notes(self, source: SourceName, format: NotesFormat | None = None) -> Notes | str:
        """A summary, key points, decisions and action items, each line cited; or with `format` the text of a file."""
        if format and checked(NotesFormat, format=format) == "markdown":
            return self._backend.outline.export_notes(self._id(source))
        notes = self._backend.outline.notes(self._id(source))
        return notes.model_dump_json() if format else notes

    def save_notes(
        self,
        folder: str | PathLike[str],
        *,
        sources: Iterable[SourceName] | None = None,
        tags: Sequence[str] | None = None,
        recorded_from: date | None = None,
        recorded_to: date | None = None,
    ) -> list[SavedNotes]:
        """Writes each source's notes as a Markdown file that suits Obsidian. A file that was edited is left alone."""
        scope = self._scope(sources, tags=tags, recorded_from=recorded_from, recorded_to=recorded_to)
        chosen, files = ready_sources(self._backend, scope), NoteFolder(Path(folder).expanduser())
        return [files.save(each, self._backend.outline.export_notes(each.id)) for each in chosen]

    def clip(
        self,
        source: SourceName,
        start: float | str,
        end: float | str | None = None,
        *,
        kind: ClipKind | None = None,
        output: str | PathLike[str] | None = None,
    ) -> SourceCitation:
        """Cites a span, or with no `end` a frame, and saves it as `output`. A time is seconds, or such as "1:30"."""
        path = Path(output).expanduser() if output else None
        kind = checked(ClipKind, kind=kind) if kind else implied_clip_kind(path, end is not None)
        span = _seconds(start), _seconds(start if end is None else end)
        citation = self._backend.content.clip(self._id(source), *span, kind)
        if path:
            save_clip(self._backend, citation, path)
        return citation

    def reel(
        self,
        citations: Iterable[Citation],
        output: str | PathLike[str] | None = None,
        *,
        kind: ReelKind | None = None,
    ) -> Reel:
        """Joins the cited spans into one MP4 or MP3, with captions and each source named, and saves it as `output`."""
        path = Path(output).expanduser() if output else None
        kind = checked(ReelKind, kind=kind) if kind else reel_kind_of(path) if path else None
        reel = self._backend.reels.plan(checked(list[CitedSpan], citations=citations), kind)
        if path:
            save_blocks(self._backend.reels.read(reel.url), path)
        return reel

    def mindmap(
        self, source: SourceName, *, depth: int = DEFAULT_DEPTH, max_branches: int = DEFAULT_BRANCHES
    ) -> MindmapNode:
        return self._backend.outline.mindmap(self._id(source), depth, max_branches)

    def export_mindmap(
        self,
        source: SourceName,
        format: MapTextFormat = "markdown",
        *,
        depth: int = DEFAULT_DEPTH,
        max_branches: int = DEFAULT_BRANCHES,
    ) -> str:
        format = checked(MapTextFormat, format=format)
        return self._backend.outline.export_mindmap(self._id(source), depth, max_branches, format)

    def explain(self, source: SourceName, node: MindmapNode | str) -> QueryResponse:
        """Explains a node of the source's mind map: the node itself, its id, or its label or part of it."""
        name = node.id if isinstance(node, MindmapNode) else node
        node_id = name if NODE_ID.fullmatch(name) else find_node_id(self.mindmap(source), name)
        return self._backend.outline.explain(self._id(source), node_id)

    def _id(self, source: SourceName) -> UUID:
        return self.source(source).id

    def _scope(self, sources: Iterable[SourceName] | None, **filters: object) -> Scope:
        chosen = [sources] if isinstance(sources, SourceName) else sources or ()
        return scope_of(self._backend, map(_name, chosen), **filters)


def _name(source: SourceName) -> str:
    return str(source.id if isinstance(source, Source) else source)


def _uuid(value: UUID | str) -> UUID:
    parsed: UUID = checked(UUID, id=value)
    return parsed


def _seconds(time: float | str) -> float:
    return parse_clock(time) if isinstance(time, str) else time


def _watch(progress: OnProgress | None) -> Watch:
    def for_item(name: str) -> Progress:
        def tell(stage: str, done: float) -> None:
            if progress:
                progress(name, stage, done)

        return tell

    return for_item


def _sources_of(work: Iterable[Outcome]) -> list[Source]:
    outcomes = list(work)
    if failed := [(each.name, each.error) for each in outcomes if each.error and each.action == "failed"]:
        for name, error in failed:
            failed[0][1].add_note(f"{name}: {error}")
        raise failed[0][1]
    return [outcome.source for outcome in outcomes if outcome.source]
