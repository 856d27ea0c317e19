"""Where each letter and digit lies on a PDF page as it is drawn, so that a viewer can mark a passage on it."""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

import pypdfium2.raw as pdfium

from vidcite.ports import TextLine

CharacterBox = tuple[str, int, int, int, int]
"""A character with its left, top, right and bottom, in ten-thousandths of the page's width and height."""

_SCALE = 10_000


def text_layer_boxes(page: Any) -> Iterator[CharacterBox]:
    """pdfium's page-to-device transform accounts for the page's rotation and crop box."""
    rect, x, y = pdfium.FS_RECTF(), ctypes.c_int(), ctypes.c_int()

    def drawn_at(*point: float) -> tuple[int, int]:
        pdfium.FPDF_PageToDevice(page.raw, 0, 0, _SCALE, _SCALE, 0, *point, x, y)
        return x.value, y.value

    with closing(page.get_textpage()) as layer:
        for at in range(layer.count_chars()):
            code = pdfium.FPDFText_GetUnicode(layer.raw, at)
            if code <= 0x10FFFF and chr(code).isalnum():
                pdfium.FPDFText_GetLooseCharBox(layer.raw, at, rect)
                yield _bounding(chr(code), [drawn_at(rect.left, rect.top), drawn_at(rect.right, rect.bottom)])


def scanned_boxes(lines: Sequence[TextLine]) -> Iterator[CharacterBox]:
    """OCR gives a box for each line, which its characters share equally."""
    for line in lines:
        top_left, top_right, bottom_right, bottom_left = (complex(*corner) * _SCALE for corner in line.corners)
        for at, character in enumerate(line.text):
            if character.isalnum():
                top = top_left + (top_right - top_left) * at / len(line.text)
                bottom = bottom_left + (bottom_right - bottom_left) * (at + 1) / len(line.text)
                yield _bounding(character, [(round(point.real), round(point.imag)) for point in (top, bottom)])


def _bounding(character: str, corners: Sequence[tuple[int, int]]) -> CharacterBox:
    xs, ys = zip(*corners, strict=True)
    return character, min(xs), min(ys), max(xs), max(ys)
