"""Copies an upload in or downloads a link, finds what it is, and lists the parts for the Map state."""

from functions.runtime import core
from functions.steps import StepInput, step
from vidcite.ingest.pipeline import recorded_progress


@step
def handler(given: StepInput) -> list[int]:
    return list(range(core.steps.probe(given.job, progress=recorded_progress(core.steps, given.job))))
