"""Reading a range of a PDF's pages: the text layer or the scan, then the margins, tables and paragraphs."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import BinaryIO

from vidcite.domain.evidence import Passage
from vidcite.ingest.documents.blocks import Unread
from vidcite.ingest.documents.margins import NEIGHBOURS, without_margins
from vidcite.ingest.documents.paragraphs import page_passages
from vidcite.ingest.documents.pdf import Pdf
from vidcite.ingest.documents.scans import jpeg, read_scan
from vidcite.ports import PictureReader


def read_pages(
    file: BinaryIO, numbers: range, reader: PictureReader | None, keep_thumbnail: Callable[[int, bytes], None] | None
) -> Iterator[tuple[int, list[Passage], set[Unread]]]:
    """Without a reader, no page is drawn. The pages on both sides tell the running heads, and a table's headings."""
    pages = {}
    with Pdf(file) as pdf:
        for number in range(max(1, numbers.start - NEIGHBOURS), min(pdf.page_count + 1, numbers.stop + NEIGHBOURS)):
            if not (number in numbers and reader and keep_thumbnail):
                pages[number] = pdf.text_of(number)
                continue
            page, thumbnail, scan = pdf.read(number)
            pages[number] = read_scan(page, scan, reader) if scan else page
            keep_thumbnail(number, jpeg(thumbnail))
    passages = page_passages(without_margins(list(pages.values())))
    found = {number: list(group) for number, group in groupby(passages, key=lambda passage: passage.page)}
    return ((number, found.get(number, []), set(pages[number].unread)) for number in numbers)
