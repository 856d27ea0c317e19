"""Draws the words in a reel's picture: the source's name, and the card that stands for a recording of sound."""

import textwrap
import unicodedata
from contextlib import suppress
from functools import cache

from PIL import Image, ImageDraw, ImageFont

# Linux, macOS and Windows each have one of these. Pillow's own font, the last resort, has little beyond ASCII.
_FONTS = ("DejaVuSans.ttf", "Arial Unicode.ttf", "arial.ttf")
_BACKGROUND, _INK = (17, 17, 20), (240, 240, 240)
_MARGIN = 20
_NAME_SIZE, _CARD_SIZE, _CARD_COLUMNS = 24, 40, 44


def name_strip(name: str, size: tuple[int, int]) -> Image.Image:
    """A name that is too long loses its middle, which keeps the time at its end."""
    strip, font = Image.new("RGB", size, _BACKGROUND), _font(_NAME_SIZE)
    text = name = _drawable(name)
    for kept in reversed(range(len(name) // 2)):
        if font.getlength(text) <= size[0] - 2 * _MARGIN:
            break
        text = f"{name[:kept]}...{name[-kept:]}"
    ImageDraw.Draw(strip).text((_MARGIN, size[1] / 2), text, _INK, font, anchor="lm")
    return strip


def card(text: str, size: tuple[int, int]) -> Image.Image:
    picture = Image.new("RGB", size)
    lines = "\n".join(textwrap.wrap(_drawable(text), _CARD_COLUMNS, max_lines=10, placeholder="..."))
    middle = size[0] / 2, size[1] / 2
    ImageDraw.Draw(picture).multiline_text(middle, lines, _INK, _font(_CARD_SIZE), "mm", spacing=14, align="center")
    return picture


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in _FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)


def _drawable(text: str) -> str:
    """A letter that the font lacks loses its accent, or else is left out. The caption track has the text whole."""
    spelled = "".join(each if _has_glyph(each) else unicodedata.normalize("NFKD", each) for each in text)
    return "".join(filter(_has_glyph, spelled))


@cache
def _has_glyph(character: str) -> bool:
    def drawn(text: str) -> bytes:
        picture = Image.new("L", (2 * _NAME_SIZE, 2 * _NAME_SIZE))
        ImageDraw.Draw(picture).text((0, 0), text, 255, _font(_NAME_SIZE))
        return picture.tobytes()

    return character.isascii() or drawn(character) != drawn("\U0010ffff")
