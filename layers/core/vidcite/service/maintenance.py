"""Keeping a library's derived data in order."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from vidcite.domain.access import Role
from vidcite.domain.checks import CheckReport
from vidcite.domain.errors import ConflictError
from vidcite.domain.reports import Reindexed
from vidcite.ports import Embedder, Progress, ignore
from vidcite.service.routes import route

if TYPE_CHECKING:
    from vidcite.ingest.rebuilding import Rebuilder


@dataclass(frozen=True)
class Maintenance:
    _library: str
    _check: Callable[[str, bool], CheckReport]
    _rebuilder: Callable[[], Rebuilder]
    _embedder: Callable[[str], Embedder]
    _can_reindex: bool

    @route("POST", "reindex", Role.ADMIN, slow=True)
    def reindex(self, *, progress: Progress = ignore) -> Reindexed:
        """Rebuilds the index with its embedding model. A deployment refuses: use `vidcite reindex --stack`."""
        if not self._can_reindex:
            raise ConflictError("A deployment can't rebuild its index within a request. Run `vidcite reindex --stack`.")
        count = self._rebuilder().reindex(self._library, progress)
        return Reindexed(sources=count, model=self._embedder(self._library).name)

    @route("GET", "check", Role.ADMIN, slow=True)
    def check(self) -> CheckReport:
        """Compares the catalog, the blobs and the index."""
        return self._check(self._library, False)

    @route("POST", "repair", Role.ADMIN, slow=True)
    def repair(self) -> CheckReport:
        """Checks, and rebuilds what can be derived. A deployment only starts the rebuilds: check again later."""
        return self._check(self._library, True)
