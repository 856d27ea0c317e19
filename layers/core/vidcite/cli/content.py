"""Commands that print what is said in a source, and by whom."""

from typing import Annotated

from rich.table import Table
from typer import Option

from vidcite.cli.options import AsJson, Commands, SourceName, TheLibrary
from vidcite.cli.terminal import out, plain, print_json, print_note, print_text
from vidcite.domain.controls import one_line
from vidcite.domain.formats import TranscriptFormat
from vidcite.domain.sources import SourceKind
from vidcite.domain.time import format_clock

commands = Commands()


@commands.command()
def transcript(
    library: TheLibrary,
    name: SourceName,
    format: Annotated[TranscriptFormat, Option(help="Each can be added again.")] = "txt",
    as_json: AsJson = False,
) -> None:
    """Print a source's transcript."""
    source = library.source(name)
    print_text(text := library.transcript(source, "json" if as_json else format))
    if not text.strip():
        print_note(f"{source.title} has no speech, so its transcript is empty.")


@commands.command()
def speakers(
    library: TheLibrary,
    source: SourceName,
    rename: Annotated[
        tuple[str, str] | None, Option(metavar="OLD NEW", help="Rename a speaker. A name in use merges the two.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List who speaks in a recording, or rename one of them."""
    named = library.source(source)
    if rename:
        library.update(named, speakers=dict([rename]))
    found = library.speakers(named)
    if as_json:
        print_json({"speakers": found})
    elif not found:
        heard = named.kind in (SourceKind.AUDIO, SourceKind.VIDEO)
        out.print("It names no speakers." + " `vidcite voices` listens for them." * heard)
    else:
        table = Table("Speaker", "Speaks for", "Turns", "First at", box=None, pad_edge=False)
        for each in found:
            first = format_clock(each.turns[0].start_time)
            table.add_row(plain(one_line(each.name)), format_clock(each.seconds), str(len(each.turns)), first)
        out.print(table)
