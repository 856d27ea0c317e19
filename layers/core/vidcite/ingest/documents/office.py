"""Word and PowerPoint files. A Word file is one page, cited by heading; each slide is a page."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO

from vidcite.domain.citations import preview
from vidcite.domain.errors import InvalidInputError, LimitExceededError, VidciteError
from vidcite.domain.evidence import DocumentInfo, Passage
from vidcite.domain.limits import MAX_OFFICE_PARTS, MAX_OFFICE_XML_BYTES, MAX_PAGES, MAX_UNPACKED_BYTES
from vidcite.ingest.documents.passages import block_passages

ZIP = b"PK\x03\x04"
LEGACY = b"\xd0\xcf\x11\xe0"  # .doc and .ppt, and the wrapper of any file that has a password.
WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
POWERPOINT = "application/vnd.openxmlformats-officedocument.presentationml.presentation"

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # A text box, a second time.
_UNREAD = frozenset({f"{_W}del", f"{_W}moveFrom", f"{_W}pPr", f"{_W}rt", _FALLBACK})
_SIGNS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_HEADING = re.compile(r"heading (\d)|title", re.IGNORECASE)  # Built-in styles keep their English names in any language.
_MARGINS = frozenset({"SLIDE_NUMBER", "FOOTER", "DATE"})
_LABEL_CHARS = 60
_ALL = slice(None)


@dataclass(frozen=True)
class _Block:
    text: str
    heading_level: int | None = None


def kind_of(file: BinaryIO) -> str | None:
    """The media type, if it is an office file. Refuses one that would unpack to more than the limits."""
    file.seek(0)
    head = file.read(4)
    if head == LEGACY:
        raise InvalidInputError(
            "The file has a password, or is in Office's old format. Save it as .docx or .pptx, with no password."
        )
    if head != ZIP:
        return None
    with _refusing_damage(), zipfile.ZipFile(file) as archive:
        parts = archive.infolist()  # zipfile reads no more of a part than its stated size.
        if len(parts) > MAX_OFFICE_PARTS or sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise LimitExceededError(
                f"The file unpacks to more than {MAX_UNPACKED_BYTES >> 20} MiB or {MAX_OFFICE_PARTS:,} parts. "
                "Split it, or export it as PDF."
            )
        if sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels"))) > MAX_OFFICE_XML_BYTES:
            raise LimitExceededError(
                f"The file's text unpacks to more than {MAX_OFFICE_XML_BYTES >> 20} MiB. Split it."
            )
    folders = {part.filename.partition("/")[0] for part in parts}
    if not folders & {"word", "ppt"}:
        raise InvalidInputError("The archive is not a Word or PowerPoint file. Unpack it, or export it as PDF.")
    return WORD if "word" in folders else POWERPOINT


def probe_office(file: BinaryIO, kind: str) -> DocumentInfo:
    return DocumentInfo(len(_pages(file, kind)), kind)


def word_text(file: BinaryIO) -> str:
    """A line for each paragraph, to be tried as a transcript."""
    if kind_of(file) != WORD:
        raise InvalidInputError("Slides are not a transcript with times. Add them as a source of their own.")
    (blocks,) = _pages(file, WORD, between_cells="\t")
    if not blocks:
        raise InvalidInputError("The Word file has no text. If it holds pictures of text, export it as PDF.")
    return "\n".join(block.text for block in blocks)


def office_passages(file: BinaryIO, kind: str, numbers: range) -> Iterator[Passage]:
    """Offsets count characters in the page's paragraphs, with an empty line between them."""
    for number, blocks in zip(numbers, _pages(file, kind, slice(numbers.start - 1, numbers.stop - 1)), strict=False):
        text, start = "\n\n".join(block.text for block in blocks), 0
        label = "1" if kind == WORD else f"slide {number}"
        for block in blocks:
            if block.heading_level and kind == WORD:
                label = f"§ {preview(block.text, _LABEL_CHARS)}"
            yield from block_passages(text, start, start + len(block.text), block.heading_level, number, label)
            start += len(block.text) + 2


