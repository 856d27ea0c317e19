"""Transcripts as CSV or TSV: Premiere's, Whisper's, Audacity's labels, and any with the usual column names."""

import csv
import io
import re
from itertools import islice
from typing import Literal

from vidcite.domain.errors import InvalidInputError
from vidcite.domain.evidence import Captions
from vidcite.ingest.captions.layouts import CLOCK
from vidcite.ingest.captions.records import field_named, read_records
from vidcite.ingest.captions.turns import loses_much

_DELIMITERS = "\t,;|"
_TITLE_LINES = 10
_SNIFFED_CHARS = 20_000
_TIME = re.compile(rf"{CLOCK}(?::[0-9]{{2}})?|[0-9]{{2}}(?:;[0-9]{{2}}){{3}}|[0-9]+(?:[.,][0-9]+)?s?")
_ROUND_HOUR = re.compile(r"(?:0?[6-9]|1[0-9]|2[0-3]):[0-5][05]")


def read_table(text: str) -> Captions | None:
    """None if the text is no table of times and words."""
    lines = text[:_SNIFFED_CHARS].split("\n")
    for at, line in islice(((at, line) for at, line in enumerate(lines) if line.strip()), _TITLE_LINES):
        for delimiter in (each for each in _DELIMITERS if each in line and not line.startswith("|")):
            cells = [cell.strip() for cell in _rows(line, delimiter)[0]]
            by_name = {"start", "text"} <= {found[0] for cell in cells if (found := field_named(cell))}
            header = cells if by_name else _header_by_content(cells)
            if header is None:
                continue
            rows = _rows(text.split("\n", at)[at], delimiter)[by_name:]
            rows = [row for row in rows if any(map(str.strip, row)) and row != header]
            if by_name or (len(rows) > 1 and all(_header_by_content(row) for row in rows[:20] if len(row) > 2)):
                around = [line for line in lines[:at] if line.strip()] + [row[0] for row in rows if len(row) == 1]
                if not _fits(rows, header) or loses_much(around, (" ".join(row) for row in rows if len(row) > 1)):
                    return None
                return read_records([_record(header, row, delimiter) for row in rows])
    return None


def _rows(text: str, delimiter: str) -> list[list[str]]:
    # Whisper's TSV quotes nothing, so a quotation mark there was said. A spreadsheet's enclose whole cells.
    cells = [cell for cell in re.split(r"[\t\n]", text) if '"' in cell] if delimiter == "\t" else []
    is_raw = not all(cell.startswith('"') and cell.endswith('"') for cell in cells)
    quoting: Literal[0, 3] = csv.QUOTE_NONE if is_raw else csv.QUOTE_MINIMAL
    try:
        return list(csv.reader(io.StringIO(text), delimiter=delimiter, quoting=quoting, skipinitialspace=True))
    except csv.Error as error:
        raise InvalidInputError(f"The table is damaged ({error}). Export it again.") from None


def _header_by_content(cells: list[str]) -> list[str] | None:
    """For a table without a header, or with one in another language: two times, then words, and perhaps a name."""
    kinds = "".join("t" if _TIME.fullmatch(cell.strip()) else "w" for cell in cells)
    if not cells[-1].strip() or not any(map(str.isalpha, cells[-1])):
        return None
    if kinds == "wttw" and ":" not in cells[1] and ";" not in cells[1]:
        return None
    layouts = {"ttw": "start end text", "wttw": "speaker start end text", "ttww": "start end speaker text"}
    return layouts[kinds].split() if kinds in layouts else None


def _fits(rows: list[list[str]], header: list[str]) -> bool:
    """Most rows have a time where the header says. In a spreadsheet of something else, "Start" is a date or an hour."""
    columns = [(found[1], at) for at, name in enumerate(header) if (found := field_named(name)) and found[0] == "start"]
    at = min(columns)[1]
    times = [row[at].strip() for row in rows if len(row) > at and _TIME.fullmatch(row[at].strip())]
    return 2 * len(times) > len(rows) and not all(map(_ROUND_HOUR.fullmatch, times))


def _record(header: list[str], row: list[str], delimiter: str) -> dict[str, str]:
    """Cells beyond the last column are its own words, cut at a delimiter that nobody quoted."""
    last = len(header) - 1
    rest = f"{delimiter} ".join(filter(None, row[last:]))
    return {name: cell.strip() for name, cell in zip(header, [*row[:last], rest], strict=False)}
