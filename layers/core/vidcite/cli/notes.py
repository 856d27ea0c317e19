"""`vidcite notes`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from vidcite.backends import ready_sources, scope_of
from vidcite.cli import options
from vidcite.cli.terminal import out, plain, print_json, print_note, print_text
from vidcite.domain.answers import doubt_of
from vidcite.domain.citations import DocumentCitation
from vidcite.domain.notes import HEADINGS, NoteLine, Notes, NotesFormat
from vidcite.domain.time import format_clock
from vidcite.note_folder import NoteFolder

commands = Typer()

_ACTIONS = {
    "written": "Wrote",
    "unchanged": "Up to date:",
    "edited": "Left as edited (delete it for new notes):",
}


@commands.command()
def notes(
    names: Annotated[
        list[str] | None, Argument(metavar="[SOURCE]...", help="Ids, titles or file names. Default: every source.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FOLDER", help="Write a Markdown file for each source here.")
    ] = None,
    format: Annotated[NotesFormat | None, Option(help="Export instead of listing.")] = None,
    tags: options.Tags = None,
    recorded_from: options.RecordedFrom = None,
    recorded_to: options.RecordedTo = None,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Print a source's summary, key points, decisions and action items, each with its place."""
    backend = options.backend(library, url, key)
    scope = scope_of(backend, names, tags=tags, recorded_from=recorded_from, recorded_to=recorded_to)
    sources, as_json = ready_sources(backend, scope), as_json or format == "json"
    if not sources:
        print_note("No source is ready. Add one, wait until it is processed, or loosen the filters.")
    if output:
        folder, saved = NoteFolder(output), []
        for source in sources:
            saved.append(file := folder.save(source, backend.outline.export_notes(source.id)))
            if not as_json:
                out.print(plain(f"{_ACTIONS[file.action]} {file.path}"))
        if as_json:
            print_json({"files": [each._asdict() for each in saved]})
    elif as_json:
        found = [backend.outline.notes(source.id) for source in sources]
        print_json(found[0] if len(names or ()) == len(found) == 1 else {"notes": found})
    elif format:
        print_text("\n".join(backend.outline.export_notes(source.id) for source in sources))
    else:
        notices = {_print(backend.outline.notes(source.id)): None for source in sources}
        for notice in filter(None, notices):
            print_note(notice)


def _print(notes: Notes) -> str | None:
    """Gives the notice, which several sources may share."""

    def print_lines(heading: str, lines: list[NoteLine]) -> None:
        out.print(plain(f"\n{heading}", "bold"))
        for line in lines:
            first = notes.citations[line.citations[0] - 1]
            place = (
                first.place if isinstance(first, DocumentCitation) else format_clock(first.timestamp_range.start_time)
            )
            text = plain(f"{place:>8}  ", "cyan") + plain(f"{line.owner}: {line.text}" if line.owner else line.text)
            if doubt := doubt_of(line.unsupported_numbers, line.supported):
                text += plain(f" ({doubt})", "yellow")
            out.print(text)

    out.print(plain(notes.title, "bold underline"))
    for section, lines in notes.sections():
        print_lines(HEADINGS[section], lines)
    for chapter in notes.chapters:
        print_lines(chapter.title, chapter.key_sentences)
    out.print()
    return notes.notice
