"""From a version's evidence to its analysis, its chunks and its entries in the index. Every step is idempotent."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from uuid import UUID

import numpy as np

from vidcite.domain.blob_keys import VersionRef
from vidcite.domain.errors import NotFoundError
from vidcite.domain.evidence import Evidence, Sentence
from vidcite.index.analysis import Analysis, analyse, read_analysis, require_model, write_analysis
from vidcite.ports import Blobs, Catalog, Embedder, Index, Progress, ignore
from vidcite.records.chunks import ChunkRecords
from vidcite.text.languages import is_english
from vidcite.text.terms import terms

_MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Indexer:
    def __init__(self, blobs: Blobs, catalog: Catalog, index: Index, embedder: Embedder) -> None:
        self._blobs = blobs
        self._chunks = ChunkRecords(catalog)
        self._index = index
        self._embedder = embedder

    def check(self, library: str) -> None:
        """Fails before any work is done if the model can't be had or the index is another model's."""
        require_model(self._index.ensure(library, self._embedder.name, self._embedder.dimensions), self._embedder)

    def prepare(self, ref: VersionRef, evidence: Evidence, progress: Progress = ignore) -> None:
        analysis = analyse(ref, evidence, self._embedder, progress)
        write_analysis(self._blobs, analysis)
        self._chunks.put(ref, analysis.chunks())
        progress("Embedding", 1)

    def index(self, ref: VersionRef) -> None:
        self.check(ref.library)
        self._add(self._current_analysis(ref))

    def discard(self, library: str, source_id: UUID, keep: Collection[str] = ()) -> None:
        self._index.remove(library, source_id, keep)
        self._chunks.delete(library, source_id, keep)

    def rebuild(self, library: str, refs: Iterable[VersionRef], progress: Progress = ignore) -> None:
        """Embeds first, which is slow and is not repeated after an interruption, and only then empties the index."""
        refs, dimensions = list(refs), self._embedder.dimensions
        for done, ref in enumerate(refs):
            progress("Embedding", done / len(refs))
            with suppress(NotFoundError):  # Removed meanwhile.
                self._current_analysis(ref)
        progress("Embedding", 1)
        self._index.reset(library, self._embedder.name, dimensions)
        for done, ref in enumerate(refs):
            progress("Indexing", done / len(refs))
            with suppress(NotFoundError):
                self._add(read_analysis(self._blobs, ref))
        progress("Indexing", 1)

    def language_notice(self, evidence: Evidence) -> str | None:
        if self._embedder.multilingual or is_english(evidence):
            return None
        return (
            f"This source is not in English, the only language of the embedding model {self._embedder.name}, so it is "
            f"found by keywords alone. Set VIDCITE_EMBEDDING_MODEL={_MULTILINGUAL_MODEL} and run `vidcite reindex`."
        )

    def _current_analysis(self, ref: VersionRef) -> Analysis:
        analysis = read_analysis(self._blobs, ref)
        if analysis.model != self._embedder.name:
            analysis = analyse(ref, analysis.evidence, self._embedder)
            write_analysis(self._blobs, analysis)
        return analysis

    def _add(self, analysis: Analysis) -> None:
        ids, words, vectors = [], [], []
        chunk_vectors = (vector for track in analysis.tracks.values() for vector in track.chunk_vectors())
        for chunk, vector in zip(self._chunks.of(analysis.ref), chunk_vectors, strict=False):
            if chunk.text:
                pieces = analysis.tracks[chunk.modality].pieces(chunk.first, chunk.stop)
                speakers = {piece.speaker for piece in pieces if isinstance(piece, Sentence) and piece.speaker}
                ids.append(chunk.id)
                words.append(terms(" ".join([chunk.text, *sorted(speakers)])))
                vectors.append(vector)
        if ids:
            self._index.add(analysis.ref, ids, words, np.array(vectors))
