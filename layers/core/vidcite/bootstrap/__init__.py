"""The only place that reads settings and picks adapters."""

from importlib.util import find_spec
from typing import Any

from vidcite.bootstrap.core import Core
from vidcite.bootstrap.local import LocalCore
from vidcite.bootstrap.settings import read_settings
from vidcite.domain.errors import UnavailableError

__all__ = ["Core", "LocalCore", "open_core"]


def open_core(**overrides: Any) -> Core:
    """The core on the laptop or on AWS, as the settings say. `overrides` are settings too, and None is no override."""
    settings = read_settings(**{name: value for name, value in overrides.items() if value is not None})
    if settings.backend == "local" and settings.stack is None:
        return LocalCore(settings)
    if find_spec("boto3") is None:
        raise UnavailableError("Working with a deployment's AWS resources needs the `aws` extra. Install it.")
    from vidcite.bootstrap.aws import AwsCore

    return AwsCore(settings)
