"""WebVTT, by its specification's parser. pysubs2 drops the word times and the speakers.

Ids, settings, regions and styles are not kept. Cues agree with web-platform-tests' `webvtt/parsing`, except that:

- A comma before the milliseconds, unpadded times and a stray `<` are accepted, since people and Teams write them.
- A cue can't end before it starts, nor a word lie outside its cue, since a citation's range can't be negative.
- White space is collapsed, and direction marks and ruby text are removed, since they disturb quotes and search.
- A new voice begins a new cue, and a file with no cue is an error.
"""

import html
import re
from collections.abc import Iterator

from vidcite.domain.evidence import Captions, Cue
from vidcite.ingest.captions.markup import strip_tags
from vidcite.ingest.captions.tidying import as_sentences, tidy
from vidcite.ingest.captions.timestamps import seconds_of, words_from_starts

SIGNATURE = re.compile(r"\s*WEBVTT(?!\w)")
SENTENCES_NOTE = "NOTE Each cue is one sentence."

# The comma is not in the specification, but files converted from SRT by hand keep it.
_TIME = r"(?:[0-9]+:)?[0-5][0-9]:[0-5][0-9][.,][0-9]{3}(?![0-9])"
_TIMING = re.compile(rf"[ \t\f]*({_TIME})[ \t\f]*-->[ \t\f]*({_TIME})")
_LOOSE_TIME = r"[0-9]{1,9}(?::[0-5]?[0-9]){1,2}(?:[.,][0-9]{1,9})?"
_LOOSE_TIMING = re.compile(rf"[ \t\f]*({_LOOSE_TIME})[ \t\f]*-->[ \t\f]*({_LOOSE_TIME})(?!\S)")
_WORD_TIME = re.compile(rf"<({_TIME})>")
_WEBEX_ID = re.compile(r'[0-9]+ "([^"<>]{1,100})" \([0-9]+\)')
_VOICE = re.compile(r"<v(?:\.[^\s<>]{0,200})?(?:\s([^<>]{0,400}))?>")
_UNFINISHED_TAG = re.compile(r"<[^\s>]{0,30}\s?\Z")
_LANGUAGE = re.compile(r"^Language: *([A-Za-z]{2,3}(?:-\w+)*) *$", re.MULTILINE)
_LONG_NUMBER = re.compile(r"&#[0-9]{10,}")


def read_webvtt(text: str) -> Captions:
    language = _LANGUAGE.search(text[:1000].partition("\n\n")[0])
    code = language[1] if language else None
    blocks = list(_blocks(text))
    timed = [(times, payload) for line, payload in blocks if (times := _times(line))]
    cues = (cue for (start, end), payload in timed for cue in _voices(payload, start, end))
    is_ours = f"\n{SENTENCES_NOTE}\n" in text[:100]
    skipped = [line.strip() for line, payload in blocks if payload.strip() and not _times(line)]
    notices = [f"Cues left out for a time that can't be read: {len(skipped)}, such as {s[:60]!r}." for s in skipped[:1]]
    return Captions(as_sentences(cues) if is_ours else tidy(cues), code, notices=tuple(notices))


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    """Each cue's timing line and payload."""
    timing = voice = ""
    payload: list[str] = []
    for line in [*text.split("\n"), "-->"]:
        if line and "-->" not in line:
            payload.append(line)
        elif line or payload:  # An empty line right after the timing is a slip, and the words follow it.
            if timing:
                yield timing, voice + "\n".join(_without_id(payload) if line else payload)
            named = _WEBEX_ID.fullmatch(payload[-1]) if line and payload else None
            timing, voice, payload = line, f"<v {named[1]}>" if named else "", []


def _times(line: str) -> tuple[float, float] | None:
    """Also unpadded, as Teams used to write them: `0:1:5.0`."""
    timing = _TIMING.match(line) or _LOOSE_TIMING.match(line)
    return (seconds_of(timing[1]), seconds_of(timing[2])) if timing else None


def _without_id(payload: list[str]) -> list[str]:
    """Where the line between two cues holds a space or is missing, the next cue's id trails this one's text."""
    if payload and (payload[-1].strip().isdigit() or (len(payload) > 2 and payload[-2].isspace())):
        return payload[:-1]
    return payload


def _voices(payload: str, start: float, end: float) -> Iterator[Cue]:
    """A cue for each voice in the payload. They share its time by their lengths."""
    before, *rest = _VOICE.split(_UNFINISHED_TAG.sub("", payload))
    spans = [(None, before), *zip(rest[::2], rest[1::2], strict=True)]
    spans = [(name, said) for name, said in spans if _text(said).strip()]
    step = (end - start) / (sum(len(said) for _, said in spans) or 1)
    for name, said in spans:
        stop = start + step * len(said)
        first, *timed = _WORD_TIME.split(said)
        texts = [_text(piece) for piece in (first, *timed[1::2])]
        # Lines above the first word time were carried over from the cue before.
        pieces = [texts[0].rpartition("\n")[2], *texts[1:]]
        starts = [start, *(min(max(start, seconds_of(time)), stop) for time in timed[::2])]
        words = words_from_starts(list(zip(pieces, starts, strict=True)), stop) if timed else ()
        yield Cue("".join(texts), start, stop, _text(name) if name else None, words)
        start = stop


def _text(markup: str) -> str:
    return html.unescape(_LONG_NUMBER.sub("\ufffd", strip_tags(markup)))