def _pages(file: BinaryIO, kind: str, chosen: slice = _ALL, between_cells: str = " | ") -> list[list[_Block]]:
    import docx

    file.seek(0)
    with _refusing_damage():
        if kind == WORD:
            document = docx.Document(file)
            styles = {style.style_id: style for style in document.styles}
            levels = {name: _heading_level(style) for name, style in styles.items()}
            pages: Iterable[Iterable[_Block]] = [_word_blocks(document.element.body, levels, between_cells)]
        else:
            import pptx

            slides = pptx.Presentation(file).slides
            if len(slides) > MAX_PAGES:
                raise LimitExceededError(f"The file has more than {MAX_PAGES:,} slides. Split it and add the parts.")
            pages = map(_slide_blocks, list(slides)[chosen])
        return [[_Block(b.text.strip(), b.heading_level) for b in page if b.text.strip(" |\t\n")] for page in pages]


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (VidciteError, MemoryError, ImportError):
        raise
    except Exception as error:  # zipfile, zlib, lxml and the two readers each have errors of their own.
        raise InvalidInputError(
            "The Word or PowerPoint file is damaged, or has macros. Open it and save it again as .docx or .pptx."
        ) from error


def _heading_level(style: Any) -> int | None:
    for _ in range(10):  # A style may be based on a heading, or, in a damaged file, on itself.
        if heading := _HEADING.fullmatch(getattr(style, "name", None) or ""):
            return int(heading[1] or 1)
        style = getattr(style, "base_style", None)
    return None


def _word_blocks(element: Any, levels: dict[str, int | None], between_cells: str) -> Iterator[_Block]:
    """Walks the XML, since python-docx's own lists omit tracked insertions, content controls and text boxes."""
    for child in (child for child in element if child.tag not in _UNREAD):
        if child.tag == f"{_W}tr":
            cells = (_word_blocks(cell, levels, between_cells) for cell in child.iterchildren(f"{_W}tc", f"{_W}sdt"))
            yield _Block(between_cells.join(" ".join(block.text for block in cell) for cell in cells))
            continue
        if child.tag == f"{_W}p" and not (child.style or "").startswith("TOC"):
            yield _Block("".join(_word_runs(child)), levels.get(child.style))
        yield from _word_blocks(child, levels, between_cells)


def _word_runs(element: Any) -> Iterator[str]:
    for child in element:
        if child.tag == f"{_W}t":
            yield child.text or ""
        elif child.tag in _SIGNS:
            yield _SIGNS[child.tag]
        elif child.tag not in _UNREAD and child.tag != f"{_W}p":
            yield from _word_runs(child)


def _slide_blocks(slide: Any) -> Iterator[_Block]:
    """The title, the other shapes from the top down, then the speaker's notes."""
    title = slide.shapes.title
    if title is not None and title.has_text_frame:
        yield _Block(" ".join(title.text_frame.text.split()), 1)
    yield from _shape_blocks(shape for shape in slide.shapes if shape != title)
    if slide.has_notes_slide and slide.notes_slide.notes_text_frame is not None:
        yield from _paragraphs(slide.notes_slide.notes_text_frame)


def _shape_blocks(shapes: Iterable[Any]) -> Iterator[_Block]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if shape.is_placeholder and shape.placeholder_format.type.name in _MARGINS:
            continue
        if hasattr(shape, "shapes"):
            yield from _shape_blocks(shape.shapes)
        elif shape.has_text_frame:
            yield from _paragraphs(shape.text_frame)
        elif getattr(shape, "has_table", False):
            for row in shape.table.rows:
                yield _Block(" | ".join(" ".join(cell.text.split()) for cell in row.cells if not cell.is_spanned))


def _paragraphs(frame: Any) -> Iterator[_Block]:
    return (_Block(paragraph.text.replace("\v", "\n")) for paragraph in frame.paragraphs)
