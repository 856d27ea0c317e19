"""Commands that ask a question or search."""

from typing import Annotated

from typer import Argument, Option, Typer

from vidcite.backends import scope_of
from vidcite.cli import options
from vidcite.cli.answers import explain_emptiness, print_citations, print_support
from vidcite.cli.terminal import note_outdated, out, plain, print_json
from vidcite.domain.answers import AnswerEvent, TextEvent

commands = Typer()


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
    backend = options.backend(library, url, key)
    scope = scope_of(backend, sources, tags=tags, recorded_from=start, recorded_to=end)
    for event in backend.asking.stream(" ".join(question), scope):
        if isinstance(event, TextEvent) and not as_json:
            out.print(plain(event.text), end="")
        elif isinstance(event, AnswerEvent) and as_json:
            print_json(event.response)
        elif isinstance(event, AnswerEvent):
            print_support(backend, event.response)
        if isinstance(event, AnswerEvent) and not event.response.retrieved_docs_count:
            explain_emptiness(backend, library, scope)
        if isinstance(event, AnswerEvent) and event.response.used_fallback and not as_json:
            note_outdated(backend.maintenance.outdated())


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
    backend = options.backend(library, url, key)
    scope = scope_of(backend, sources, tags=tags, recorded_from=start, recorded_to=end)
    citations = backend.asking.search(" ".join(query), scope, limit)
    if not citations:
        explain_emptiness(backend, library, scope)
    if as_json:
        print_json({"citations": citations})
    elif citations:
        print_citations(backend, citations)
    else:
        out.print("Nothing was found.")
