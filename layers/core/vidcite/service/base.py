"""What every use case starts from: the parts of the product, who is calling, and where links point."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from uuid import UUID

from vidcite.bootstrap import Core, LocalCore
from vidcite.domain.access import Caller
from vidcite.domain.errors import ConflictError
from vidcite.domain.sources import Source, SourceRecord
from vidcite.ingest.sources.requests import Outcome

_BLOCK_BYTES = 2**20


@dataclass(frozen=True)
class UseCases:
    _core: Core
    _caller: Caller
    _request_url: str | None
    """The address that the caller reached the server at. None outside a request."""

    @property
    def _library(self) -> str:
        return self._caller.library

    @property
    def _base_url(self) -> str:
        return self._request_url or self._local.base_url()

    @property
    def _local(self) -> LocalCore:
        if not isinstance(self._core, LocalCore):
            raise ConflictError("This works with files on this computer. Give a deployment's address with --url.")
        return self._core

    def _ready(self, source_id: UUID) -> SourceRecord:
        return self._core.sources.ready(self._library, source_id)

    def _view(self, source: SourceRecord) -> Source:
        return self._core.linker.view(source, self._base_url)

    def _with_links(self, outcome: Outcome) -> Outcome:
        source = outcome.source
        return replace(outcome, source=self._view(source)) if isinstance(source, SourceRecord) else outcome

    def _blocks(self, key: str) -> Iterator[bytes]:
        with self._core.blobs.open(key) as file:
            while block := file.read(_BLOCK_BYTES):
                yield block
