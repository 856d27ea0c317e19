"""From a version's evidence to its analysis, its chunks and its entries in the index. Every step is idempotent."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from uuid import UUID

import numpy as np

from vidcite.domain.blob_keys import VersionRef
from vidcite.domain.errors import DamagedIndexError, NotFoundError
from vidcite.domain.evidence import Evidence, Sentence
from vidcite.domain.recipe import RECIPE
from vidcite.index.analysis import Analysis, analyse, read_analysis, require_model, write_analysis
from vidcite.index.live import LiveIndex, entry_name
from vidcite.index.reuse import ReusingEmbedder
from vidcite.ports import Blobs, Catalog, Embedder, Index, Progress, ignore
from vidcite.records.sources import SourceRecords
from vidcite.text.languages import is_english
from vidcite.text.numbers import spelled_out
from vidcite.text.terms import terms

MULTILINGUAL_REMEDY = (
    "Set VIDCITE_EMBEDDING_MODEL=sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 and run `vidcite reindex`."
)


class Indexer:
    def __init__(self, blobs: Blobs, catalog: Catalog, index: LiveIndex, embedder: Embedder) -> None:
        self._blobs = blobs
        self._catalog = catalog
        self._sources = SourceRecords(catalog)
        self._index = index
        self._embedder = embedder

    def check(self, library: str) -> None:
        """Fails before any work is done if the model can't be had or the index is another model's.

        An index that was lost is rebuilt, since an empty one in its place would hide the loss.
        """
        try:
            lost = self._index.model(library) is None and any(s.version for s in self._sources.all(library))
        except DamagedIndexError:
            lost = True
        if lost:
            self.rebuild(library)
        require_model(self._index.ensure(library, self._embedder.name, self._embedder.dimensions), self._embedder)

    def analyse(self, ref: VersionRef, evidence: Evidence, progress: Progress = ignore) -> Analysis:
        return analyse(ref, evidence, self._embedder, progress)

    def prepare(self, ref: VersionRef, evidence: Evidence, progress: Progress = ignore) -> None:
        """Text that the version's stored analysis has too is not embedded again."""
        embedder = self._embedder
        with suppress(NotFoundError):
            embedder = ReusingEmbedder(embedder, read_analysis(self._blobs, ref))
        analysis = analyse(ref, evidence, embedder, progress)
        write_analysis(self._blobs, analysis)
        progress("Embedding", 1)

    def index(self, ref: VersionRef) -> None:
        self.check(ref.library)
        analysis = read_analysis(self._blobs, ref)
        if analysis.model != self._embedder.name:
            write_analysis(self._blobs, analysis := self._embedded_again(analysis))
        try:
            _add(self._index, ref.library, analysis)
        except DamagedIndexError:
            self.rebuild(ref.library)
            _add(self._index, ref.library, analysis)

    def discard(self, library: str, source_id: UUID, keep: Mapping[str, tuple[int, Collection[str]]]) -> None:
        """Spares the versions in `keep`, each from the given recipe on, and with the given stamps of edits."""
        names = [
            entry_name(version, recipe, edits)
            for version, (oldest, stamps) in keep.items()
            for recipe in range(oldest, max(oldest, RECIPE) + 1)
            for edits in stamps
        ]
        copies = f"{library}/chunks/{source_id}"  # Formats 1 and 2 also kept each chunk's text in the catalog.
        self._catalog.delete(copies, [record.key for record in self._catalog.scan(copies)])
        self._index.remove(library, source_id, names)

    def rebuild(self, library: str, progress: Progress = ignore) -> None:
        """Fills a second index from the stored analyses, then switches. The first answers until then."""
        model = self._embedder.name, self._embedder.dimensions
        name, done = self._index.begin_rebuild(library, *model), set[VersionRef]()
        while refs := [ref for ref in self._in_use(library) if ref not in done]:
            for count, ref in enumerate(refs):
                progress("Indexing", count / len(refs))
                with suppress(NotFoundError):  # Removed meanwhile, not analysed yet, or left to a repair.
                    _add(self._index.store, name, self._for_this_model(ref))
                if self._sources.find(library, ref.source_id) is None:
                    self._blobs.delete([ref.next_analysis_key])
                    self._index.remove(library, ref.source_id)
            done.update(refs)
        self._index.switch(library, name, *model)
        for ref in done:
            self._promote(ref)
        self._sources.touch(library)
        progress("Indexing", 1)

    def language_notice(self, evidence: Evidence) -> str | None:
        if self._embedder.multilingual or is_english(evidence):
            return None
        return (
            f"This source is not in English, the only language of the embedding model {self._embedder.name}, so it is "
            f"found by keywords alone. {MULTILINGUAL_REMEDY}"
        )

    def _in_use(self, library: str) -> list[VersionRef]:
        return [
            VersionRef(library, source.id, version)
            for source in self._sources.all(library)
            for version in (source.version, source.pending.version if source.pending else None)
            if version
        ]

    def _for_this_model(self, ref: VersionRef) -> Analysis:
        """Another model's analysis stays in place, for the live index. Embedding is not repeated after a stop."""
        analysis = read_analysis(self._blobs, ref)
        if analysis.model == self._embedder.name:
            return analysis
        with suppress(NotFoundError):
            staged = read_analysis(self._blobs, ref, ref.next_analysis_key)
            if staged.model == self._embedder.name and staged.evidence == analysis.evidence:
                return staged
        write_analysis(self._blobs, staged := self._embedded_again(analysis), ref.next_analysis_key)
        return staged

    def _promote(self, ref: VersionRef) -> None:
        if self._blobs.info(ref.next_analysis_key):
            with suppress(NotFoundError):
                if read_analysis(self._blobs, ref).model != self._embedder.name:
                    self._blobs.copy(ref.next_analysis_key, ref.analysis_key)
            self._blobs.delete([ref.next_analysis_key])

    def _embedded_again(self, analysis: Analysis) -> Analysis:
        """It keeps its stamp, since its sentences are still those of that recipe."""
        return replace(self.analyse(analysis.ref, analysis.evidence), recipe=analysis.recipe)


def _add(index: Index, name: str, analysis: Analysis) -> None:
    ids, words, vectors = [], [], []
    chunk_vectors = (vector for track in analysis.tracks.values() for vector in track.chunk_vectors())
    for chunk, vector in zip(analysis.chunks(), chunk_vectors, strict=True):
        if chunk.text:
            pieces = analysis.tracks[chunk.modality].pieces(chunk.first, chunk.stop)
            speakers = {piece.speaker for piece in pieces if isinstance(piece, Sentence) and piece.speaker}
            ids.append(chunk.id)
            words.append(terms(" ".join([chunk.text, *spelled_out(chunk.text).values(), *sorted(speakers)])))
            vectors.append(vector)
    if ids:
        entry = entry_name(analysis.ref.version, analysis.recipe, analysis.outline.edits)
        index.add(VersionRef(name, analysis.ref.source_id, entry), ids, words, np.array(vectors))
