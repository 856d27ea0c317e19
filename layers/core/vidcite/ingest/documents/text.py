"""Markdown and plain text. A passage is a slice of the file's text, so its offsets are exact."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.token import Token

from vidcite.domain.evidence import Passage
from vidcite.ingest.documents.blocks import heading_label
from vidcite.ingest.documents.chat import chat_passages, is_chat
from vidcite.ingest.documents.passages import block_passages, starts_afresh

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=\w[\w -]{0,60}:)(?:.*\n){1,100}?(?:---|\.\.\.)[ \t]*\n")
_BULLET = re.compile(r"(?:•|\[[ xX]\])\s+")  # Plain text's and GitHub's, which CommonMark lacks.
_NOT_PROSE = re.compile(r"[\W_]*|<!--.*-->|</?\w[^<>]*>")
_STRUCK = re.compile(r"(?<!~)~~(?=[^\s~])(?:[^~\n]|\n(?!\n))+~~")
_WRAPPED = range(50, 125)  # The lengths of lines that an editor has wrapped. Others were ended by their writer.
_MAX_NESTING = 200  # The parser skips what lies deeper, and by default stops at a list of ten levels.

_Span = tuple[int, int]


def text_passages(text: str) -> Iterator[Passage]:
    """A sentence from the middle of struck-out text would be quoted without its tildes, so it is left out."""
    if is_chat(text):
        yield from chat_passages(text)
        return
    struck = [each.span() for each in _STRUCK.finditer(text)]
    for passage in _passages(text):
        before = bisect_left(struck, (passage.start_index, 0))
        if not (before and passage.end_index < struck[before - 1][1]):
            yield passage


def _passages(text: str) -> Iterator[Passage]:
    front_matter = _FRONT_MATTER.match(text)
    offset = front_matter.end() if front_matter else 0
    lines = text[offset:].split("\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=offset))

    def located(first: int, content: str) -> list[_Span]:
        """The parser gives a block's lines without the marks that open them, and only the number of the first."""
        parts = enumerate(map(str.strip, content.split("\n")), first)
        found = ((starts[n] + lines[n].rfind(part), part) for n, part in parts if n < len(lines) and part in lines[n])
        return [(start, start + len(part)) for start, part in found]

    opener, label = Token("", "", 0), "1"
    for token in _parse(text[offset:]):
        first = token.map[0] if token.map else 0
        spans: list[_Span] = []
        if token.type == "tr_open":
            spans = located(first, lines[first].lstrip("> \t"))
        elif token.type == "fence":
            spans = list(_paragraphs(text, located(first + 1, token.content), is_code=True))
        elif token.type == "inline" and opener.type == "heading_open" and "\n" not in token.content:
            for span in located(first, token.content):
                label = heading_label(text[slice(*span)]) if span[1] > span[0] else label
                yield from block_passages(text, *span, int(opener.tag[1]), 1, label)
        elif token.type == "inline" and opener.tag not in ("th", "td"):
            spans = list(_paragraphs(text, located(first, token.content), is_code=False))
        for span in spans:
            yield from block_passages(text, *span, None, 1, label, is_row=token.type == "tr_open")
        opener = token


def _parse(text: str) -> list[Token]:
    """Blocks only. Indented lines stay prose, as they are in plain text."""
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": _MAX_NESTING}).enable("table").disable("code")
    tokens: list[Token] = []
    parser.block.parse(text, parser, {}, tokens)
    return tokens


def _paragraphs(text: str, lines: list[_Span], *, is_code: bool) -> Iterator[_Span]:
    """Joins the lines that run on. Markdown would join them all, but plain text often has one item to a line."""
    paragraph: _Span | None = None
    above = ""
    for start, end in lines:
        bullet = None if is_code else _BULLET.match(text, start, end)
        start = bullet.end() if bullet else start
        line = "" if not is_code and _NOT_PROSE.fullmatch(text, start, end) else text[start:end]
        if paragraph and line and not bullet and (is_code or len(above) in _WRAPPED or not starts_afresh(above, line)):
            paragraph = paragraph[0], end
        else:
            yield from [paragraph] if paragraph else []
            paragraph = (start, end) if line else None
        above = line
    yield from [paragraph] if paragraph else []
