"""PDFs for tests and benchmarks. A page is a list of `Text`, or a picture for a scanned one."""

import io
import textwrap
from contextlib import closing
from dataclasses import dataclass
from unittest import SkipTest

import pypdfium2
from PIL import Image, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

LETTER = (612, 792)


@dataclass
class Text:
    """One line, placed in points from the top left."""

    text: str
    x: float = 72
    y: float = 120
    size: float = 11
    font: str = "Helvetica"


def paragraph(text, x=72, y=120, width=85, size=11):
    """`width` is in characters. A line feed in the text forces a break."""
    lines = [line for part in text.split("\n") for line in textwrap.wrap(part, width, break_on_hyphens=False)]
    return [Text(line, x, y + 1.25 * size * row, size) for row, line in enumerate(lines)]


def make_pdf(pages, *, labels=None, bookmarks=None, password=None, size=LETTER, sideways=False):
    """A page may also be a plain string, and an item a function that draws.

    `labels` maps a page to (style, first number), `bookmarks` to a title.
    """
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=size[::-1] if sideways else size, encrypt=password, invariant=True)
    for number, page in enumerate(pages, 1):
        if sideways:
            canvas.translate(size[1], 0)
            canvas.rotate(90)
        for item in paragraph(page) if isinstance(page, str) else page if isinstance(page, list) else [page]:
            if isinstance(item, Image.Image):
                canvas.drawImage(ImageReader(item), 0, 0, *size)
            elif callable(item):
                item(canvas)
            else:
                canvas.setFont(item.font, item.size)
                canvas.drawString(item.x, size[1] - item.y, item.text)
        if number in (labels or {}):
            canvas.addPageLabel(number - 1, *labels[number])
        if number in (bookmarks or {}):
            canvas.bookmarkPage(f"page{number}")
            canvas.addOutlineEntry(bookmarks[number], f"page{number}")
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def dejavu():
    """The path of a font that has Arabic, Hebrew, Greek and Cyrillic."""
    try:
        return ImageFont.truetype("DejaVuSans.ttf").path
    except OSError:
        raise SkipTest("DejaVu Sans is not installed.") from None


def scanned(page, angle=0):
    """A picture of the page, as if it had lain on the glass at this angle."""
    with closing(pypdfium2.PdfDocument(make_pdf([page]))) as document:
        picture = document[0].render(scale=2).to_pil().convert("L")
    return picture.rotate(angle, Image.Resampling.BICUBIC, fillcolor=255)
