"""The personal environment's functions, on S3 Vectors, and `vidcite doctor` as the proof of a deployment."""

import json
import os
import subprocess
import sys
import time

import pytest

from tests.functions.deployment import OPERATOR
from tests.functions.test_end_to_end import NOTES, citing, found
from tests.support.claude import Failure
from tests.support.server import vidcite_json
from vidcite.doctor.deployment import SCRATCH_LIBRARY

pytestmark = pytest.mark.xdist_group("aws")


def doctor(deployment):
    """Its exit status, and each finding's status and detail by name."""
    deployment.aws.textract.read = lambda picture: []
    deployment.functions["query"].serve()
    command = [sys.executable, "-m", "vidcite", "doctor", "--stack", deployment.template.name, "--json"]
    with subprocess.Popen(command, env=os.environ | {"AWS_ACCESS_KEY_ID": OPERATOR}, stdout=subprocess.PIPE) as run:
        while run.poll() is None:
            deployment.deliver()
            time.sleep(0.5)
        findings = json.load(run.stdout)["findings"]
    deployment.settle()
    assert deployment.core.keys.of(SCRATCH_LIBRARY) == list(deployment.core.sources.all(SCRATCH_LIBRARY)) == []
    assert [key for key in deployment.stored("") if SCRATCH_LIBRARY in key] == []
    return run.returncode, {each["name"]: f"{each['status']}: {each['detail']}" for each in findings}


def test_doctor_proves_it_and_reindex_moves_a_library_there_and_back(deployment, client, library):
    def reindex():
        vidcite_json("reindex", "--stack", deployment.template.name, "--library", library, AWS_ACCESS_KEY_ID=OPERATOR)

    deployment.put(f"uploads/{library}/notes.md", NOTES)
    deployment.settle()
    deployment.claude.script(citing("Spring tides happen when the Sun and the Moon line up and pull together."))
    with deployment.using("personal"), deployment.client(library) as personal:
        status, findings = doctor(deployment)
        assert (status, [each[:3] for each in findings.values()]) == (0, ["ok:"] * 7), findings
        assert (
            deployment.aws.client("s3vectors").list_indexes(
                vectorBucketArn=deployment.template.outputs["VectorBucket"]
            )["indexes"]
            == []
        )

        assert "vidcite reindex" in personal.post("search", json={"query": "ferry"}).json()["detail"]
        reindex()
        assert "at nine" in found(personal, "When does the boat go?")[0]["quote"]
        deployment.put(f"uploads/{library}/notes.md", NOTES.replace(b"nine", b"ten"))
        assert deployment.settle() == ["SUCCEEDED"]
        assert ["at ten" in each["quote"] for each in found(personal, "Heron Point")] == [True]
    reindex()
    assert ["at ten" in each["quote"] for each in found(client, "Heron Point")] == [True]


def test_doctor_names_what_is_broken_in_a_deployment_and_still_cleans_up(deployment, monkeypatch):
    deployment.claude.script(Failure(404, message="Model use case details have not been submitted."))
    refusal = {"statusCode": 403, "headers": {}, "body": "{}"}
    monkeypatch.setattr(deployment.functions["clip"], "call", lambda event: refusal)
    status, findings = doctor(deployment)
    assert (status, findings["Answer"][:3], findings["Vector search"][:3]) == (1, "ok:", "ok:"), findings
    assert "use-case form" in findings["Notice"]
    assert findings["Links"].startswith("failed")
    assert "(403)" in findings["Links"]
    assert '"ClaudeFailures"' in deployment.functions["query"].log
