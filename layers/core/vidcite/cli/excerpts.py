"""Commands for a reader who writes the answer: a person, a script, or an assistant over MCP."""

from typing import Annotated

from typer import Argument, Option

from vidcite.cli.answers import print_citations
from vidcite.cli.options import (
    AsJson,
    Commands,
    SourceName,
    TheFilters,
    TheLibrary,
)
from vidcite.cli.terminal import out, plain, print_json, print_note
from vidcite.domain.controls import one_line
from vidcite.domain.excerpts import READ_WORDS, SEARCH_WORDS, Excerpt

commands = Commands()

MaxWords = Annotated[int, Option(help="The most words of the sources to print.")]


@commands.command()
def mcp(library: TheLibrary) -> None:
    """Give an AI assistant read-only tools for the library, by MCP over stdin and stdout."""
    from vidcite.mcp.server import serve_stdio

    serve_stdio(library.service)


@commands.command()
def passages(
    library: TheLibrary,
    filters: TheFilters,
    query: Annotated[list[str], Argument(metavar="QUERY")],
    max_words: MaxWords = SEARCH_WORDS,
    as_json: AsJson = False,
) -> None:
    """Print the whole passages that bear on a question, best first."""
    found = library.passages(" ".join(query), max_words=max_words, **filters)
    if as_json:
        print_json(found)
        return
    for passage in found.passages:
        _print(passage)
    if found.notice or not found.passages:
        print_note(found.notice or "Nothing was found.")


@commands.command()
def read(
    library: TheLibrary,
    source: SourceName,
    start: Annotated[str | None, Option(metavar="TIME", help="Seconds, or such as 12:30.")] = None,
    end: Annotated[str | None, Option(metavar="TIME")] = None,
    page: Annotated[int | None, Option(help="The first page of a document.")] = None,
    last_page: int | None = None,
    cursor: Annotated[int | None, Option(help="Read on from where the last call stopped.")] = None,
    max_words: MaxWords = READ_WORDS,
    as_json: AsJson = False,
) -> None:
    """Print what is said and shown between two times, or written on some pages."""
    excerpt = library.read(source, start, end, page=page, last_page=last_page, cursor=cursor, max_words=max_words)
    if as_json:
        print_json(excerpt)
        return
    _print(excerpt)
    if excerpt.next_cursor is not None:
        print_note(f"There is more. Read on with --cursor {excerpt.next_cursor}.")


@commands.command()
def cite(
    library: TheLibrary,
    quote: Annotated[list[str], Argument(metavar="QUOTE")],
    source: Annotated[str | None, Option(help="Look only in this source: id, title or file name.")] = None,
    near: Annotated[str | None, Option(metavar="PLACE", help="A time or page of it, to choose among places.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check a quote, and print where it stands. Exits with 1 if no source has these very words."""
    checked = library.cite(" ".join(quote), source, near=near or None)
    print_json(checked) if as_json else print_citations(library, [checked.citation, *checked.others])


def _print(excerpt: Excerpt) -> None:
    out.print(plain(one_line(excerpt.title), "bold"))
    out.print(plain("".join(f"{each}\n" for each in excerpt.paragraphs())))
