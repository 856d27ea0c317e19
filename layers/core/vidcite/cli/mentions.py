"""Commands that list a term's mentions and a recording's speakers."""

from itertools import groupby
from typing import Annotated

from rich.table import Table
from rich.text import Text
from typer import Argument, Option, Typer

from vidcite.backends import all_mentions, scope_of
from vidcite.cli import options
from vidcite.cli.answers import explain_emptiness
from vidcite.cli.terminal import out, plain, print_json
from vidcite.domain.citations import Citation, SourceCitation
from vidcite.domain.controls import one_line
from vidcite.domain.errors import validated
from vidcite.domain.evidence import ChunkModality
from vidcite.domain.mentions import count_of
from vidcite.domain.sources import SourceEdit, SourceKind
from vidcite.domain.time import format_clock

commands = Typer()


@commands.command()
def mentions(
    term: Annotated[list[str], Argument(metavar="TERM", help="A word or phrase. 'blob*' also finds blobs.")],
    count: Annotated[bool, Option("--count", help="Only count them, source by source.")] = False,
    links: Annotated[bool, Option("--links", help="Print a link under each.")] = False,
    speaker: options.Speaker = None,
    sources: options.Sources = None,
    tags: options.Tags = None,
    start: options.RecordedFrom = None,
    end: options.RecordedTo = None,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """List every sentence and slide that has these very words, in order."""
    backend, words = options.backend(library, url, key), " ".join(term)
    scope = scope_of(backend, sources, tags=tags, recorded_from=start, recorded_to=end, speaker=speaker)
    found = backend.mentions.find(words, scope, 1) if count else all_mentions(backend, words, scope)
    if not found.total:
        explain_emptiness(backend, library, scope)
    if as_json:
        print_json(found.model_dump(include={"total", "sources"}) if count else found)
        return
    listed = {source: list(own) for source, own in groupby(found.citations, lambda citation: citation.source_id)}
    for source in found.sources:
        out.print(plain(one_line(source.title), "bold") + plain(f"  {source.count:,}", "cyan"))
        for citation in [] if count else listed.get(source.source_id, []):
            out.print(_line(citation, words))
            if link := links and backend.content.link_to_open(citation):
                out.print(plain(f"    {link}", "blue"))
    out.print(f"{count_of(found.total, 'mention')} in {count_of(len(found.sources), 'source')}.")


def _line(citation: Citation, term: str) -> Text:
    quote = plain(one_line(citation.quote))
    quote.highlight_words([term.rstrip("*")], "bold underline", case_sensitive=False)
    if not isinstance(citation, SourceCitation):
        return plain(f"  {one_line(citation.place)}  ", "dim") + quote
    who = "On screen" if citation.modality is ChunkModality.FRAME else citation.speaker
    time = plain(f"  {format_clock(citation.timestamp_range.start_time)}  ", "dim")
    return Text.assemble(time, plain(f"{one_line(who)}: " if who else ""), quote)


@commands.command()
def speakers(
    source: options.SourceName,
    rename: Annotated[
        tuple[str, str] | None, Option(metavar="OLD NEW", help="Rename a speaker. A name in use merges the two.")
    ] = None,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """List who speaks in a recording, or rename one of them."""
    backend = options.backend(library, url, key)
    source_id = (named := backend.sources.named(source)).id
    if rename:
        backend.sources.update(source_id, validated(SourceEdit, speakers=dict([rename])))
    found = backend.mentions.speakers(source_id)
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
