"""Answers from notes: for "Summarise this", "What was decided?" and "What are the action items?"."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from vidcite.answers.draft import Draft
from vidcite.domain.answers import Pointer, QueryResponse, Verbatim, wording
from vidcite.domain.citations import preview
from vidcite.domain.moments import Moment
from vidcite.domain.notes import HEADINGS, Section
from vidcite.domain.sources import SourceRecord
from vidcite.outline.notes.notebook import KEY_SENTENCES, LONGEST_QUOTE, NEEDS_A_MODEL, Notebook, Taken

MOST_SOURCES = 5  # It bounds the calls that one question can cause.
_MOST_CHAPTERS = 15  # In one answer.
_FEWEST_SENTENCES = 3  # A source with fewer chapters gives several key sentences for each.


def answer_from_notes(
    notebook: Notebook, sources: Sequence[SourceRecord], wanted: Sequence[Section], draft: Draft
) -> QueryResponse:
    """Of the latest sources, in order of date."""
    latest = sorted(sources, key=lambda source: source.recorded_at or source.added_at)[-MOST_SOURCES:]
    with ThreadPoolExecutor(MOST_SOURCES) as pool:
        found = [
            (source, notes) for source, notes in zip(latest, pool.map(notebook.take, latest), strict=True) if notes
        ]

    def notify() -> None:
        """Having no language model is no failure, so the public is just told what this is."""
        for cause in filter(None, (notes.notice for _, notes in found)):
            is_no_failure = cause == NEEDS_A_MODEL
            draft.notify(KEY_SENTENCES if is_no_failure and draft.public else cause, for_all=is_no_failure)
        if len(sources) > MOST_SOURCES:
            rest = f"These are the latest {MOST_SOURCES} of {len(sources)} sources. Choose others to see theirs."
            draft.notify(rest, for_all=True)

    if not any(any(map(notes.written.get, wanted)) if notes.written else any(notes.keys()) for _, notes in found):
        draft.decline(f"The notes have no {' or '.join(HEADINGS[each].lower() for each in wanted)}.")
        notify()
        return draft.response()
    notify()  # First, or chapters would pass for the action items that were asked for.
    for source, notes in found:
        if len(sources) > 1:
            _heading(draft, preview(source.title))
        if notes.written and notebook.model:
            draft.model = notebook.model.model
            _written(draft, notes, wanted)
        else:
            _chapters(draft, notes, [each.title for each in notebook.chapters.extractive(source)], len(found))
    failed = any(each.written is None and each.notice != NEEDS_A_MODEL for _, each in found)
    return draft.response().model_copy(update={"model_failed": failed, "retrieved_docs_count": len(draft.citations)})


def _written(draft: Draft, notes: Taken, wanted: Sequence[Section]) -> None:
    assert notes.written
    sections = {section: lines for section in wanted if (lines := notes.written[section])}
    if not sections:
        draft.remark("None.")
    for section, lines in sections.items():
        if len(wanted) > 1 and section != "summary":
            _heading(draft, HEADINGS[section])
        for number, line in enumerate(lines):
            gap = "\n- " if section != "summary" else " " if number else "\n"
            _outside_claims(draft, gap + (f"{line.owner}: " if line.owner else ""))
            draft.write(line.text)
            _cite(draft, notes.moments(line.positions), line.supported)


def _chapters(draft: Draft, notes: Taken, titles: Sequence[str], sources: int) -> None:
    """Chapters spread evenly through the source, each with its best key sentence."""
    chapters = [(title, keys) for title, keys in zip(titles, notes.keys(), strict=True) if keys]
    count = min(len(chapters), _MOST_CHAPTERS // sources)
    for title, keys in (chapters[len(chapters) * at // count] for at in range(count)):
        _outside_claims(draft, f"\n- {title} —")
        for at in sorted(keys[: max(1, _FEWEST_SENTENCES // count)]):
            moments = notes.moments([at])
            draft.quote(Verbatim(f" {preview(wording(moments[0].pieces[0]), LONGEST_QUOTE)}"))
            _cite(draft, moments)


def _heading(draft: Draft, text: str) -> None:
    _outside_claims(draft, f"\n\n{text}:")


def _outside_claims(draft: Draft, text: str) -> None:
    draft.quote(Verbatim(text if draft.text else text.lstrip()))
    draft.support((), ())


def _cite(draft: Draft, moments: Sequence[Moment], supported: bool | None = None) -> None:
    pointers = [Pointer(at, 0, len(moment.pieces)) for at, moment in enumerate(moments)]
    draft.support(pointers, moments, supported=supported)
