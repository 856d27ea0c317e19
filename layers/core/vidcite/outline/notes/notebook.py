"""Notes on a source: made on first request, stored with its version, and given fresh citations on every read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple
from uuid import UUID

from pydantic import TypeAdapter

from vidcite.answers.citing import cite
from vidcite.answers.claim_check import ClaimChecker, Context, heading_of
from vidcite.domain.answers import EXTRACTIVE, wording
from vidcite.domain.citations import Citation, preview
from vidcite.domain.errors import UnavailableError, VidciteError
from vidcite.domain.moments import Moment
from vidcite.domain.notes import NoteChapter, NoteLine, Notes, Section
from vidcite.domain.sources import SourceRecord
from vidcite.index.analysis import Analyses, main_track
from vidcite.index.tracks import Track
from vidcite.outline.chapter_book import CHAPTERS_RECIPE, ChapterBook
from vidcite.outline.notes.extractive import key_sentences
from vidcite.outline.notes.lines import Line, checked_line, moments_at
from vidcite.outline.notes.modelled import modelled_notes
from vidcite.outline.store import OutlineStore, outline_key
from vidcite.outline.topics import Topics
from vidcite.playback.links import Linker
from vidcite.ports import JsonModel
from vidcite.text.numbers import unsupported_numbers

KEY_SENTENCES = "These are the chapters with their key sentences."
NEEDS_A_MODEL = (
    f"{KEY_SENTENCES} A language model would add a summary, key points and, "
    "for a meeting, its decisions and action items with their owners. Choose one with `vidcite model use`."
)
_NO_TEXT = "This source has no speech or text to take notes on."
LONGEST_QUOTE = 600  # Characters. A dense slide or a table is cut to this; its citation quotes it whole.
_Written = dict[Section, list[Line]]
_WRITTEN = TypeAdapter(_Written)
_KEYS = TypeAdapter(list[list[int]])


class Taken(NamedTuple):
    """A source's notes, before they are cited. `written` is None without a model, and `notice` then says why."""

    written: _Written | None
    notice: str | None
    keys: Callable[[], list[list[int]]]
    """For each chapter, the positions of its key sentences, best first."""
    moments: Callable[[Sequence[int]], list[Moment]]


@dataclass(frozen=True)
class Notebook:
    analyses: Analyses
    store: OutlineStore
    chapters: ChapterBook
    linker: Linker
    model: JsonModel | None
    checker: ClaimChecker

    def take(self, source: SourceRecord) -> Taken | None:
        """None if the source has no words."""
        analysis, model = self.analyses.load(source.ref), self.model
        if (track := main_track(analysis)) is None:
            return None
        topics = cache(lambda: Topics(analysis, track, self.analyses.embedders.named(analysis.model)))

        def keys() -> list[list[int]]:
            key = outline_key(source.ref, f"{CHAPTERS_RECIPE}-keys", analysis.model)
            return self.store.kept(
                source.ref, key, _KEYS, lambda: key_sentences(self.chapters.extractive(source), topics())
            )

        written, notice = None, None if model else NEEDS_A_MODEL
        if model:
            key = outline_key(source.ref, "notes", model.model)
            try:
                written = self.store.kept(
                    source.ref, key, _WRITTEN, lambda: modelled_notes(topics(), model, source.title)
                )
            except UnavailableError as error:
                notice = f"{error} These are the chapters with their key sentences instead."
        try:
            written = written and self._checked(source, written, track)
        except VidciteError as error:
            notice = f"The notes were not checked against their citations. {error}"
        return Taken(written, notice, keys, partial(moments_at, source, analysis, track))

    def _checked(self, source: SourceRecord, written: _Written, track: Track) -> _Written:
        """Stored apart from what the model wrote, so that notes taken while the check can't run get it later."""

        def check() -> _Written:
            whole = Context(track.pieces(), heading_of(source))
            return {name: [checked_line(each, whole, self.checker) for each in written[name]] for name in written}

        key = outline_key(source.ref, "notes-checked", f"{self.checker.name} {written}")
        return self.store.kept(source.ref, key, _WRITTEN, check)

    def get(self, source: SourceRecord, base_url: str) -> Notes:
        notes = Notes(source_id=source.id, title=source.title, recorded_at=source.recorded_at)
        if (taken := self.take(source)) is None:
            return notes.model_copy(update={"notice": _NO_TEXT})
        cited: dict[UUID, tuple[int, Citation]] = {}

        def line(
            positions: Sequence[int], text: str | None = None, owner: str | None = None, supported: bool | None = None
        ) -> NoteLine:
            moments = taken.moments(positions)
            evidence = " ".join(wording(piece) for moment in moments for piece in moment.pieces)
            citations = (cite(moment, moment.key) for moment in moments)
            return NoteLine(
                text=text or preview(evidence, LONGEST_QUOTE),
                citations=[cited.setdefault(each.id, (len(cited) + 1, each))[0] for each in citations],
                owner=owner,
                unsupported_numbers=unsupported_numbers(text, evidence) if text else [],
                supported=supported,
            )

        sections = {
            str(section): [line(each.positions, each.text, each.owner, each.supported) for each in lines]
            for section, lines in (taken.written or {}).items()
        }
        found = self.chapters.get(source) if taken.written else self.chapters.extractive(source)
        chapters = [
            NoteChapter(**dict(chapter), key_sentences=[line([at]) for at in sorted(keys)])
            for chapter, keys in zip(found, taken.keys(), strict=True)
        ]
        return notes.model_copy(
            update={
                **sections,
                "chapters": chapters,
                "model": self.model.model if self.model and taken.written else EXTRACTIVE,
                "notice": taken.notice,
                "citations": self.linker.attach(source.library, [each for _, each in cited.values()], base_url),
            }
        )
