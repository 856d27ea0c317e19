"""The AWS adapters on a bucket and a table of each test's own."""

import httpx2
import pytest

from tests.support.aws import aws, aws_server  # noqa: F401
from tests.support.opensearch import opensearch, start_early  # noqa: F401
from vidcite.adapters.aws.account import Account
from vidcite.adapters.aws.blobs import S3Blobs
from vidcite.adapters.aws.catalog import DynamoCatalog
from vidcite.adapters.aws.table import Table


@pytest.fixture(scope="session", autouse=True)
def _opensearch_starts_meanwhile(request):
    if any("opensearch" in item.fixturenames for item in request.session.items):
        start_early()


@pytest.fixture(scope="module")
def account(aws_server):  # noqa: F811
    return Account()


@pytest.fixture
def blobs(aws, account):  # noqa: F811
    return S3Blobs(account.client("s3"), aws.new_bucket())


@pytest.fixture
def table_name(aws):  # noqa: F811
    return aws.new_table()


@pytest.fixture
def catalog(account, table_name):
    return DynamoCatalog(Table(account.client("dynamodb"), table_name))


@pytest.fixture
def http():
    with httpx2.Client(trust_env=False) as client:
        yield client


@pytest.fixture
def no_pauses(monkeypatch):
    """Retries follow each other at once."""
    monkeypatch.setattr("time.sleep", lambda seconds: None)
