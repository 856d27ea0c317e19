"""What every PictureReader does. Needs a `reader` fixture."""

import io

import pytest
from PIL import Image

from tests.support.media import slide


def encoded(picture, format):
    picture.save(file := io.BytesIO(), format)
    return file.getvalue()


class PictureReaderContract:
    @pytest.mark.parametrize(("format", "page"), [("JPEG", False), ("PNG", True)])
    def test_each_line_comes_once_with_its_corners_clockwise_as_shares(self, reader, format, page):
        lines = reader.read(encoded(slide("High water", "Twice a day"), format), page=page)
        title, below = sorted(lines, key=lambda line: line.corners[0][1])
        assert (title.text, below.text) == ("High water", "Twice a day")
        (left, top), (right, _), (_, bottom), last = title.corners
        assert (left, top, bottom) == pytest.approx((40 / 640, 30 / 360, 68 / 360), abs=0.04)
        assert last == pytest.approx((left, bottom), abs=0.02)
        assert left < right < 0.5

    @pytest.mark.parametrize("size", [(320, 180), (1280, 80)])
    def test_a_picture_with_no_text_has_no_lines(self, reader, size):
        assert list(reader.read(encoded(Image.new("RGB", size, "teal"), "JPEG"))) == []
