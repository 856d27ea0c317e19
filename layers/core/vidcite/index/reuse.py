"""Embedding only what a version's earlier analysis lacks."""

from collections.abc import Sequence

import numpy as np

from vidcite.domain.recipe import RECIPE
from vidcite.index.analysis import Analysis
from vidcite.index.tracks import searchable_text
from vidcite.ports import Embedder, Vectors


class ReusingEmbedder:
    def __init__(self, embedder: Embedder, former: Analysis) -> None:
        self._embedder = embedder
        self.name, self.dimensions, self.multilingual = embedder.name, embedder.dimensions, embedder.multilingual
        tracks = former.tracks.values() if (former.model, former.recipe) == (embedder.name, RECIPE) else ()
        self._known = {
            searchable_text(piece): vector
            for track in tracks
            for piece, vector in zip(track.pieces(), track.vectors, strict=True)
        }

    def embed(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        if new := [text for text in texts if text not in self._known]:
            self._known.update(zip(new, self._embedder.embed(new, query=query), strict=True))
        return np.array([self._known[text] for text in texts], np.float32)
