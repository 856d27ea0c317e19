"""Adds a version's chunks to the index, and returns once search finds them."""

from functions.runtime import core
from functions.steps import StepInput, step


@step
def handler(given: StepInput) -> None:
    core.steps.index(given.job)
