"""Keeping a library's derived data in order."""

from vidcite.bootstrap import LocalCore
from vidcite.domain.errors import ConflictError
from vidcite.domain.reports import Reindexed
from vidcite.ports import Progress
from vidcite.service.base import UseCases


class Maintenance(UseCases):
    def reindex(self, progress: Progress) -> Reindexed:
        """Rebuilds the index with the current embedding model."""
        if self._request_url and not isinstance(self._core, LocalCore):
            raise ConflictError("A deployment can't rebuild its index within a request. Run `vidcite reindex --stack`.")
        return Reindexed(sources=self._core.reindex(self._library, progress), model=self._core.embedder.name)
