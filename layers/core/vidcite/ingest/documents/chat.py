"""Zoom's saved chat. It has a transcript's times and names but was typed, so it is a document, cited by message."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from vidcite.domain.evidence import Passage
from vidcite.ingest.documents.passages import sentence_spans

_FROM = "From|Von|De|Da|Van|Od|Från|Fra|От"
_TO = "to|To|an|An|à|À|a|para|aan|do|till|til|кому"
# The cloud sets the writer between tabs. The app writes "From A to B:", in its own language, and once left out "to B".
_HEADER = re.compile(
    r"^(?:[0-9]{4}-[0-9]{2}-[0-9]{2} )?(?P<time>[0-9]{2}:[0-9]{2}:[0-9]{2})"
    r"(?:\t(?! *From )(?P<cloud>[^\t\n]{1,80}):\t"
    rf"|[ \t]{{1,4}}(?:{_FROM}) {{1,2}}(?P<app>[^\n:]{{1,80}}?) {{1,2}}(?:{_TO}) [^\n:]{{1,100}}:"
    r"|[ \t]{1,4}From {1,2}(?P<old>[^\n:]{1,80}?) ?:)",
    re.MULTILINE,
)
_MAX_CHARS = 600  # A longer message is cut into sentences, as a paragraph is.


def is_chat(text: str) -> bool:
    return bool(_HEADER.match(text.lstrip()))


def chat_passages(text: str) -> Iterator[Passage]:
    """Each message with its header, so that its writer is searched and quoted with it."""
    for header, following in pairwise(chain(_HEADER.finditer(text), [None])):
        assert header
        writer = (header["cloud"] or header["app"] or header["old"]).strip()
        start = header.start()
        end = start + len(text[start : following.start() if following else None].rstrip())
        for span in [(start, end)] if end - start <= _MAX_CHARS else sentence_spans(text, start, end):
            yield Passage(text[slice(*span)], 1, f"chat at {header['time']}, {writer}", *span)
