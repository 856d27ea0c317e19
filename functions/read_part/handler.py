"""Reads one range of a video's time or a document's pages."""

from functions.runtime import core
from functions.steps import StepInput, step


@step
def handler(given: StepInput) -> None:
    core.steps.read_part(given.job, given.part)
