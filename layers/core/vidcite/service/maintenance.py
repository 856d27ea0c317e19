"""Keeping a library's derived data in order."""

from vidcite.bootstrap import LocalCore
from vidcite.domain.checks import CheckReport
from vidcite.domain.errors import ConflictError
from vidcite.domain.recipe import RECIPE
from vidcite.domain.reports import Reindexed
from vidcite.ports import Progress
from vidcite.service.base import UseCases


class Maintenance(UseCases):
    def reindex(self, progress: Progress) -> Reindexed:
        """Rebuilds the index with the current embedding model."""
        if self._request_url and not isinstance(self._core, LocalCore):
            raise ConflictError("A deployment can't rebuild its index within a request. Run `vidcite reindex --stack`.")
        return Reindexed(sources=self._core.reindex(self._library, progress), model=self._core.embedder.name)

    def check(self, *, repair: bool) -> CheckReport:
        """Compares the catalog, the blobs and the index. To `repair` is to rebuild whatever can be derived."""
        return self._core.check(self._library, repair=repair)

    def outdated(self) -> int:
        """How many sources an earlier release analysed."""
        return sum(bool(each.version) and each.recipe < RECIPE for each in self._core.sources.all(self._library))
