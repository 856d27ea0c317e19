"""Turning the work on one source into its outcome, so that a failure doesn't stop the rest."""

from collections.abc import Callable, Iterable, Iterator

from vidcite.domain.errors import InvalidInputError, VidciteError
from vidcite.domain.sources import Action, Source, SourceRecord
from vidcite.ingest.pipeline import failure_reason
from vidcite.ingest.sources.requests import Outcome


def attempt(name: str, work: Callable[[], tuple[Action, Source]]) -> Outcome:
    return next(attempts(name, lambda: [Outcome(name, *work())]))


def attempts(name: str, work: Callable[[], Iterable[Outcome]], *, skippable: bool = False) -> Iterator[Outcome]:
    try:
        yield from work()
    except VidciteError as error:
        yield Outcome(name, "skipped" if skippable and isinstance(error, InvalidInputError) else "failed", error=error)
    except Exception as error:  # A decoder's surprise in one file must not stop the rest.
        wrapped = VidciteError(failure_reason(error))
        wrapped.__cause__ = error
        yield Outcome(name, "failed", error=wrapped)


def action_of(begun: SourceRecord) -> Action:
    return "unchanged" if not begun.pending else "updated" if begun.version else "added"
