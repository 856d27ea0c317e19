"""Text in pictures by Textract."""

import io
import random
import socket

import boto3
import pytest
from PIL import Image

from tests.contracts.picture_reader import PictureReaderContract, encoded
from tests.support.aws import json_reply
from vidcite.adapters.aws.reader import TextractReader
from vidcite.domain.errors import TransientError, UnavailableError
from vidcite.ports import TextLine

pytestmark = pytest.mark.xdist_group("aws")

LINE = TextLine("High water", ((0, 0), (1, 0), (1, 0.5), (0, 0.5)))
BLANK = encoded(Image.new("RGB", (64, 64)), "JPEG")


@pytest.fixture
def reader(aws, account):
    return TextractReader(account.client("textract"))


class TestContract(PictureReaderContract):
    pass


@pytest.mark.parametrize("size", [(1500, 1500), (12_000, 40)], ids=["too many bytes", "too wide"])
def test_a_picture_past_the_limits_is_made_to_fit_and_keeps_its_shape(reader, aws, size):
    sizes = []
    aws.textract.read = lambda picture: sizes.append(Image.open(io.BytesIO(picture)).size) or [LINE]
    noise = Image.frombytes("RGB", size, random.Random(0).randbytes(3 * size[0] * size[1]))
    assert reader.read(encoded(noise, "PNG"), page=True) == [LINE]
    assert sizes[0][0] / sizes[0][1] == pytest.approx(size[0] / size[1], rel=0.02)


def test_a_guess_is_left_out(reader, aws):
    aws.textract.read, aws.textract.confidence = lambda picture: [LINE], 21.5
    assert reader.read(BLANK) == []


def test_a_reply_without_blocks_is_no_text(reader, aws):
    aws.intercept = lambda call, forward: json_reply({})
    assert reader.read(BLANK) == []


@pytest.mark.parametrize(("region", "error"), [("eu-west-1", TransientError), ("af-south-1", UnavailableError)])
def test_no_connection_is_worth_retrying_only_in_a_region_that_has_the_service(region, error, no_pauses):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unanswered.getsockname()[1]}"
        with pytest.raises(UnavailableError) as raised:
            TextractReader(boto3.Session().client("textract", region, endpoint_url=address)).read(BLANK)
    assert (raised.type, f"isn't offered in {region}" in str(raised.value)) == (error, error is UnavailableError)
