"""Markdown and plain text. A passage is a slice of the file's text, so its offsets are exact."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from vidcite.domain.evidence import Passage
from vidcite.ingest.documents.passages import sentence_spans, starts_afresh

_FRONT_MATTER = re.compile(r"---\n(?=\w[\w -]{0,60}:)(?:.*\n){1,100}?(?:---|\.\.\.)\n")
_LINE = re.compile(r"^.*$", re.MULTILINE)
_PREFIX = re.compile(r"[\s>]*(?:(?P<heading>#{1,6})\s+|(?P<item>[-*+•]\s+(?:\[[ xX]\]\s+)?|\d{1,3}[.)]\s+))?")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_NOT_PROSE = re.compile(r"[\W_]*|\[[^\]]{1,100}\]: \S+|<!--.*-->|</?\w[^<>]*>")
_FENCES = ("```", "~~~")
_WRAPPED = range(50, 125)  # The lengths of lines that an editor has wrapped. Others were ended by their writer.
_MAX_HEADING_CHARS = 300


@dataclass(slots=True)
class _Block:
    start: int
    end: int
    heading_level: int | None = None


def text_passages(text: str) -> Iterator[Passage]:
    for block in _blocks(text):
        if block.heading_level and block.end - block.start <= _MAX_HEADING_CHARS:
            yield Passage(text[block.start : block.end], 1, "1", block.start, block.end, block.heading_level)
        else:
            for start, end in sentence_spans(text, block.start, block.end):
                yield Passage(text[start:end], 1, "1", start, end)


def _blocks(text: str) -> list[_Block]:
    """Headings, paragraphs, list items, table rows and runs of code, without the marks that open them."""
    front_matter = _FRONT_MATTER.match(text)
    blocks: list[_Block] = []
    above = ""  # The line before, if this one could continue it.
    fence = ""
    for match in _LINE.finditer(text, front_matter.end() if front_matter else 0):
        line, bare = match[0].rstrip(), match[0].strip()
        end = match.start() + len(line)
        prefix = _PREFIX.match(line)
        assert prefix is not None
        if bare.startswith(fence or _FENCES) and "`" not in bare.lstrip("`"):
            fence, line = "" if fence else bare[:3], ""
        elif fence and bare:
            _add(blocks, end - len(bare), end, joins=bool(above))
        elif above and _UNDERLINE.fullmatch(bare) and "\n" not in text[blocks[-1].start : blocks[-1].end]:
            blocks[-1].heading_level, line = 1 if bare[0] == "=" else 2, ""
        elif _NOT_PROSE.fullmatch(bare) or prefix.end() == len(line):
            line = ""
        elif prefix["heading"]:
            title = line[prefix.end() :]
            title = title.rstrip("#").rstrip() if title.rstrip("#").endswith(" ") else title
            start = match.start() + prefix.end()
            blocks.append(_Block(start, start + len(title), len(prefix["heading"])))
            line = ""
        else:
            apart = not above or prefix["item"] or bare.startswith("|")
            apart = apart or (len(above) not in _WRAPPED and starts_afresh(above, line[prefix.end() :]))
            _add(blocks, match.start() + prefix.end(), end, joins=not apart)
        above = line
    return blocks


def _add(blocks: list[_Block], start: int, end: int, joins: bool) -> None:
    if joins:
        blocks[-1].end = end
    else:
        blocks.append(_Block(start, end))
