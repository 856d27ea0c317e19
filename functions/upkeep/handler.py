"""Runs on a schedule: fails the sources that no execution is working on, deletes what has expired, and repairs."""

import os
from datetime import UTC, datetime, timedelta

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.runtime import Json, core, logger, observed

# Longer than the queue takes to deliver an event again, which would start the execution after all.
_GRACE = timedelta(minutes=15)
_LONGEST_INTAKE = timedelta(hours=6)  # Its five deliveries, after a backlog of large files.
_REASON = "Processing was never started, or was interrupted. Retry it."


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    upgrades = int(os.environ["UPGRADES_AN_HOUR"])
    counts = {"stranded": _fail_stranded(), **core.upkeep.purge(), **core.upkeep.mend(upgrades)}
    logger.info("Upkeep is done", extra=counts)
    return counts


def _fail_stranded() -> int:
    count = 0
    for source in core.upkeep.unfinished():
        assert source.pending is not None
        if source.updated_at < datetime.now(UTC) - _GRACE and not core.runner.is_running(source.pending):
            core.versions.fail(source.pending, _REASON)
            count += 1
    for library in core.sources.libraries():
        for upload in core.inbox.records.waiting(library):
            if upload.waiting_since < datetime.now(UTC) - _LONGEST_INTAKE:
                core.versions.stop_expecting(library, upload.source_id or upload.id, _REASON)
                count += 1
    return count
