"""What every function starts with: the core, and Powertools' logs, metrics and traces.

Events and responses hold keys and signed links, so neither is ever logged or traced.
"""

import logging
from collections.abc import Callable
from typing import Any

from aws_lambda_powertools import Logger, Tracer, single_metric
from aws_lambda_powertools.logging.utils import copy_config_to_registered_loggers
from aws_lambda_powertools.metrics import MetricUnit
from aws_lambda_powertools.utilities.typing import LambdaContext

from vidcite.bootstrap.aws import AwsCore
from vidcite.bootstrap.settings import read_settings

Json = dict[str, Any]
Handler = Callable[[Json, LambdaContext], Any]


class MeasuredCore(AwsCore):
    def metric(self, name: str, value: float) -> None:
        """Written at once: the query function has no end of a call at which to flush, and may be frozen any time."""
        with single_metric(name, MetricUnit.Milliseconds if name.endswith("Latency") else MetricUnit.Count, value):
            pass


logger = Logger()
copy_config_to_registered_loggers(logger, include={logging.getLogger("vidcite").name})
tracer = Tracer(patch_modules=["botocore"])
core = MeasuredCore(read_settings())


def observed(handler: Handler) -> Handler:
    traced = tracer.capture_lambda_handler(handler, capture_response=False)
    logged: Handler = logger.inject_lambda_context(traced, log_event=False, clear_state=True)
    return logged
