"""Checks of what the product needs around it: this computer, an AWS account, and a deployed stack."""

from collections.abc import Iterator
from importlib.util import find_spec

from vidcite.doctor.computer import check_computer
from vidcite.doctor.findings import Finding
from vidcite.doctor.language_model import check_language_model
from vidcite.domain.errors import UnavailableError
from vidcite.ports import Progress, ignore

__all__ = ["Finding", "examine"]


def examine(aws: bool, stack: str | None, progress: Progress = ignore) -> Iterator[Finding]:
    """Each finding as it is made. AWS is called only when it is asked about."""
    if not (aws or stack):
        yield from check_computer()
        yield from check_language_model()
    elif find_spec("boto3") is None:
        raise UnavailableError("Checking AWS needs the `aws` extra. Install it.")
    if aws:
        from vidcite.doctor.account import check_account

        yield from check_account()
    if stack:
        from vidcite.doctor.deployment import check_deployment

        yield from check_deployment(stack, progress)
