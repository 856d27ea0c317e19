"""The baseline for moments: a transcript cut into windows of one length, ranked by BM25 or by their vectors."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from benchmarks.moment_sets import Interval
from vidcite.domain.evidence import Sentence
from vidcite.index.boundaries import Floats
from vidcite.ports import Embedder, Vectors
from vidcite.text.terms import terms

_K1, _B = 1.2, 0.75


class FixedWindows:
    def __init__(self, recordings: Mapping[str, Sequence[Sentence]], seconds: int, embedder: Embedder) -> None:
        windows: defaultdict[tuple[str, float], list[str]] = defaultdict(list)
        for name, sentences in recordings.items():
            for sentence in sentences:
                windows[name, (sentence.start_time + sentence.end_time) / 2 // seconds].append(sentence.text)
        texts = [" ".join(window) for window in windows.values()]
        self._names = np.array([name for name, _ in windows])
        self._spans = [(at * seconds, (at + 1) * seconds) for _, at in windows]
        self._counts = [Counter(terms(text)) for text in texts]
        self._sizes = np.array([counts.total() for counts in self._counts])
        self._vectors = embedder.embed(texts)

    def best(self, query: "str | Vectors", recording: str | None) -> tuple[str, Interval]:
        """By BM25 for a text and by cosine for a vector, in one recording or in all."""
        rows = np.flatnonzero(self._names == recording) if recording else np.arange(len(self._names))
        scores = self._bm25(query, rows.tolist()) if isinstance(query, str) else self._vectors[rows] @ query
        row = rows[scores.argmax()]
        return str(self._names[row]), self._spans[row]

    def _bm25(self, query: str, rows: list[int]) -> Floats:
        scores = np.zeros(len(rows))
        damping = _K1 * (1 - _B + _B * self._sizes[rows] / self._sizes[rows].mean())
        for term in set(terms(query)):
            uses = np.array([self._counts[row].get(term, 0) for row in rows])
            holders = np.count_nonzero(uses)
            scores += np.log1p((len(rows) - holders + 0.5) / (holders + 0.5)) * uses * (_K1 + 1) / (uses + damping)
        return scores
