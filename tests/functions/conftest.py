"""One deployment for this folder. After each test, calls are checked against the roles, and logs for secrets."""

import sys
from uuid import uuid4

import pytest

from tests.functions.deployment import Deployment
from tests.infra.templates import synthesised
from tests.support.aws_models import Textract, Transcribe
from tests.support.claude import repeat_first_block
from tests.support.opensearch import proxied, start_early


@pytest.fixture(scope="package")
def _deployed(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("The bundles hold Linux wheels.")
    if start_early() is None:
        pytest.skip("OpenSearch is not installed. Run scripts/install-opensearch.sh.")
    synthesised()
    with proxied() as search, Deployment(search, tmp_path_factory.mktemp("functions")) as deployment:
        yield deployment


@pytest.fixture
def deployment(_deployed):
    _deployed.aws.transcribe, _deployed.aws.textract = Transcribe(), Textract()
    _deployed.claude.script(repeat_first_block)
    yield _deployed
    _deployed.intercept = _deployed.before_invoke = None
    _deployed.settle()

    calls = _deployed.take_calls()
    assert [(caller, need) for caller, need, allowed in calls if not allowed] == []
    told = _deployed.logs() + "".join(_deployed.take_traces())
    assert "signature=" not in told.lower()
    assert not any(key in told for key in _deployed.keys)


@pytest.fixture
def library():
    return f"library-{uuid4().hex[:8]}"


@pytest.fixture
def client(deployment, library):
    with deployment.client(library) as client:
        yield client
