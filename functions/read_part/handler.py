"""Reads one range of a video's time or a document's pages."""

from functions.runtime import core
from functions.steps import StepInput, step

_TEXTRACT_RETRIES = 8  # Some minutes, after which a source goes without the text in its pictures.


@step
def handler(given: StepInput) -> None:
    core.steps.read_part(given.job, given.part, will_retry=given.retries < _TEXTRACT_RETRIES)
