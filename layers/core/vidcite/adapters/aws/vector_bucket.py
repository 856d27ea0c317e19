"""Calls to a vector bucket of S3 Vectors: batched, paged, and with our errors."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from vidcite.adapters.aws.account import Account
from vidcite.adapters.aws.errors import LostIndexError, aws_errors, suppress_codes

Json = dict[str, Any]

DELETES_AT_ONCE = 500  # The service's limit.
_PUTS_AT_ONCE = 200  # It takes 500 too, but 20 MiB a request, and a chunk can come to 60 KB.
_LISTED_AT_ONCE = 1000  # The service's limit.


@dataclass(frozen=True)
class VectorBucket:
    account: Account
    arn: str

    def create(self, index: str, dimensions: int, text_key: str) -> None:
        """An index by cosine, with BM25 over the metadata under `text_key`. Does nothing if it exists."""
        metadata = {"nonFilterableMetadataKeys": [text_key], "textSearchConfigurations": [{"metadataKey": text_key}]}
        with aws_errors("S3 Vectors"), suppress_codes("ConflictException"):
            self.account.client("s3vectors").create_index(
                vectorBucketArn=self.arn,
                indexName=index,
                dataType="float32",
                dimension=dimensions,
                distanceMetric="cosine",
                metadataConfiguration=metadata,
            )

    def drop(self, index: str) -> None:
        with suppress(LostIndexError):
            self._call("delete_index", index)

    def put(self, index: str, vectors: Sequence[Json]) -> None:
        for start in range(0, len(vectors), _PUTS_AT_ONCE):
            self._call("put_vectors", index, vectors=vectors[start : start + _PUTS_AT_ONCE])

    def delete(self, index: str, keys: Sequence[str]) -> None:
        self._call("delete_vectors", index, keys=keys)

    def query(self, index: str, **request: Any) -> list[Json]:
        return list(self._paged("query_vectors", index, **request))

    def keys(self, index: str) -> Iterator[str]:
        return (vector["key"] for vector in self._paged("list_vectors", index, maxResults=_LISTED_AT_ONCE))

    def _paged(self, operation: str, index: str, **request: Any) -> Iterator[Json]:
        while True:
            page = self._call(operation, index, **request)
            yield from page["vectors"]
            if not page.get("nextToken"):
                return
            request["nextToken"] = page["nextToken"]

    def _call(self, operation: str, index: str, **request: Any) -> Json:
        with aws_errors("S3 Vectors"), suppress_codes("NotFoundException"):
            call = getattr(self.account.client("s3vectors"), operation)
            return dict(call(indexArn=f"{self.arn}/index/{index}", **request))
        raise LostIndexError
