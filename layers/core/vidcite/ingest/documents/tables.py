"""A table's rows as text that stands alone: `Port: Dover | Range: 6 m`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from vidcite.domain.errors import LimitExceededError
from vidcite.domain.limits import MAX_TEXT_BYTES

MAX_COLUMNS = 200  # Word allows 63.
_MAX_HEADING_CHARS = 80
_FIGURE = re.compile(r"[-−+]?\b\d[\d.,]*")
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    is_heading: bool = False
    """Marked as one, or set in bold."""
    span: int = 1
    merged_up: bool = False
    """It is the lower part of the cell above."""


Row = Sequence[Cell]


def row_texts(rows: Sequence[Row]) -> Iterator[str]:
    """One for each row. A merged cell counts in each of its rows."""
    first = next((at for at, row in enumerate(rows) if len(row) > 1), 0)  # After any title across the table.
    body = first + count_heading_rows(rows[first:])
    headings: dict[int, str] = {}
    above: dict[int, str] = {}
    length = 0
    for at, row in enumerate(rows):
        column, texts = 0, []
        for cell in row:
            text = above[column] = above.get(column, "") if cell.merged_up else cell.text
            if first <= at < body and not cell.merged_up:
                for under in range(column, min(column + cell.span, MAX_COLUMNS)):
                    headings[under] = f"{headings.get(under, '')} {text}".strip().removesuffix(":")
            heading = headings.get(column) if at >= body and len(row) > 1 and text else None
            texts.append(f"{heading}: {text}" if heading else text)
            column += cell.span
        joined = " | ".join(filter(None, texts) if headings and at >= body else texts).strip(" |")
        if (length := length + len(joined)) > MAX_TEXT_BYTES:
            raise LimitExceededError(f"A table's text is larger than {MAX_TEXT_BYTES >> 20} MiB. Split it.")
        yield joined


def count_heading_rows(rows: Sequence[Row]) -> int:
    """Unmarked, a first row counts only if it is unlike those below. False headings misquote, and none never do."""
    if len(rows) < 2 or len(rows[0]) < 2 or any(len(cell.text) > _MAX_HEADING_CHARS for cell in rows[0]):
        return 0
    top = rows[0]
    if _is_marked(top) and not all(map(_is_marked, rows)):
        return 2 if len(rows) > 2 and _is_marked(rows[1]) and any(cell.span > 1 for cell in top) else 1
    is_named = all(_YEAR.fullmatch(cell.text) or _is_name(cell.text) for cell in top[1:])
    is_corner = not top[0].text or (_is_name(top[0].text) and not top[0].is_heading)  # Else it heads its row.
    if not (is_named and is_corner) or len({cell.text for cell in top}) < len(top):
        return 0
    body = [row for row in rows[1:] if len(row) == len(top)]
    columns = [(cell.text, [row[at].text for row in body if row[at].text]) for at, cell in enumerate(top)]
    # Two columns may be a form, with "Name | Ines" over "Age | 34", so there the figures need a unit.
    figures = sum(len(below) for name, below in columns if _is_name(name) and _are_figures(below, len(top) == 2))
    phrases = all(
        below and all(len(each.split()) >= 2 * len(name.split()) + 2 for each in below) for name, below in columns
    )
    is_by_year = not top[0].text and all(_YEAR.fullmatch(cell.text) for cell in top[1:])
    return int(figures > 1 or (len(top) > 2 and (phrases or is_by_year)))


def _are_figures(texts: Sequence[str], needs_unit: bool) -> bool:
    """All with the same unit, or all with none. "£12" is a figure, and "Room 2" a name."""
    units = {_FIGURE.sub("", text).strip() for text in texts}
    return len(units) == 1 and all(_FIGURE.search(text[:3]) for text in texts) and (any(units) or not needs_unit)


def _is_marked(row: Row) -> bool:
    return any(cell.text for cell in row[1:]) and all(cell.is_heading for cell in row if cell.text)


def _is_name(text: str) -> bool:
    return 0 < len(text.split()) <= 5 and not re.search(r"\b\d", text) and not text.endswith((":", ",", ";"))
