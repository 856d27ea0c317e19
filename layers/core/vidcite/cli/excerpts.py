"""Commands for a reader who writes the answer: a person, a script, or an assistant over MCP."""

from typing import Annotated

from typer import Argument, Option, Typer

from vidcite.backends import scope_of, stretch_of
from vidcite.cli import options
from vidcite.cli.answers import print_citations
from vidcite.cli.terminal import out, plain, print_json, print_note
from vidcite.domain.controls import one_line
from vidcite.domain.excerpts import READ_WORDS, SEARCH_WORDS, Excerpt
from vidcite.domain.time import parse_clock

commands = Typer()

MaxWords = Annotated[int, Option(help="The most words of the sources to print.")]


@commands.command()
def mcp(library: options.Library = "default", url: options.Url = None, key: options.Key = None) -> None:
    """Give an AI assistant read-only tools for the library, by MCP over stdin and stdout."""
    backend = options.backend(library, url, key)
    from vidcite.mcp.server import serve_stdio

    serve_stdio(backend)


@commands.command()
def passages(
    query: Annotated[list[str], Argument(metavar="QUERY")],
    max_words: MaxWords = SEARCH_WORDS,
    sources: options.Sources = None,
    tags: options.Tags = None,
    start: options.RecordedFrom = None,
    end: options.RecordedTo = None,
    speaker: options.Speaker = None,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Print the whole passages that bear on a question, best first."""
    backend = options.backend(library, url, key)
    scope = scope_of(backend, sources, tags=tags, recorded_from=start, recorded_to=end, speaker=speaker)
    found = backend.excerpts.search(" ".join(query), scope, max_words)
    if as_json:
        print_json(found)
        return
    for passage in found.passages:
        _print(passage)
    if found.notice or not found.passages:
        print_note(found.notice or "Nothing was found.")


@commands.command()
def read(
    source: options.SourceName,
    start: Annotated[str | None, Option(metavar="TIME", help="Seconds, or such as 12:30.")] = None,
    end: Annotated[str | None, Option(metavar="TIME")] = None,
    page: Annotated[int | None, Option(help="The first page of a document.")] = None,
    last_page: int | None = None,
    cursor: Annotated[int | None, Option(help="Read on from where the last call stopped.")] = None,
    max_words: MaxWords = READ_WORDS,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Print what is said and shown between two times, or written on some pages."""
    backend, stretch = options.backend(library, url, key), stretch_of(start, end, page, last_page, cursor)
    excerpt = backend.excerpts.read(backend.sources.named(source).id, stretch, max_words)
    if as_json:
        print_json(excerpt)
        return
    _print(excerpt)
    if excerpt.next_cursor is not None:
        print_note(f"There is more. Read on with --cursor {excerpt.next_cursor}.")


@commands.command()
def cite(
    quote: Annotated[list[str], Argument(metavar="QUOTE")],
    source: Annotated[str | None, Option(help="Look only in this source: id, title or file name.")] = None,
    near: Annotated[str | None, Option(metavar="PLACE", help="A time or page of it, to choose among places.")] = None,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Check a quote, and print where it stands. Exits with 1 if no source has these very words."""
    backend = options.backend(library, url, key)
    source_id = backend.sources.named(source).id if source else None
    checked = backend.excerpts.cite(" ".join(quote), source_id, parse_clock(near) if near else None)
    print_json(checked) if as_json else print_citations(backend, [checked.citation, *checked.others])


def _print(excerpt: Excerpt) -> None:
    out.print(plain(one_line(excerpt.title), "bold"))
    out.print(plain("".join(f"{each}\n" for each in excerpt.paragraphs())))
