"""Takes S3's events under uploads/ from the queue, and tells which source each file is.

An event that keeps failing is dead-lettered.
"""

from urllib.parse import unquote_plus
from uuid import UUID

from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, process_partial_response
from aws_lambda_powertools.utilities.batch.types import PartialItemFailureResponse
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord
from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.intake.lease import lease
from functions.runtime import Json, core, logger, observed
from vidcite.domain.blob_keys import INBOX, UPLOADS, check_library
from vidcite.domain.errors import InvalidInputError

_processor = BatchProcessor(EventType.SQS, raise_on_entire_batch_failure=False)


@observed
def handler(event: Json, context: LambdaContext) -> PartialItemFailureResponse:
    return process_partial_response(event, _take, _processor, context)


def _take(record: SQSRecord) -> None:
    try:
        _reconcile(record.json_body["detail"]["object"]["key"])
    except Exception:
        logger.exception("The event could not be handled", message_id=record.message_id)
        raise


def _reconcile(key: str) -> None:
    if key.endswith("/"):  # A console's folder marker.
        return
    if key.startswith(INBOX):
        library, upload_id, name = key.removeprefix(INBOX).split("/")
        if name.endswith(".ready"):
            with lease(core.catalog, library):
                core.inbox.receive(library, UUID(upload_id))
        return
    library, _, name = key.removeprefix(UPLOADS).partition("/")
    if not name:
        raise InvalidInputError(f"{key} is in no library. Move it to {UPLOADS}<library>/.")
    with lease(core.catalog, check_library(library)):
        # AWS does not say whether these keys are URL-encoded. Reconciling goes by what is stored, so both are tried.
        for spelling in dict.fromkeys([name, unquote_plus(name)]):
            core.bucket.reconcile(library, spelling)
