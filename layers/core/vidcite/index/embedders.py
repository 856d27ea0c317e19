"""Which embedding model a library has: the configured one, or the multilingual one if its text calls for that."""

from collections.abc import Callable
from dataclasses import dataclass

from vidcite.ports import Embedder

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True)
class Embedders:
    configured: Embedder
    multilingual: Embedder | None = None
    """None where every library has the configured model."""
    rebuilt_with: Callable[[str], str | None] = lambda library: None

    def of(self, library: str) -> Embedder:
        return self.named(self.rebuilt_with(library)) if self.multilingual else self.configured

    def named(self, model: str | None) -> Embedder:
        """For an analysis that is at hand, whose library may have changed its model since."""
        return self.multilingual if self.multilingual and model == self.multilingual.name else self.configured
