"""The state machine's first step, which is called again until it is the job's turn."""

import os

from functions.admit.concurrency_limit import ConcurrencyLimit
from functions.runtime import Json, core
from functions.steps import StepInput, step

_LONGEST_WAIT_SECONDS = 600  # A week in the queue then takes under half of an execution's history.


@step
def handler(given: StepInput) -> Json:
    turns = ConcurrencyLimit(core.catalog, core.sources, int(os.environ["SOURCES_AT_ONCE"]))
    return given.poll.next(turns.take(given.job), _LONGEST_WAIT_SECONDS)
