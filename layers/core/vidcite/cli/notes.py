"""`vidcite notes`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vidcite.cli.options import (
    AsJson,
    Commands,
    SourceFilters,
    TheLibrary,
)
from vidcite.cli.terminal import out, plain, print_json, print_note, print_text
from vidcite.domain.answers import doubt_of
from vidcite.domain.citations import DocumentCitation
from vidcite.domain.notes import HEADINGS, NoteLine, Notes, NotesFormat
from vidcite.domain.time import format_clock
from vidcite.note_folder import NoteFolder

commands = Commands()

_ACTIONS = {
    "written": "Wrote",
    "unchanged": "Up to date:",
    "edited": "Left as edited (delete it for new notes):",
}


@commands.command()
def notes(
    library: TheLibrary,
    filters: SourceFilters,
    names: Annotated[
        list[str] | None, Argument(metavar="[SOURCE]...", help="Ids, titles or file names. Default: every source.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FOLDER", help="Write a Markdown file for each source here.")
    ] = None,
    format: Annotated[NotesFormat | None, Option(help="Export instead of listing.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print a source's summary, key points, decisions and action items, each with its place."""
    scope = library.service.sources.scope(**filters | {"sources": names})
    sources, as_json = library.service.sources.ready(scope), as_json or format == "json"
    if not sources:
        print_note("No source is ready. Add one, wait until it is processed, or loosen the filters.")
    if output:
        folder, saved = NoteFolder(output), []
        for source in sources:
            saved.append(file := folder.save(source, library.notes(source, "markdown")))
            if not as_json:
                out.print(plain(f"{_ACTIONS[file.action]} {file.path}"))
        if as_json:
            print_json({"files": [each._asdict() for each in saved]})
    elif as_json:
        found = [library.notes(source) for source in sources]
        print_json(found[0] if len(names or ()) == len(found) == 1 else {"notes": found})
    elif format:
        print_text("\n".join(library.notes(source, "markdown") for source in sources))
    else:
        notices = {_print(library.notes(source)): None for source in sources}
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
