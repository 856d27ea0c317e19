"""Printing an answer's citations and warnings."""

from collections.abc import Sequence

from rich.text import Text

from vidcite.backends import Backend
from vidcite.cli.terminal import out, plain, print_note
from vidcite.domain.answers import EXTRACTIVE, QueryResponse, band, warnings_of
from vidcite.domain.citations import Citation
from vidcite.domain.controls import one_line
from vidcite.domain.evidence import ChunkModality
from vidcite.domain.sources import Scope


def explain_emptiness(backend: Backend, library: str, scope: Scope) -> None:
    """A mistyped library or tag would otherwise pass for a real "no"."""
    if not any(backend.sources.all(Scope())):
        print_note(f"The library {library!r} is empty. Add sources with `vidcite add`.")
    elif not any(backend.sources.all(scope)):
        print_note("No source passes these filters. `vidcite list` shows their tags and dates.")


def print_support(backend: Backend, response: QueryResponse) -> None:
    """What follows the answer's text."""
    out.print("\n")
    print_citations(backend, response.citations)
    for warning in warnings_of(response.answer, response.claims):
        out.print(plain(warning, "yellow"))
    author = "Extractive answer" if response.model == EXTRACTIVE else f"Written by {response.model}"
    out.print(
        plain(f"{author}, {band(response.confidence)} confidence." if response.citations else f"{author}.", "dim")
    )


def print_citations(backend: Backend, citations: Sequence[Citation]) -> None:
    for number, citation in enumerate(citations, 1):
        shown = ", on screen" if citation.modality is ChunkModality.FRAME else ""
        out.print(
            Text.assemble(
                plain(f"[{number}] ", "bold cyan"),
                plain(one_line(citation.title), "bold"),
                plain(f"  {one_line(citation.place)}{shown}"),
                plain(f"  relevance {citation.relevance_score:.2f}", "dim"),
            )
        )
        if citation.quote:
            out.print(plain(f"    “{one_line(citation.quote)}”"))
        elif citation.description:
            out.print(plain(f"    A model's description: {one_line(citation.description)}", "italic"))
        for link in filter(None, (backend.content.link_to_open(citation), citation.source_urls.get("page"))):
            out.print(plain(f"    {link}", "blue"))
        out.print()
