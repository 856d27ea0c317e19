"""What is said or shown at a time that a question names, as in "What does he say at 2:30?"."""

from collections.abc import Iterable

import numpy as np

from vidcite.domain.evidence import ChunkModality
from vidcite.domain.moments import Moment
from vidcite.domain.sources import SourceKind, SourceRecord
from vidcite.retrieval.overview import sources_called
from vidcite.retrieval.plan import AskedTime
from vidcite.retrieval.shortlist import Listed

_SECONDS_AFTER = 10  # People name the time at which something starts.
_MOST_PIECES = 4
_CERTAIN = 1.0  # The time is looked up, not matched.


def recordings_called(asked: AskedTime, sources: Iterable[SourceRecord]) -> list[SourceRecord]:
    return sources_called(asked.of, (source for source in sources if source.kind is not SourceKind.DOCUMENT))


def moments_at(asked: AskedTime, listed: Listed) -> list[Moment]:
    """The sentences at that time, or else the keyframe. Nothing in a silence or past the end."""
    kinds = [ChunkModality.TRANSCRIPT, ChunkModality.FRAME]
    for track in filter(None, map(listed.analysis.tracks.get, kinds[::-1] if asked.seen else kinds)):
        until = asked.seconds + (0 if track.modality is ChunkModality.FRAME else _SECONDS_AFTER)
        there = np.flatnonzero((track.ends > asked.seconds) & (track.starts <= until))
        if track.sizes[there].any():
            return [listed.moment(track, int(there[0]), int(there[-1]) + 1, there[:_MOST_PIECES].tolist(), _CERTAIN)]
    return []
