"""Follows a span's signed link: cuts the file on the first request, and redirects to it in S3."""

import json
from http import HTTPStatus

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.runtime import Json, core, logger, observed
from vidcite.domain import errors

_STATUSES = {
    errors.AccessDeniedError: HTTPStatus.FORBIDDEN,
    errors.NotFoundError: HTTPStatus.NOT_FOUND,
    errors.InvalidInputError: HTTPStatus.UNPROCESSABLE_ENTITY,
    errors.TransientError: HTTPStatus.SERVICE_UNAVAILABLE,
    errors.VidciteError: HTTPStatus.INTERNAL_SERVER_ERROR,
}
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    try:
        span = core.spans.follow(event["rawPath"], event.get("queryStringParameters") or {})
    except errors.VidciteError as error:
        logger.warning("The link was not followed: %s", error)
        return _problem(error)
    # A page can't make the browser save another origin's file, so the link itself must say so.
    name, download = span.key.rpartition("/")[2], span.extension != "json"
    link = core.blobs.link(span.key, span.media_type, core.settings.link_seconds, name, download=download)
    return {"statusCode": HTTPStatus.FOUND, "headers": _HEADERS | {"Location": link}, "body": ""}


def _problem(error: errors.VidciteError) -> Json:
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return {
        "statusCode": status,
        "headers": _HEADERS | {"Content-Type": "application/problem+json"},
        "body": json.dumps({"type": "about:blank", "title": status.phrase, "status": status, "detail": str(error)}),
    }
