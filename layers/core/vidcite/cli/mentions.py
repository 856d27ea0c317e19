"""`vidcite mentions`."""

from itertools import groupby
from typing import Annotated

from rich.text import Text
from typer import Argument, Option

from vidcite.cli.answers import explain_emptiness
from vidcite.cli.options import (
    AsJson,
    Commands,
    TheFilters,
    TheLibrary,
)
from vidcite.cli.terminal import out, plain, print_json
from vidcite.domain.citations import Citation, SourceCitation
from vidcite.domain.controls import one_line
from vidcite.domain.evidence import ChunkModality
from vidcite.domain.mentions import count_of
from vidcite.domain.time import format_clock

commands = Commands()


@commands.command()
def mentions(
    library: TheLibrary,
    filters: TheFilters,
    term: Annotated[list[str], Argument(metavar="TERM", help="A word or phrase. 'blob*' also finds blobs.")],
    count: Annotated[bool, Option("--count", help="Only count them, source by source.")] = False,
    links: Annotated[bool, Option("--links", help="Print a link under each.")] = False,
    as_json: AsJson = False,
) -> None:
    """List every sentence and slide that has these very words, in order."""
    words, scope, finder = " ".join(term), library.service.sources.scope(**filters), library.service.mentions
    found = finder.find(words, scope, 1) if count else finder.all(words, scope)
    if not found.total:
        explain_emptiness(library, filters)
    if as_json:
        print_json(found.model_dump(include={"total", "sources"}) if count else found)
        return
    listed = {source: list(own) for source, own in groupby(found.citations, lambda citation: citation.source_id)}
    for source in found.sources:
        out.print(plain(one_line(source.title), "bold") + plain(f"  {source.count:,}", "cyan"))
        for citation in [] if count else listed.get(source.source_id, []):
            out.print(_line(citation, words))
            if link := links and library.service.sources.link_to_open(citation):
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
