"""Joins a version's evidence, then chunks and embeds it."""

from functions.runtime import core
from functions.steps import StepInput, step


@step
def handler(given: StepInput) -> None:
    core.steps.assemble(given.job)
