"""The embedding model of each library's index. It is kept in the catalog, which has an atomic write.

OpenSearch and S3 Vectors share these records, so after a move from one to the other a search asks for a reindex.
"""

from dataclasses import dataclass

from pydantic import BaseModel

from vidcite.ports import Catalog

_PARTITION = "index-models"


class IndexModel(BaseModel):
    name: str
    dimensions: int
    build: str = "0"
    """In S3 Vectors, new with each reset, so that no index takes the name of one that is still being deleted."""


@dataclass(frozen=True)
class IndexModels:
    catalog: Catalog

    def get(self, library: str) -> IndexModel | None:
        record = self.catalog.get(_PARTITION, library)
        return IndexModel.model_validate_json(record.body) if record else None

    def put(self, library: str, model: IndexModel) -> None:
        self.catalog.put(_PARTITION, {library: model.model_dump_json()})

    def put_if_absent(self, library: str, model: IndexModel) -> None:
        self.catalog.swap(_PARTITION, library, model.model_dump_json(), None)

    def delete(self, library: str) -> None:
        self.catalog.delete(_PARTITION, [library])
