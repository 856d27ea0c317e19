"""The state machine's first step, which is called again until it is the job's turn."""

import os
from datetime import UTC, datetime

from functions.admit.concurrency_limit import ConcurrencyLimit
from functions.runtime import Json, core
from functions.steps import Poll, StepInput, step

# Nobody overtakes, so a job asks the more often the nearer its turn is.
_SECONDS_A_ROUND = 10
_LONGEST_WAIT_SECONDS = 600  # A week in the queue then takes under half of an execution's history.
_MOST_SHORT_WAITS = 400  # Another 3,600 of its 25,000 events.


@step
def handler(given: StepInput) -> Json:
    limit = ConcurrencyLimit(core.catalog, core.sources, int(os.environ["SOURCES_AT_ONCE"]))
    rounds = limit.take(given.job, given.started or datetime.now(UTC), _LONGEST_WAIT_SECONDS // _SECONDS_A_ROUND)
    if rounds * _SECONDS_A_ROUND >= _LONGEST_WAIT_SECONDS or given.poll.count >= _MOST_SHORT_WAITS:
        return Poll(done=not rounds, count=given.poll.count, wait_seconds=_LONGEST_WAIT_SECONDS).model_dump()
    return given.poll.next(not rounds, rounds * _SECONDS_A_ROUND)
