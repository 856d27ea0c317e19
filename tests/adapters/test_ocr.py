import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.support.media import slide
from vidcite.adapters.ocr import RapidOcrReader
from vidcite.media.pictures import jpeg

READER = RapidOcrReader()


def test_a_line_comes_with_its_corners_as_shares_of_the_picture():
    [line] = READER.read(jpeg(slide("High water at noon", background="teal", ink="white")))
    top_left, top_right, bottom_right, _ = line.corners
    assert line.text == "High water at noon"
    assert top_left == pytest.approx((40 / 640, 30 / 360), abs=0.03)
    assert top_right[0] > 0.5
    assert bottom_right[1] == pytest.approx(68 / 360, abs=0.03)


def test_small_print_on_a_full_hd_screen_is_read():
    screen = Image.new("RGB", (1920, 1080), "#1e1e1e")
    ImageDraw.Draw(screen).text((100, 100), "Connection refused on port 5432", "#d4d4d4", ImageFont.load_default(19))
    assert [line.text for line in READER.read(jpeg(screen))] == ["Connection refused on port 5432"]


@pytest.mark.parametrize("size", [(320, 180), (2, 2), (1280, 8), (8, 1280)])
def test_a_picture_with_no_text_has_no_lines_whatever_its_shape(size):
    assert READER.read(jpeg(Image.new("RGB", size, "teal"))) == []
