"""Switches a source to its new version."""

from functions.runtime import core
from functions.steps import StepInput, step


@step
def handler(given: StepInput) -> None:
    core.steps.publish(given.job)
