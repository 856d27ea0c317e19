"""Commands that ask a question or search."""

from collections.abc import Callable
from typing import Annotated

from typer import Argument, Option, Typer

from vidcite.backends import scope_of, warm_asking
from vidcite.cli import options
from vidcite.cli.answers import explain_emptiness, print_answer, print_citations
from vidcite.cli.terminal import note_outdated, out, print_json
from vidcite.domain.answers import AnswerEvent, QueryResponse, TextEvent

commands = Typer()


@commands.command()
def ask(
    question: Annotated[list[str], Argument(metavar="QUESTION")],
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
    """Answer a question from the sources, with a citation for each claim."""
    backend = options.backend(library, url, key)
    scope = scope_of(backend, sources, tags=tags, recorded_from=start, recorded_to=end, speaker=speaker)

    def write(on_text: Callable[[str], object]) -> QueryResponse:
        for event in warm_asking(backend).stream(" ".join(question), scope):
            if isinstance(event, TextEvent):
                on_text(event.text)
            elif isinstance(event, AnswerEvent):
                response = event.response
        return response

    if as_json:
        print_json(response := warm_asking(backend).ask(" ".join(question), scope))
    else:
        response = print_answer(backend, write)
    if not response.retrieved_docs_count:
        explain_emptiness(backend, library, scope)
    if response.used_fallback and not as_json:
        note_outdated(backend.maintenance.outdated())


@commands.command()
def search(
    query: Annotated[list[str], Argument(metavar="QUERY")],
    limit: Annotated[int, Option(help="How many moments to show.")] = 5,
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
    """Find the moments that match, best first."""
    backend = options.backend(library, url, key)
    scope = scope_of(backend, sources, tags=tags, recorded_from=start, recorded_to=end, speaker=speaker)
    citations = warm_asking(backend).search(" ".join(query), scope, limit)
    if not citations:
        explain_emptiness(backend, library, scope)
    if as_json:
        print_json({"citations": citations})
    elif citations:
        print_citations(backend, citations)
    else:
        out.print("Nothing was found.")
