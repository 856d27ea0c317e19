"""The functions take over the table and the bucket that release 0.1.0 filled."""

import json
import zipfile

import pytest

from tests.functions.test_end_to_end import found
from tests.release.keep_format import FORMATS, LIBRARY, lasting
from tests.release.test_formats import ANSWERS, holds, restore

pytestmark = pytest.mark.xdist_group("aws")


def test_the_schedule_rebuilds_old_sources_and_all_that_was_stored_stays(deployment):
    with zipfile.ZipFile(FORMATS / "aws-1.zip") as archive:
        restore(archive, deployment.aws, deployment.core.resources)
        expected = json.loads(archive.read("expected.json"))
    deployment.lose_events()  # Release 0.1.0 took those of its uploads.

    assert deployment.functions["upkeep"].call({})["upgrades"] == 3
    deployment.settle()
    assert deployment.functions["upkeep"].call({})["upgrades"] == 0

    with deployment.client(LIBRARY, expected["key"]) as client:
        for path, body in expected["responses"].items():
            assert holds(lasting(client.get(path).json()), body), path
        for question, (words, _) in ANSWERS.items():
            assert words in found(client, question)[0]["quote"]
