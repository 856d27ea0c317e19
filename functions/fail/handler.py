"""Marks a source failed: from the state machine's Catch, or when an execution ends without reaching it."""

import json

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.runtime import Json, core, logger, observed
from vidcite.domain.errors import TransientError, VidciteError
from vidcite.domain.sources import IngestJob

_TOO_SLOW = "A step ran out of time. Retry it; if it fails again, split the file or lower its resolution."
_REASONS = {
    "Sandbox.Timedout": _TOO_SLOW,
    "States.Timeout": _TOO_SLOW,
    "Runtime.OutOfMemory": "A step ran out of memory. Split the file or lower its resolution.",
    "Lambda.TooManyRequestsException": "Lambda had no capacity for hours. Raise its concurrency quota, and retry it.",
    "TIMED_OUT": "Processing did not finish in time. Retry it.",
    "ABORTED": "Processing was stopped from Step Functions. Retry it.",
    "FAILED": "Processing ended before it had finished. Retry it, and report it if it fails again.",
}


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    """`failed` is false when the job had been superseded, which is no failure of its source."""
    if execution := event.get("detail"):
        event = json.loads(execution["input"]) | {"error": {"Error": execution["status"]}}
    job = IngestJob.model_validate(event["job"])
    if not _has_failed(job):  # The first reason is the one that says most.
        reason = _reason(event["error"])
        logger.warning("Processing stopped: %s", reason, library=job.library, source_id=job.source_id)
        core.versions.fail(job, reason)
    return {"failed": _has_failed(job)}


def _has_failed(job: IngestJob) -> bool:
    source = core.sources.find(job.library, job.source_id)
    return source is not None and source.pending == job and source.error is not None


def _reason(error: Json) -> str:
    name = error["Error"]
    if name in (VidciteError.__name__, TransientError.__name__):
        return str(json.loads(error["Cause"])["errorMessage"])
    return _REASONS.get(name, f"Processing failed unexpectedly ({name}). Retry it, and report it if it fails again.")
