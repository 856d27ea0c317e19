"""What the state machine's functions share: their input, the names of their errors, and how a loop waits."""

import random
from collections.abc import Callable
from datetime import datetime
from functools import wraps
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext
from pydantic import BaseModel

from functions.runtime import Handler, Json, logger, observed
from vidcite.domain.errors import TransientError, VidciteError
from vidcite.domain.sources import IngestJob

# Waits grow, so that a short job is noticed soon and a long one adds little to the execution's history.
_FIRST_WAIT_SECONDS = 2


class Poll(BaseModel):
    """The result of one turn of a loop, which the next turn gets back."""

    done: bool = False
    count: int = 0
    wait_seconds: int = 0

    def next(self, done: bool, longest_wait: int) -> Json:
        wait = min(longest_wait, _FIRST_WAIT_SECONDS * (self.count + 1) ** 2)
        spread = random.uniform(0.75, 1)  # Executions that start together should not keep asking together.
        return Poll(done=done, count=self.count + 1, wait_seconds=round(wait * spread)).model_dump()


class StepInput(BaseModel):
    job: IngestJob
    part: int = 0
    retries: int = 0
    started: datetime | None = None
    poll: Poll = Poll()


def step(run: Callable[[StepInput], Any]) -> Handler:
    """Step Functions matches an error by its exact name, so each leaves as TransientError or as VidciteError."""

    @wraps(run)
    def handler(event: Json, context: LambdaContext) -> Any:
        given = StepInput.model_validate(event)
        logger.append_keys(library=given.job.library, source_id=given.job.source_id, attempt=given.job.attempt)
        try:
            return run(given)
        except TransientError as error:
            logger.warning("The step will be retried: %s", error)
            raise TransientError(str(error)) from error
        except VidciteError as error:
            logger.warning("The step failed: %s", error)
            raise VidciteError(str(error)) from error
        except Exception:
            logger.exception("The step failed unexpectedly")
            raise

    return observed(handler)
