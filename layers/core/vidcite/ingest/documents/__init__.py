"""Reading PDF, Word, PowerPoint, Markdown and plain text into passages."""

import math
import os
from typing import BinaryIO

from vidcite.domain.blob_keys import VersionRef
from vidcite.domain.errors import InvalidInputError, LimitExceededError
from vidcite.domain.evidence import DocumentInfo, Passage
from vidcite.domain.limits import MAX_DOCUMENT_BYTES, MAX_TEXT_BYTES
from vidcite.ingest.decoding import decode
from vidcite.ingest.documents import office
from vidcite.ports import Blobs, PictureReader, Progress

PAGES_PER_PART = 40  # At up to ten seconds for a scanned page, a part stays well inside Lambda's fifteen minutes.


def probe_document(file: BinaryIO, name: str) -> DocumentInfo:
    if kind := office.kind_of(file):
        _check_size(file, MAX_DOCUMENT_BYTES)
        return office.probe_office(file, kind)
    if not _is_pdf(file, name):
        _read_text(file)
        return DocumentInfo(page_count=1, media_type="text/plain")
    from vidcite.ingest.documents.pdf import Pdf

    _check_size(file, MAX_DOCUMENT_BYTES)
    with Pdf(file) as pdf:
        return DocumentInfo(pdf.page_count, "application/pdf", pdf.chapters())


def plan_parts(page_count: int) -> int:
    return math.ceil(page_count / PAGES_PER_PART)


def read_part(
    file: BinaryIO, name: str, ref: VersionRef, blobs: Blobs, reader: PictureReader, part: int, progress: Progress
) -> list[Passage]:
    """The passages of one part, counted from 0. Stores a thumbnail of each page of a PDF."""
    first, last = part * PAGES_PER_PART + 1, (part + 1) * PAGES_PER_PART
    if kind := office.kind_of(file):
        return list(office.office_passages(file, kind, range(first, last + 1)))
    if not _is_pdf(file, name):
        from vidcite.ingest.documents.text import text_passages

        return list(text_passages(_read_text(file)))
    from vidcite.ingest.documents.margins import NEIGHBOURS, without_margins
    from vidcite.ingest.documents.paragraphs import page_passages
    from vidcite.ingest.documents.pdf import Pdf
    from vidcite.ingest.documents.scans import jpeg, read_scan

    with Pdf(file) as pdf:
        last = min(last, pdf.page_count)
        pages = []
        for number in range(max(1, first - NEIGHBOURS), min(pdf.page_count, last + NEIGHBOURS) + 1):
            if not first <= number <= last:
                pages.append(pdf.text_of(number))
                continue
            page, thumbnail, scan = pdf.read(number)
            blobs.put(ref.page_thumbnail_key(number), jpeg(thumbnail))
            pages.append(read_scan(page, scan, reader) if scan else page)
            progress("Reading pages", (number - first + 1) / (last - first + 1))
    return [passage for passage in page_passages(without_margins(pages)) if first <= passage.page <= last]


def _is_pdf(file: BinaryIO, name: str) -> bool:
    """Readers allow a little rubbish before the signature. Notes about PDF may mention it there too."""
    file.seek(0)
    head = file.read(1024)
    named_pdf = name.lower().endswith(".pdf")
    if head.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"%PDF-") or (b"%PDF-" in head and (named_pdf or b" obj" in head)):
        return True
    if named_pdf:
        raise InvalidInputError("The file is named like a PDF but isn't one. Download or export it again.")
    return False


def _read_text(file: BinaryIO) -> str:
    _check_size(file, MAX_TEXT_BYTES)
    text = decode(file.read())
    if not text.strip():
        raise InvalidInputError("The file is empty. Check that it was saved or downloaded in full.")
    if "\x00" in text:
        raise InvalidInputError(
            "The file is not PDF, Word, PowerPoint, Markdown or plain text. Export it as one of those."
        )
    return text


def _check_size(file: BinaryIO, limit: int) -> None:
    if file.seek(0, os.SEEK_END) > limit:
        raise LimitExceededError(f"The document is larger than {limit >> 20} MiB. Split it and add the parts.")
    file.seek(0)
