import pytest

from tests.contracts.index import IndexContract
from vidcite.adapters.aws.cluster import Cluster
from vidcite.adapters.aws.index import OpenSearchIndex


@pytest.fixture
def index(opensearch, account, catalog):
    return OpenSearchIndex(Cluster(account, lambda: opensearch.url), catalog)


class TestContract(IndexContract):
    pass
