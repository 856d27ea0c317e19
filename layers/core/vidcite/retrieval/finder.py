"""Search: the index picks the sources, and each source's own analysis gives its moments."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np

from vidcite.domain.moments import Moment
from vidcite.ports import Embedder
from vidcite.retrieval.matching import MatchMode, match
from vidcite.retrieval.plan import Question, read_question
from vidcite.retrieval.ranking import Contender, best_moments
from vidcite.retrieval.shortlist import Listed, Shortlist, Within
from vidcite.retrieval.speakers import turns_in

_FEWEST_SOURCES = 4  # Read for each search, or one for each result that is wanted.
_UNRELATED = ("The train leaves at noon.", "Add salt to the soup.", "Her violin needs a string.", "Taxes rose again.")


class Finder:
    def __init__(self, shortlist: Shortlist, embedder: Embedder) -> None:
        self._shortlist = shortlist
        self._embedder = embedder

    def search(
        self, library: str, query: str, within: Within, limit: int, speakers: frozenset[str] | None = None
    ) -> list[Moment]:
        """The best moments, however poor, from the sources `within` or else the whole library."""
        question = replace(read_question(query), speakers=speakers)
        sources = self._shortlist.nominate(library, question, within, max(_FEWEST_SOURCES, limit))
        return self.moments(question, sources, limit)

    def moments(self, question: Question, sources: Sequence[Listed], limit: int) -> list[Moment]:
        if not (sources and question.subject):
            return []
        vector = self._embedder.embed([question.subject], query=True)[0]
        contenders = []
        for listed in sources:
            mode = self._match_mode(question, listed)
            for track in listed.analysis.tracks.values():
                cosines = (track.vectors @ vector - self._background) / (1 - self._background)
                contenders.append(Contender(listed, match(track, question, cosines, mode)))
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
