"""Questions that name a time in a recording, such as "What does he say at 2:30?", and what is there."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from vidcite.domain.evidence import ChunkModality
from vidcite.domain.moments import Moment
from vidcite.domain.sources import SourceKind, SourceRecord
from vidcite.domain.time import parse_clock
from vidcite.index.analysis import Analysis
from vidcite.retrieval.overview import sources_called
from vidcite.text.terms import words

_TIME = re.compile(
    r"\b(?:at|around|near|from) (?:about |around |the )?(?:(?:minute )?(?P<clock>\d{1,3}(?::[0-5]\d){1,2})|"
    r"(?P<seconds>\d{1,5})[ -]seconds?|(?P<minutes>\d{1,3})[ -]min(?:ute)?s?|minute (?P<minute>\d{1,3}))\b(?: mark\b)?",
    re.IGNORECASE,
)
_HEARD = r"sa(?:ys?|id|ying)|(?:talk|discuss|explain|mention|happen)(?:s|ed|ing)?|going on|summari[sz]e"
_SEEN = r"show(?:s|n|ed|ing)?|see|screen|slide|written"
_ASKS_WHAT = re.compile(rf"\b(?:{_HEARD}|(?P<seen>{_SEEN}))\b")

_SECONDS_AFTER = 10  # People name the time at which something starts.
_MOST_PIECES = 4
_CERTAIN = 1.0  # The time is looked up, not matched.


class AskedTime(NamedTuple):
    source: SourceRecord
    seconds: float
    seen: bool
    """It asks what is shown, not what is said."""


def asked_time(question: str, sources: Callable[[], Iterable[SourceRecord]]) -> AskedTime | None:
    """None unless the question asks only what is at a time, of one recording: "Is lunch at 2:30?" doesn't."""
    if not (time := _TIME.search(question)):
        return None
    rest = " ".join(words(question.replace(time[0], " ")))
    if not (verbs := _ASKS_WHAT.findall(rest)):
        return None
    recordings = (source for source in sources() if source.version and source.kind is not SourceKind.DOCUMENT)
    called = sources_called(_ASKS_WHAT.sub(" ", rest), recordings)
    seconds = parse_clock(time["clock"] or time["seconds"] or f"{time['minutes'] or time['minute']}:00")
    return AskedTime(called[0], seconds, any(verbs)) if len(called) == 1 else None


def moments_at(asked: AskedTime, source: SourceRecord, analysis: Analysis) -> list[Moment]:
    """The sentences at that time, or else the keyframe. Nothing in a silence or past the end."""
    kinds = [ChunkModality.TRANSCRIPT, ChunkModality.FRAME]
    for track in filter(None, map(analysis.tracks.get, kinds[::-1] if asked.seen else kinds)):
        until = asked.seconds + (0 if track.modality is ChunkModality.FRAME else _SECONDS_AFTER)
        there = np.flatnonzero((track.ends > asked.seconds) & (track.starts <= until))
        if track.sizes[there].any():
            first, stop = int(there[0]), int(there[-1]) + 1
            pieces, chunk_ids = track.pieces(first, stop), analysis.chunk_ids(track.modality, first, stop)
            key = tuple((there[:_MOST_PIECES] - first).tolist())
            return [Moment(source, track.modality, pieces, chunk_ids, key, _CERTAIN)]
    return []
