"""Commands that correct transcripts."""

from collections.abc import Sequence
from typing import Annotated

from typer import Argument, Option

from vidcite.cli.options import (
    AsJson,
    Commands,
    SourceName,
    Sources,
    TheLibrary,
)
from vidcite.cli.terminal import out, plain, print_json, print_note, progress_bar
from vidcite.domain.controls import one_line
from vidcite.domain.edits import Attribution, Corrected, Edit, Renaming, Replacement
from vidcite.domain.mentions import count_of
from vidcite.domain.time import format_clock
from vidcite.library import Library

commands = Commands()

_SHOWN_SENTENCES = 10
_IDLE = " (does not apply to its present version)"


@commands.command()
def correct(
    library: TheLibrary,
    find: Annotated[str, Argument(help="Whole words. A capital matches only a capital.")],
    replace: str,
    sources: Sources = None,
    preview: Annotated[bool, Option("--preview", help="Only show what would change.")] = False,
    as_json: AsJson = False,
) -> None:
    """Replace words in the transcripts. Without --source, also in those that are added later."""
    result = library.correct(find, replace, sources=sources, preview=preview)
    print_json(result) if as_json else _print_result(result, find, replace, everywhere=not sources)


@commands.command()
def reword(
    library: TheLibrary,
    source: SourceName,
    time: Annotated[str, Argument(help="When the sentence is said, as the transcript shows it: 12:05.")],
    text: Annotated[str, Argument(help="The whole sentence, as it should read.")],
    as_json: AsJson = False,
) -> None:
    """Edit one sentence of a transcript. Its times stay."""
    sentence = library.reword(source, time, text)
    if as_json:
        print_json({"sentence": sentence})
    else:
        out.print(plain(f"Transcribed: {sentence.original or sentence.text}\nNow: {sentence.text}"))


@commands.command()
def voices(library: TheLibrary, source: SourceName, as_json: AsJson = False) -> None:
    """Tell apart the voices in a recording that has no speakers, without transcribing it again."""
    with progress_bar() as progress:
        names = library.tell_voices_apart(source, progress=progress)
    if as_json:
        print_json({"speakers": names})
    else:
        out.print(f"It has {len(names)} voices. `vidcite speakers` names them." if names else "It has one voice.")


@commands.command()
def corrections(library: TheLibrary, as_json: AsJson = False) -> None:
    """List the library's corrections, oldest first."""
    edits = library.corrections()
    if as_json:
        print_json({"corrections": edits})
        return
    for line, edit in zip(_described(library, edits), edits, strict=True):
        out.print(plain(f"{str(edit.id)[:8]}  {edit.made_at.astimezone():%F}  ", "dim") + plain(line))
    if not edits:
        out.print("There are no corrections. `vidcite correct FIND REPLACE` makes one.")


@commands.command()
def undo(
    library: TheLibrary,
    correction: Annotated[str | None, Argument(metavar="[ID]", help="As `vidcite corrections` shows it.")] = None,
    as_json: AsJson = False,
) -> None:
    """Take back a correction: the latest, unless one is named."""
    edit = library.undo(correction)
    print_json({"undone": edit}) if as_json else out.print(plain(f"Undone: {_described(library, [edit])[0]}"))


def _print_result(result: Corrected, find: str, replace: str, *, everywhere: bool) -> None:
    for each in result.sentences[: _SHOWN_SENTENCES if result.id else None]:
        (after := plain(each.after)).highlight_words([replace], "bold underline", case_sensitive=False)
        out.print(plain(f"{each.title} {format_clock(each.start_time)}  ", "dim") + after)
    if result.count:
        verb = "Changed" if result.id else "Would change"
        out.print(f"{verb} {count_of(result.count, 'place')} in {count_of(result.sources, 'source')}.")
    else:
        later = " It will apply to sources that are added later." if result.id and everywhere else ""
        out.print(plain(f"No transcript has {find!r} to change.{later}"))
    if result.similar:
        out.print(plain(f"Near spellings: {', '.join(f'{each.text} ({each.count})' for each in result.similar)}"))
    if result.pending:
        print_note(f"{count_of(result.pending, 'source')} will follow in the background.")
    if result.id:
        out.print(plain(f"`vidcite undo {str(result.id)[:8]}` takes it back.", "dim"))


def _described(library: Library, edits: Sequence[Edit]) -> list[str]:
    titles = {source.id: one_line(source.title) for source in library.sources()}
    places = (", ".join(titles.get(each, "a removed source") for each in edit.source_ids) for edit in edits)
    return [
        f"{_change(edit)} in {place or 'all sources'}{_IDLE * (not edit.applies)}"
        for edit, place in zip(edits, places, strict=True)
    ]


def _change(edit: Edit) -> str:
    if isinstance(edit, Replacement):
        return f"{edit.find!r} -> {edit.replace!r}"
    if isinstance(edit, Attribution):
        return f"{len({turn.speaker for turn in edit.turns})} voices told apart"
    if isinstance(edit, Renaming):
        return ", ".join(f"speaker {old!r} -> {new!r}" for old, new in edit.speakers.items())
    return f"sentence at {format_clock(edit.start_time)} -> {edit.text!r}"
