"""Markdown and plain text. Offsets count in the file itself, and so include what a passage leaves out."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, chain, pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from vidcite.domain.evidence import Passage
from vidcite.ingest.documents.blocks import Unread, heading_label
from vidcite.ingest.documents.chat import chat_passages, is_chat
from vidcite.ingest.documents.passages import block_passages, starts_afresh
from vidcite.ingest.documents.runs import Run, join_runs
from vidcite.ingest.documents.tables import Cell, row_texts

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=\w[\w -]{0,60}:)(?:.*\n){1,100}?(?:---|\.\.\.)[ \t]*\n")
_BULLET = re.compile(r"(?:•|\[[ xX]\])\s+")  # Plain text's and GitHub's, which CommonMark lacks.
_NOT_PROSE = re.compile(r"[\W_]*|</?\w[^<>]*>")
_STRIKE = "(?:del|s|strike)"
_REMOVED = re.compile(
    r"\\.|``[^\n]{1,200}?``|`[^`\n]+`"  # Escapes and code stay as they are.
    r"|(?P<STRUCK>(?<!~)~~(?=[^\s~])(?:[^~\n]|~(?!~)|\n(?![ \t]*\n))++~~"
    rf"|<{_STRIKE}(?: [^<>]*)?>(?:(?!</?{_STRIKE}[ >])[\s\S])*+</{_STRIKE}>)"
    r"|(?P<HIDDEN><!--(?:(?!<!--|-->)[\s\S])*+-->)",
    re.IGNORECASE,
)
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_WRAPPED = range(50, 125)  # The lengths of lines that an editor has wrapped. Others were ended by their writer.
_MAX_NESTING = 200  # The parser skips what lies deeper, and by default stops at a list of ten levels.

_Span = tuple[int, int]


def read_markdown(text: str) -> tuple[list[Passage], set[Unread]]:
    if is_chat(text):
        return list(chat_passages(text)), set()
    if front_matter := _FRONT_MATTER.match(text):
        text = re.sub(".", " ", front_matter[0]) + text[front_matter.end() :]
    tokens = _parse(text)
    starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
    fences = [(starts[each.map[0]], starts[each.map[1]]) for each in tokens if each.type == "fence" and each.map]
    masked, unread = _masked(text, fences)
    return list(_passages(text, masked, starts, tokens)), unread


def _masked(text: str, fences: list[_Span]) -> tuple[str, set[Unread]]:
    """With a NUL for each character that is struck out or hidden, so that offsets stay. In code, marks mean nothing."""
    unread = set()

    def mask(found: re.Match[str]) -> str:
        if not found.lastgroup:
            return found[0]
        unread.add(Unread[found.lastgroup])
        return "\0" * len(found[0])

    edges = pairwise([0, *chain.from_iterable(fences), len(text)])
    parts = [text[a:b] if at % 2 else _REMOVED.sub(mask, text[a:b]) for at, (a, b) in enumerate(edges)]
    return "".join(parts), unread


def _passages(text: str, masked: str, starts: list[int], tokens: list[Token]) -> Iterator[Passage]:
    lines, spaced = text.split("\n"), masked.replace("\0", " ")

    def located(first: int, content: str) -> list[_Span]:
        """The parser gives a block's lines without the marks that open them, and only the number of the first."""
        parts = enumerate(map(str.strip, content.split("\n")), first)
        found = ((starts[n] + lines[n].rfind(part), part) for n, part in parts if n < len(lines) and part in lines[n])
        return [(at, at + len(part)) for at, part in found if not part or spaced[at : at + len(part)].strip()]

    def cut(span: _Span, level: int | None) -> Iterator[Passage]:
        for each in block_passages(spaced, *span, level, 1, label):
            yield replace(each, text=_shown(masked[each.start_index : each.end_index]))

    opener, label = Token("", "", 0), "1"
    rows: list[_Span] = []
    for token in tokens:
        first = token.map[0] if token.map else 0
        spans: list[_Span] = []
        if token.type == "tr_open":
            rows += located(first, lines[first].lstrip("> \t"))
        elif token.type == "table_close":
            yield from _rows(masked, rows, label)
            rows = []
        elif token.type == "fence":
            spans = list(_paragraphs(spaced, located(first + 1, token.content), is_code=True))
        elif token.type == "inline" and opener.type == "heading_open" and "\n" not in token.content:
            for span in located(first, token.content):
                label = heading_label(_shown(masked[slice(*span)])) if span[1] > span[0] else label
                yield from cut(span, int(opener.tag[1]))
        elif token.type == "inline" and opener.tag not in ("th", "td"):
            spans = list(_paragraphs(spaced, located(first, token.content), is_code=False))
        for span in spans:
            yield from cut(span, None)
        opener = token


def _rows(masked: str, rows: list[_Span], label: str) -> Iterator[Passage]:
    """A row's passage has the offsets of its line, which it is no slice of."""
    grid = [
        [
            Cell(_shown(cell.strip()).replace("\\|", "|"), is_heading=not at)
            for cell in _CELL_EDGE.split(masked[start:end].removeprefix("|"))
        ]
        for at, (start, end) in enumerate(rows)
    ]
    for (start, end), text in zip(rows, row_texts(grid), strict=True):
        for each in block_passages(text, 0, len(text), None, 1, label, is_row=True):
            first, stop = (start + at * (end - start) // len(text) for at in (each.start_index, each.end_index))
            yield replace(each, start_index=first, end_index=stop)


def _shown(masked: str) -> str:
    return join_runs([Run(masked)]) if "\0" in masked else masked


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
        if (
            paragraph
            and line
            and not bullet
            and (is_code or len(above) in _WRAPPED or not starts_afresh(above.rstrip(), line.lstrip()))
        ):
            paragraph = paragraph[0], end
        else:
            yield from [paragraph] if paragraph else []
            paragraph = (start, end) if line else None
        above = line
    yield from [paragraph] if paragraph else []
