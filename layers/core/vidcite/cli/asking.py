"""Commands that ask a question or search."""

from collections.abc import Sequence
from typing import Annotated

from rich.text import Text
from typer import Argument, Option, Typer

from vidcite.cli import options
from vidcite.cli.homes import Home, open_home, scope_of
from vidcite.cli.terminal import out, plain, print_json, print_note
from vidcite.domain.answers import EXTRACTIVE, AnswerEvent, QueryResponse, TextEvent
from vidcite.domain.citations import Citation, preview
from vidcite.domain.evidence import ChunkModality
from vidcite.domain.sources import Scope

commands = Typer()

_CLAIM_CHARS = 60  # Enough to tell which claim is meant.


@commands.command()
def ask(
    question: Annotated[list[str], Argument(metavar="QUESTION")],
    sources: options.Sources = None,
    tags: options.Tags = None,
    start: options.RecordedFrom = None,
    end: options.RecordedTo = None,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Answer a question from the sources, with a citation for each claim."""
    home = open_home(library, url, key)
    scope = scope_of(home, sources, tags, start, end)
    for event in home.stream(" ".join(question), scope):
        if isinstance(event, TextEvent) and not as_json:
            out.print(plain(event.text), end="")
        elif isinstance(event, AnswerEvent) and as_json:
            print_json(event.response)
        elif isinstance(event, AnswerEvent):
            _print_support(home, event.response)
        if isinstance(event, AnswerEvent) and not event.response.retrieved_docs_count:
            _explain_emptiness(home, library, scope)


@commands.command()
def search(
    query: Annotated[list[str], Argument(metavar="QUERY")],
    limit: Annotated[int, Option(help="How many moments to show.")] = 5,
    sources: options.Sources = None,
    tags: options.Tags = None,
    start: options.RecordedFrom = None,
    end: options.RecordedTo = None,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Find the moments that match, best first."""
    home = open_home(library, url, key)
    scope = scope_of(home, sources, tags, start, end)
    citations = home.search(" ".join(query), scope, limit)
    if not citations:
        _explain_emptiness(home, library, scope)
    if as_json:
        print_json({"citations": citations})
    elif citations:
        _print_citations(home, citations)
    else:
        out.print("Nothing was found.")


def _explain_emptiness(home: Home, library: str, scope: Scope) -> None:
    """A mistyped library or tag would otherwise pass for a real "no"."""
    if not home.sources(Scope()):
        print_note(f"The library {library!r} is empty. Add sources with `vidcite add`.")
    elif not home.sources(scope):
        print_note("No source passes these filters. `vidcite list` shows their tags and dates.")


def _print_support(home: Home, response: QueryResponse) -> None:
    from vidcite.retrieval.relevance import band  # It brings numpy, which the other commands can do without.

    out.print("\n")
    _print_citations(home, response.citations)
    for claim in response.claims:
        words = preview(response.answer[claim.start_index : claim.end_index], _CLAIM_CHARS)
        if not claim.citations:
            out.print(plain(f"Uncited: “{words}”", "yellow"))
        elif claim.unsupported_numbers:
            out.print(plain(f"Not in the cited text: {', '.join(claim.unsupported_numbers)}, in “{words}”", "yellow"))
    author = "Extractive answer" if response.model == EXTRACTIVE else f"Written by {response.model}"
    out.print(
        plain(f"{author}, {band(response.confidence)} confidence." if response.citations else f"{author}.", "dim")
    )


def _print_citations(home: Home, citations: Sequence[Citation]) -> None:
    for number, citation in enumerate(citations, 1):
        shown = ", on screen" if citation.modality is ChunkModality.FRAME else ""
        out.print(
            Text.assemble(
                plain(f"[{number}] ", "bold cyan"),
                plain(_one_line(citation.title), "bold"),
                plain(f"  {_one_line(citation.place)}{shown}"),
                plain(f"  relevance {citation.relevance_score:.2f}", "dim"),
            )
        )
        if citation.quote:
            out.print(plain(f"    “{_one_line(citation.quote)}”"))
        elif citation.description:
            out.print(plain(f"    A model's description: {_one_line(citation.description)}", "italic"))
        if link := home.link_to_open(citation):
            out.print(plain(f"    {link}", "blue"))
        out.print()


def _one_line(text: str) -> str:
    """A line break in a title or a quote could start a line that looks like another source."""
    return " ".join(text.split())
