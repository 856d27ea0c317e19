"""Finding the moments of some sources by their likeness to a question."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from vidcite.domain.moments import Moment
from vidcite.ports import Embedder
from vidcite.retrieval.candidates import Ranking
from vidcite.retrieval.matching import MatchMode, match
from vidcite.retrieval.plan import Question
from vidcite.retrieval.ranking import Contender, best_moments, reranked
from vidcite.retrieval.shortlist import Listed
from vidcite.retrieval.speakers import turns_in

_UNRELATED = ("The train leaves at noon.", "Add salt to the soup.", "Her violin needs a string.", "Taxes rose again.")


class Finder:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def moments(
        self, question: Question, sources: Sequence[Listed], limit: int, ranking: Ranking | None = None
    ) -> list[Moment]:
        """Best first, however poor. `ranking` adds what the cross-encoder made of the same sources."""
        if not (sources and question.subject):
            return []
        vector = self._embedder.embed([question.subject], query=True)[0]
        contenders = []
        for listed in sources:
            mode = self._match_mode(question, listed)
            for track in listed.analysis.tracks.values():
                cosines = (track.vectors @ vector - self._background) / (1 - self._background)
                contender = Contender(listed, match(track, question, cosines, mode))
                contenders.append(reranked(contender, ranking) if ranking and listed.analysis.english else contender)
        moments = best_moments(contenders, limit)
        if (speakers := question.speakers) is not None:
            moments = (turn for moment in moments for turn in turns_in(moment, speakers, keyed=True))
        return list(islice(moments, limit))

    def _match_mode(self, question: Question, listed: Listed) -> MatchMode:
        if self._embedder.multilingual:
            return MatchMode.BY_MEANING if listed.analysis.english and question.english else MatchMode.ACROSS_LANGUAGES
        # An English model finds all foreign texts alike, but it can tell one from an English text.
        in_english = listed.analysis.english or (question.english and question.form != "keywords")
        return MatchMode.BY_MEANING if in_english else MatchMode.BY_SPELLING

    @cached_property
    def _background(self) -> float:
        """The cosine that this model gives to unrelated texts: about 0 for MiniLM, and 0.7 for E5."""
        vectors = self._embedder.embed(_UNRELATED)
        return max(0.0, float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean()))
