"""Copies an upload in, finds what it is, and lists the parts for the Map state."""

from functions.runtime import core
from functions.steps import StepInput, step


@step
def handler(given: StepInput) -> list[int]:
    return list(range(core.steps.probe(given.job)))
