"""`vidcite chat`, and the commands for stored conversations."""

import sys
from collections.abc import Iterator
from typing import Annotated
from uuid import UUID

from rich.table import Table
from typer import Argument, Exit, Option, Typer

from vidcite.backends import Backend, kept_scope, scope_of
from vidcite.cli import options
from vidcite.cli.answers import explain_emptiness, print_answer
from vidcite.cli.terminal import err, out, plain, print_error, print_json, print_note, print_text
from vidcite.domain.conversations import ChatResponse, Feedback, Reply
from vidcite.domain.errors import InvalidInputError, NotFoundError, UnavailableError, validated
from vidcite.domain.formats import ExportFormat

commands = Typer()
stored = Typer(help="List, export, flag and delete your conversations.", no_args_is_help=True)

ConversationId = Annotated[UUID, Argument(metavar="ID")]


@commands.command()
def chat(
    question: Annotated[
        list[str] | None, Argument(metavar="[QUESTION]", help="Default: read questions, one to a line.")
    ] = None,
    conversation: Annotated[UUID | None, Option(metavar="ID", help="Continue this one, with its sources.")] = None,
    sources: options.Sources = None,
    tags: options.Tags = None,
    start: options.RecordedFrom = None,
    end: options.RecordedTo = None,
    speaker: options.Speaker = None,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: Annotated[bool, Option("--json", help="Print each answer as one line of JSON.")] = False,
) -> None:
    """Ask questions that follow on from each other. Ctrl+D ends it."""
    backend = options.backend(library, url, key)
    scope = scope_of(backend, sources, tags=tags, recorded_from=start, recorded_to=end, speaker=speaker)
    if conversation and scope.is_everything:
        scope = kept_scope(backend, conversation)
    failed = False
    try:
        for line in [" ".join(question)] if question else _questions():
            try:
                reply = backend.conversations.send(line, scope, conversation)
                conversation = reply.conversation_id
                if not _print_reply(backend, reply, as_json).retrieved_docs_count:
                    explain_emptiness(backend, library, scope)
            except (InvalidInputError, UnavailableError) as error:  # The next question may fare better.
                print_error(str(error))
                failed = True
    finally:
        if conversation and not as_json:
            err.print(f"To go on later: vidcite chat --conversation {conversation}", style="dim")
    if failed:
        raise Exit(1)


@stored.command("list")
def list_conversations(
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """List them, the last used first."""
    found = list(options.backend(library, url, key).conversations.all())
    table = Table("Id", "Last used", "Title", box=None, pad_edge=False)
    table.columns[0].no_wrap = table.columns[1].no_wrap = True
    for each in found:
        table.add_row(str(each.id), f"{each.updated_at.astimezone():%Y-%m-%d %H:%M}", plain(each.title))
    print_json({"conversations": found}) if as_json else out.print(table if found else "No conversations.")


@stored.command()
def export(
    conversation: ConversationId,
    format: ExportFormat = "markdown",
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Print one, with links that don't expire."""
    print_text(options.backend(library, url, key).conversations.export(conversation, "json" if as_json else format))


@stored.command()
def wrong(
    conversation: ConversationId,
    reason: Annotated[str | None, Option(help="What is wrong with it, for the admins.")] = None,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Mark its last answer as wrong."""
    conversations = options.backend(library, url, key).conversations
    if not (answers := [each for each in conversations.messages(conversation) if each.metadata]):
        raise NotFoundError("The conversation has no answer yet.")
    marked = conversations.give_feedback(conversation, answers[-1].id, validated(Feedback, reason=reason))
    print_json(marked) if as_json else out.print("Marked as wrong. The library's admins can see it.")


@stored.command()
def delete(
    conversation: ConversationId,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Delete one and its messages."""
    options.backend(library, url, key).conversations.delete(conversation)
    print_json({"deleted": conversation}) if as_json else out.print(f"Deleted {conversation}")


def _questions() -> Iterator[str]:
    while True:
        if sys.stdin.isatty():
            err.print("> ", style="bold cyan", end="")
        if not (line := sys.stdin.readline()):
            return
        if line.strip():
            yield line


def _print_reply(backend: Backend, reply: Reply, as_json: bool) -> ChatResponse:
    if as_json:
        print_json(response := reply.read(), indent=None)
        return response
    response = print_answer(backend, reply.read)
    if response.needs_human:
        print_note("This conversation is marked as needing a person.")
    out.print()
    return response
