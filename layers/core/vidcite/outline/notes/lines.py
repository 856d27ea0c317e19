"""Notes as they are stored: positions in one track, from which citations are built on every read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from vidcite.answers.claim_check import ClaimChecker, Context, joined
from vidcite.domain.answers import Pointer
from vidcite.domain.citations import MERGE_GAP_SECONDS
from vidcite.domain.evidence import ChunkModality
from vidcite.domain.moments import Moment
from vidcite.domain.sources import SourceRecord
from vidcite.index.analysis import Analysis
from vidcite.index.tracks import Track
from vidcite.retrieval.relevance import OVERVIEW


@dataclass(frozen=True, slots=True)
class Line:
    """A model's sentence, and the positions of the pieces that support it, in order."""

    text: str
    positions: tuple[int, ...]
    owner: str | None = None
    supported: bool | None = None


def checked_line(line: Line, source: Context, checker: ClaimChecker) -> Line:
    """With its verdict, and with the positions where it is supported."""
    supported, pointers = checker.check(line.text, joined([Pointer(0, at, at + 1) for at in line.positions]), [source])
    positions = sorted(at for each in pointers for at in range(each.first, each.stop))
    return replace(line, positions=tuple(positions), supported=supported)


def moments_at(source: SourceRecord, analysis: Analysis, track: Track, positions: Sequence[int]) -> list[Moment]:
    """One for each run of consecutive pieces."""
    runs: list[list[int]] = []
    for at in positions:
        if not (runs and runs[-1][-1] == at - 1 and _runs_on(track, at)):
            runs.append([])
        runs[-1].append(at)
    return [
        Moment(
            source,
            track.modality,
            track.pieces(run[0], run[-1] + 1),
            analysis.chunk_ids(track.modality, run[0], run[-1] + 1),
            tuple(range(len(run))),
            OVERVIEW,
        )
        for run in runs
    ]


def _runs_on(track: Track, at: int) -> bool:
    """A citation never leaves its page or slide, nor crosses a long pause."""
    near = track.starts[at] - track.ends[at - 1] <= MERGE_GAP_SECONDS and track.pages[at] == track.pages[at - 1]
    return bool(near) and track.modality is not ChunkModality.FRAME
