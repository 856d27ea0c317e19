"""Text in pictures, read by Amazon Textract."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

from vidcite.adapters.aws.errors import regional_errors
from vidcite.ports import TextLine

if TYPE_CHECKING:
    from mypy_boto3_textract import TextractClient

# Textract's limits for a picture sent in the request.
_MAX_BYTES = 5_000_000
_MAX_SIDE = 10_000
_SHRINK = 0.7  # Halves the area.
_JPEG_QUALITY = 90
_MIN_CONFIDENCE = 50  # In percent. AWS suggests this floor even for archives; below it, texture is read as letters.


class TextractReader:
    def __init__(self, client: "TextractClient") -> None:
        self._textract = client

    def read(self, picture: bytes, *, page: bool = False) -> Sequence[TextLine]:
        with regional_errors("Textract", self._textract, "Deploy in a region that has it."):
            reply = self._textract.detect_document_text(Document={"Bytes": _within_limits(picture)})
        return [
            TextLine(block["Text"], tuple((point["X"], point["Y"]) for point in block["Geometry"]["Polygon"]))
            for block in reply.get("Blocks", ())
            if block["BlockType"] == "LINE" and block.get("Text") and block["Confidence"] >= _MIN_CONFIDENCE
        ]


def _within_limits(picture: bytes) -> bytes:
    from PIL import Image

    with Image.open(io.BytesIO(picture)) as image:
        if len(picture) <= _MAX_BYTES and max(image.size) <= _MAX_SIDE:
            return picture
        smaller, side = image.convert("RGB"), min(max(image.size), _MAX_SIDE)
    while True:
        smaller.thumbnail((side, side))
        smaller.save(encoded := io.BytesIO(), "JPEG", quality=_JPEG_QUALITY)
        if encoded.tell() <= _MAX_BYTES:
            return encoded.getvalue()
        side = int(side * _SHRINK)
