"""Follow-ups: how a question depends on the turns before it, and the place that their answer cited."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from vidcite.domain.answers import Turn
from vidcite.domain.citations import Citation, DocumentCitation
from vidcite.domain.evidence import ChunkModality, Passage
from vidcite.domain.moments import Moment
from vidcite.index.tracks import Track
from vidcite.retrieval.candidates import CandidateWindow, Ranking
from vidcite.retrieval.corpus import LoadedSource
from vidcite.retrieval.dates import find_dates
from vidcite.retrieval.query import Query, parse_query
from vidcite.retrieval.relevance import OVERVIEW
from vidcite.retrieval.windows import windows_of
from vidcite.text import english
from vidcite.text.terms import terms, words

_SHORT = 2  # Terms. "How heavy is it?" has one; "How long does it take to boil an egg?" has four.
# Added to a candidate's log odds. Not fitted: enough to settle a tie, and too little to outweigh a better match.
_SAME_SOURCE, _SAME_PLACE = 1.0, 2.0
_PLACE_WORDS = 150  # From the cited place, the second falls to 1/e in this many words.
_MORE_WORDS = 60

TurnKind = Literal["new", "small_talk", "empty", "more", "why", "pronoun"]


def kind_of_turn(query: Query) -> TurnKind:
    """All but a new question have little or no subject of their own.

    Small talk is "Thanks", an empty question "Who is he?" or "Are you sure?", and one with a pronoun "Was it fixed?".
    """
    if any(word[0].isupper() and terms(word) for word in query.subject.removeprefix("OK").split()[1:]):
        return "new"
    said, asked = set(query.terms) - english.CHATTER, set(query.words)
    own = said - english.NO_SUBJECT - set(terms(" ".join(english.MORE))) - {"mean"}
    if not own and "why" in asked:
        return "why"
    if not own and (asked & {*english.MORE, "explain", "mean"} or {"go", "on"} <= asked):
        return "more"
    if not said and query.form != "keywords":
        return "empty"
    if not said and (query.terms or 0 < len(asked) <= _SHORT):
        return "small_talk"
    return "pronoun" if len(own) <= _SHORT and english.PRONOUNS.intersection(words(query.for_models)) else "new"


def may_stand_alone(query: Query) -> bool:
    """In "How heavy is that pendulum?" the pronoun may be none. In "Was that fixed?" nothing else is left to ask."""
    pairs = zip(query.words, query.words[1:], strict=False)
    determines = any(word in english.DEMONSTRATIVES and terms(after) for word, after in pairs)
    return determines and len(english.subject_terms(query.subject)) >= _SHORT


def on_the_present_subject(history: Sequence[Turn]) -> Sequence[Turn]:
    """The last turn that stood on its own, and its follow-ups. Small talk is neither."""
    history = [turn for turn in history if kind_of_turn(parse_query(turn.question)) != "small_talk"]
    for at in reversed(range(len(history))):
        query = parse_query(history[at].question)
        if kind_of_turn(query) == "new" or (may_stand_alone(query) and history[at].citations):
            return history[at:]
    return history


def is_only_a_date(question: str) -> bool:
    """As "And in March?" is, which asks the question before it again."""
    dates, rest = find_dates(question)
    own = set(words(rest)) - english.ELLIPSIS - {each.noun for each in dates}
    return bool(dates) and all(english.CHATTER.intersection(terms(word)) for word in own)


def undated_subject(history: Sequence[Turn]) -> str:
    """The last question that stood on its own, without its dates. Empty if there is none."""
    turns = on_the_present_subject([turn for turn in history if not is_only_a_date(turn.question)])
    return find_dates(parse_query(turns[0].question).text)[1] if turns else ""


@dataclass(frozen=True, eq=False)
class Place:
    loaded: LoadedSource
    track: Track
    position: int

    @classmethod
    def of_citation(cls, citation: Citation, loaded: LoadedSource) -> "Place | None":
        if (track := loaded.analysis.tracks.get(citation.modality)) is None:
            return None
        if isinstance(citation, DocumentCitation):
            cited = citation.page, citation.start_index
            before = sum(isinstance(each, Passage) and (each.page, each.start_index) < cited for each in track.pieces())
        else:
            before = int(np.abs(track.starts - citation.timestamp_range.start_time).argmin())
        return cls(loaded, track, min(before, len(track) - 1))

    @classmethod
    def of_moment(cls, moment: Moment, loaded: LoadedSource) -> "Place":
        track = loaded.analysis.tracks[moment.modality]
        return cls(loaded, track, track.position(moment.pieces[moment.key[0]]))

    @property
    def text(self) -> str:
        return self.track.pieces(self.position, self.position + 1)[0].text

    def favoured(self, ranking: Ranking) -> Ranking:
        features = {**ranking.features, "before": ranking.scores}
        features["discussed"] = np.array([self._nearness(each) for each in ranking.candidates])
        return Ranking.of(ranking.candidates, features, {"before": 1, "discussed": 1})

    def read_on(self, history: Sequence[Turn]) -> list[Moment]:
        """The next pieces that haven't been quoted; at the end of the source, the last ones before."""
        track = self.track
        quoted = [each.quote for turn in history for each in turn.citations if each.source_id == self.loaded.source.id]
        fresh = [at for at, piece in enumerate(track.pieces()) if not any(piece.text in quote for quote in quoted)]
        if not fresh:
            return []
        start = next((at for at in fresh if at >= self.position), fresh[-1])
        stop = (
            start + 1 if track.modality is ChunkModality.FRAME else windows_of(track).around(start, 0, _MORE_WORDS)[1]
        )
        return [self.loaded.moment(track, start, stop, [at for at in fresh if start <= at < stop], OVERVIEW)]

    def _nearness(self, candidate: CandidateWindow) -> float:
        if candidate.scored.track is not self.track:
            return _SAME_SOURCE * (candidate.scored.loaded.source.id == self.loaded.source.id)
        edges = candidate.scored.windows.word_edges
        away = max(edges[candidate.first] - edges[self.position], edges[self.position] - edges[candidate.stop], 0)
        return _SAME_SOURCE + _SAME_PLACE * float(np.exp(-away / _PLACE_WORDS))
