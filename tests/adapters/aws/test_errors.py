"""What becomes of AWS's failures."""

import socket

import pytest

from tests.support.aws_models import Refusal
from vidcite.adapters.aws.account import Account
from vidcite.adapters.aws.blobs import S3Blobs
from vidcite.domain.errors import TransientError, UnavailableError

pytestmark = [pytest.mark.xdist_group("aws"), pytest.mark.usefixtures("no_pauses")]


def refuse(aws, *refusal, times=1000):
    def intercept(call, forward):
        if len(aws.calls) <= times:
            raise Refusal(*refusal)
        return forward()

    aws.calls.clear()
    aws.intercept = intercept


@pytest.mark.parametrize(
    "refusal",
    [
        (400, "ThrottlingException"),
        (400, "ProvisionedThroughputExceededException"),
        (400, "RequestLimitExceeded"),
        (429, "TooManyRequestsException"),
        (500, "InternalServerError"),
        (503, ""),
    ],
    ids=str,
)
def test_throttling_and_outages_are_tried_again_and_then_called_transient(catalog, aws, refusal):
    refuse(aws, *refusal, times=2)
    assert catalog.get("a", "b") is None
    refuse(aws, *refusal)
    with pytest.raises(TransientError, match="DynamoDB is busy"):
        catalog.get("a", "b")


@pytest.mark.parametrize(
    ("refusal", "words"),
    [
        ((400, "AccessDeniedException", "User: arn:aws:sts::123456789012:role/x"), "denied GetItem. Check the perm"),
        ((400, "UnrecognizedClientException"), "Sign in to AWS again"),
        ((400, "ResourceNotFoundException", "Requested resource\nnot found."), "Requested resource not found. Check"),
    ],
)
def test_other_refusals_are_one_line_with_a_remedy_and_are_not_tried_again(catalog, aws, refusal, words):
    refuse(aws, *refusal)
    with pytest.raises(UnavailableError, match=words) as caught:
        catalog.get("a", "b")
    assert caught.type is UnavailableError
    assert "123456789012" not in str(caught.value)
    assert len(aws.calls) == 1


@pytest.mark.parametrize(
    "act",
    [
        lambda blobs: blobs.put("a", b""),
        lambda blobs: blobs.put_file("a", __file__),
        lambda blobs: blobs.copy("a", "b"),
        lambda blobs: blobs.get("a"),
        lambda blobs: blobs.open("a"),
        lambda blobs: blobs.info("a"),
        lambda blobs: list(blobs.list("a")),
        lambda blobs: blobs.delete(["a"]),
        lambda blobs: blobs.start_upload("a", [1], 1),
        lambda blobs: blobs.finish_upload("a", "b", [1]),
    ],
)
def test_every_call_to_s3_fails_with_our_errors(blobs, aws, act):
    refuse(aws, 503, "SlowDown")
    with pytest.raises(TransientError):
        act(blobs)
    refuse(aws, 403, "AccessDenied")
    with pytest.raises(UnavailableError, match="S3 denied"):
        act(blobs)


def test_a_connection_that_is_refused_is_transient(monkeypatch):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{unanswered.getsockname()[1]}")
        with pytest.raises(TransientError, match="can't be reached"):
            S3Blobs(Account().client("s3"), "talks").get("a")


@pytest.mark.parametrize(
    ("unset", "words"), [("AWS_ACCESS_KEY_ID", "No AWS credentials"), ("AWS_DEFAULT_REGION", "Set AWS_REGION")]
)
def test_missing_credentials_or_region_are_named(aws, monkeypatch, tmp_path, unset, words):
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))
    monkeypatch.delenv(unset)
    with pytest.raises(UnavailableError, match=words):
        Account().stack_outputs("vidcite-dev")
    with pytest.raises(UnavailableError, match=words):
        Account().signing_identity()
