"""Reads the captions, or starts Amazon Transcribe and is called again until that has finished."""

from functions.runtime import Json, core
from functions.steps import StepInput, step
from vidcite.domain.errors import UnavailableError

_LONGEST_WAIT_SECONDS = 60
_MAX_POLLS = 500  # About seven hours, and 4,500 of the 25,000 events that an execution may have.


@step
def handler(given: StepInput) -> Json:
    if given.poll.count >= _MAX_POLLS:
        raise UnavailableError("Amazon Transcribe did not finish in seven hours. Retry it, or upload captions.")
    return given.poll.next(core.steps.transcribe(given.job), _LONGEST_WAIT_SECONDS)
