"""The lines of a PDF page's text layer, from pdfium's characters and their boxes."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as pdfium

from vidcite.domain.errors import LimitExceededError
from vidcite.ingest.documents.reading_order import Line, Page, upright

MAX_PAGE_CHARS = 500_000  # A broadsheet's page holds a tenth of this.

_HYPHENS = "\ufffe\x02"  # What pdfium puts for a hyphen and the line break after it.
_WORD = re.compile(rf"[^\s{_HYPHENS}]+[{_HYPHENS}]?")
_LIGATURES = re.compile(r"[\ufb00-\ufdff\ufe70-\ufefc]+")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffd\uffff]")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi\b|cmbx|sfbx", re.IGNORECASE)
_WIDE_GAP = 0.9  # In ems. LaTeX's gutter is 1 em, and a space about 0.3.

_Box = tuple[float, float, float, float]


def read_text_layer(page: Any, number: int, label: str | None) -> Page:
    layer = page.get_textpage()
    try:
        if layer.count_chars() > MAX_PAGE_CHARS:
            raise LimitExceededError(f"Page {number} holds over {MAX_PAGE_CHARS:,} characters. Add the PDF without it.")
        found = list(_Characters(layer).lines())
    finally:
        layer.close()
    amounts: Counter[int] = Counter()
    for quarter, line in found:
        amounts[quarter] += len(line.text)
    usual = max(amounts, key=amounts.__getitem__, default=0)
    left, bottom, right, top = page.get_bbox()
    _, top, _, bottom = upright([(left, -top), (right, -bottom)], usual * math.pi / 2)
    lines, asides = ([line for quarter, line in found if (quarter == usual) == main] for main in (True, False))
    return Page(number, label, top, bottom, lines, asides)


class _Characters:
    def __init__(self, layer: Any) -> None:
        self._layer = layer.raw
        self._text = layer.get_text_range()
        if len(self._text) != layer.count_chars():  # Positions in the text must be those of the characters.
            codes = (pdfium.FPDFText_GetUnicode(self._layer, at) for at in range(layer.count_chars()))
            self._text = "".join(chr(code) if code <= 0x10FFFF else " " for code in codes)
        self._rect = pdfium.FS_RECTF()

    def lines(self) -> Iterator[tuple[int, Line]]:
        """Each with the quarter turns at which it runs. pdfium's own lines can run across a gutter."""
        words: list[re.Match[str]] = []
        boxes: list[_Box] = []
        quarter, size = 0, 0.0
        for word in _WORD.finditer(self._text):
            box = self._box(word, quarter)
            if words and not _adjoins(boxes[-1], box, size):
                yield from self._line(words, boxes, quarter)
                words, boxes = [], []
            if not words:
                quarter = round(pdfium.FPDFText_GetCharAngle(self._layer, word.start()) / (math.pi / 2)) % 4
                size, box = self._size(word.start()), self._box(word, quarter)
            words.append(word)
            boxes.append(box)
        if words:
            yield from self._line(words, boxes, quarter)

    def _line(self, words: list[re.Match[str]], boxes: list[_Box], quarter: int) -> Iterator[tuple[int, Line]]:
        if text := _printable(" ".join(word[0] for word in words)):
            # The longest word speaks for the line, since a footnote's mark or a bullet has a size of its own.
            longest = max(range(len(words)), key=lambda at: len(words[at][0]))
            size = self._size((words[longest].start() + words[longest].end() - 1) // 2)
            bold = self._is_bold(words[0].start()) and self._is_bold(words[-1].end() - 1)
            left, right = min(box[0] for box in boxes), max(box[2] for box in boxes)
            yield quarter, Line(text, left, boxes[longest][1], right, boxes[longest][3], size, bold)

    def _box(self, word: re.Match[str], quarter: int) -> _Box:
        rect, corners = self._rect, []
        for at in (word.start(), word.end() - 1):
            pdfium.FPDFText_GetLooseCharBox(self._layer, at, rect)
            corners += [(rect.left, -rect.top), (rect.right, -rect.bottom)]
        return upright(corners, quarter * math.pi / 2)

    def _size(self, at: int) -> float:
        matrix = pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(self._layer, at, matrix)
        return max(1.0, abs(float(pdfium.FPDFText_GetFontSize(self._layer, at))) * math.hypot(matrix.c, matrix.d))

    def _is_bold(self, at: int) -> bool:
        name = ctypes.create_string_buffer(128)
        pdfium.FPDFText_GetFontInfo(self._layer, at, name, len(name), None)
        return bool(_BOLD.search(name.value))


def _adjoins(before: _Box, box: _Box, size: float) -> bool:
    level = min(before[3], box[3]) - max(before[1], box[1]) > 0.4 * min(before[3] - before[1], box[3] - box[1])
    return level and max(box[0] - before[2], before[0] - box[2]) < _WIDE_GAP * size


def _printable(text: str) -> str:
    text = re.sub(f"[{_HYPHENS}]", "-", text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _LIGATURES.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), _UNPRINTABLE.sub("", text))
    return unicodedata.normalize("NFC", text).strip()
