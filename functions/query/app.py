"""The laptop's ASGI app, with a log line and a trace for each request. run.sh serves it to the Web Adapter."""

import logging
import os
import time

from aws_lambda_powertools.logging.utils import copy_config_to_registered_loggers
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import Message, Receive, Scope, Send

from functions.runtime import core, logger
from vidcite.api.app import create_app

copy_config_to_registered_loggers(logger, logging.WARNING, include={"uvicorn"})
_api = create_app(core)


async def app(scope: Scope, receive: Receive, send: Send) -> None:
    # The adapter is another process, so the trace comes as a header. Lambda sends one request at a time.
    if trace := Headers(scope=scope).get("x-amzn-trace-id"):
        os.environ["_X_AMZN_TRACE_ID"] = trace
    started, status, is_empty = time.monotonic(), None, False

    async def logged(message: Message) -> None:
        nonlocal status, is_empty
        if message["type"] == "http.response.start":
            status, headers = message["status"], MutableHeaders(scope=message)
            # An empty body, such as a silent recording's transcript, can hang a streaming URL.
            if is_empty := headers.get("content-length") == "0":
                headers["content-length"] = "1"
        elif not message.get("more_body"):  # Before the last bytes, after which Lambda may freeze the process.
            if is_empty:
                message["body"] = b"\n"
            milliseconds = round(1000 * (time.monotonic() - started))
            logger.info("Request", method=scope["method"], path=scope["path"], status=status, ms=milliseconds)
        await send(message)

    await _api(scope, receive, logged)
