"""Where AWS offers a service, as far as the installed botocore knows."""

from functools import cache

from botocore.session import Session


@cache
def regions_with(service: str) -> frozenset[str]:
    """Empty for a newer service, whose regions botocore doesn't list."""
    session = Session()
    partitions = session.get_available_partitions()
    return frozenset(region for each in partitions for region in session.get_available_regions(service, each))
