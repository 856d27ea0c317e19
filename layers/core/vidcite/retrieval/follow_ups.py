"""What an earlier turn adds: the place that its answer cited, which a follow-up stays near or reads on from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vidcite.domain.answers import Turn
from vidcite.domain.citations import Citation, DocumentCitation
from vidcite.domain.evidence import ChunkModality, Passage
from vidcite.domain.moments import Moment
from vidcite.index.tracks import Track
from vidcite.retrieval.candidates import Candidate, Ranking
from vidcite.retrieval.plan import make_plan
from vidcite.retrieval.relevance import OVERVIEW
from vidcite.retrieval.shortlist import Listed
from vidcite.retrieval.windows import windows_of

# Added to a candidate's log odds. Not fitted: enough to settle a tie, and too little to outweigh a better match.
_SAME_SOURCE, _SAME_PLACE = 1.0, 2.0
_PLACE_WORDS = 150  # From the cited place, the second falls to 1/e in this many words.
_MORE_WORDS = 60
_CONTEXT_WORDS = 400  # On each side, for a language model to explain from.


def on_the_present_subject(history: Sequence[Turn]) -> Sequence[Turn]:
    """The last turn that stood on its own, and its follow-ups."""
    standing = (at for at in reversed(range(len(history))) if _stands_alone(history, at))
    return history[next(standing, 0) :]


def _stands_alone(history: Sequence[Turn], at: int) -> bool:
    plan = make_plan(history[at].question, history[:at])
    return not (plan.follows_up or plan.small_talk)


@dataclass(frozen=True, eq=False)
class Place:
    listed: Listed
    track: Track
    position: int

    @classmethod
    def of_citation(cls, citation: Citation, listed: Listed) -> "Place | None":
        if (track := listed.analysis.tracks.get(citation.modality)) is None:
            return None
        if isinstance(citation, DocumentCitation):
            cited = citation.page, citation.start_index
            before = sum(isinstance(each, Passage) and (each.page, each.start_index) < cited for each in track.pieces())
        else:
            before = int(np.abs(track.starts - citation.timestamp_range.start_time).argmin())
        return cls(listed, track, min(before, len(track) - 1))

    @classmethod
    def of_moment(cls, moment: Moment, listed: Listed) -> "Place":
        track = listed.analysis.tracks[moment.modality]
        return cls(listed, track, track.position(moment.pieces[moment.key[0]]))

    @property
    def text(self) -> str:
        return self.track.pieces(self.position, self.position + 1)[0].text

    def favoured(self, ranking: Ranking) -> Ranking:
        features = {**ranking.features, "before": ranking.scores}
        features["discussed"] = np.array([self._nearness(each) for each in ranking.candidates])
        return Ranking.of(ranking.candidates, features, {"before": 1, "discussed": 1}, len(ranking.scores))

    def read_on(self, history: Sequence[Turn]) -> list[Moment]:
        """The next pieces that haven't been quoted; at the end of the source, the last ones before."""
        track, windows = self.track, windows_of(self.track)
        quoted = [each.quote for turn in history for each in turn.citations if each.source_id == self.listed.source.id]
        fresh = [at for at, piece in enumerate(track.pieces()) if not any(piece.text in quote for quote in quoted)]
        if not fresh:
            return []
        start = next((at for at in fresh if at >= self.position), fresh[-1])
        if track.modality is ChunkModality.FRAME:
            return [self.listed.moment(track, start, start + 1, [start], OVERVIEW)]
        key = [at for at in fresh if start <= at < windows.around(start, 0, _MORE_WORDS)[1]]
        return [self.listed.moment(track, *windows.around(start, _CONTEXT_WORDS, _CONTEXT_WORDS), key, OVERVIEW)]

    def _nearness(self, candidate: Candidate) -> float:
        if candidate.searched.track is not self.track:
            return _SAME_SOURCE * (candidate.searched.listed.source.id == self.listed.source.id)
        edges = candidate.searched.windows.word_edges
        away = max(edges[candidate.first] - edges[self.position], edges[self.position] - edges[candidate.stop], 0)
        return _SAME_SOURCE + _SAME_PLACE * float(np.exp(-away / _PLACE_WORDS))
