"""Search: from a question to the moments that answer it."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from vidcite.domain.errors import NotFoundError
from vidcite.domain.moments import Moment
from vidcite.domain.sources import SourceRecord
from vidcite.ports import Embedder, Index
from vidcite.records.sources import SourceRecords
from vidcite.search.analysis import Analyses, require_model
from vidcite.search.terms import terms


class Finder:
    def __init__(self, analyses: Analyses, sources: SourceRecords, index: Index, embedder: Embedder) -> None:
        self._analyses = analyses
        self._sources = sources
        self._index = index
        self._embedder = embedder

    def search(self, library: str, query: str, within: Sequence[SourceRecord] | None, limit: int) -> list[Moment]:
        model = self._index.model(library)
        if model is None or (within is not None and not within):
            return []
        require_model(model, self._embedder)
        vector, wanted = self._embedder.embed([query], query=True)[0], set(terms(query))
        if within is None or len(within) > 4:
            ids = None if within is None else [source.id for source in within]
            hits = [hit for ranking in self._index.search(library, list(wanted), vector, ids, 20) for hit in ranking]
            found = (self._sources.find(library, each) for each in {hit.source_id for hit in hits})
            within = [source for source in found if source and source.version]
        moments = []
        for source in within:
            with suppress(NotFoundError):
                analysis = self._analyses.load(source.ref)
                for modality, track in analysis.tracks.items():
                    scores = track.vectors @ vector
                    for term in wanted:
                        scores[track.uses(term)] += 0.3 / len(wanted)
                    for first, stop in track.chunk_spans():
                        best, pieces = int(scores[first:stop].argmax()), track.pieces(first, stop)
                        if pieces[best].text or getattr(pieces[best], "description", None):
                            score = float(np.clip(scores[first + best], 0, 1))
                            chunks = analysis.chunk_ids(modality, first, stop)
                            moments.append(Moment(source, modality, pieces, chunks, (best,), score))
        return sorted(moments, key=lambda moment: -moment.relevance)[:limit]

    def overview(self, library: str, question: str, within: Sequence[SourceRecord] | None) -> list[Moment] | None:
        if not re.search(r"what is this \w+ about|summari[sz]e it", question.lower()):
            return None
        found = self.search(library, question, within, 5)
        return [Moment(m.source, m.modality, m.pieces, m.chunk_ids, m.key, 0.8) for m in found]
