"""The catalog in one DynamoDB table.

An item has `pk`, `sk` and `revision`, and one of `body`, `tally` (a counter) and `pieces`: the number of items, in a
partition beside its own, that hold a body too large for one. An item that expires also has `live_until`, in
milliseconds, by which the sparse index lists it, and `expires_at`, in whole seconds, for DynamoDB's TTL.
"""

import math
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from uuid import uuid4

from vidcite.adapters.aws.table import Item, Table, key_of
from vidcite.domain.errors import StorageError
from vidcite.ports import Record

EXPIRY_INDEX = "expiring"
_MAX_BODY_BYTES = 380_000  # An item may have 400 KB, with its keys and the names of its attributes.
_MAX_KEY_BYTES = 1024
_PURGERS = 8
_PURGED_AT_ONCE = 1000
_EXPIRED = "live_until <= :now"
_LIVE = "(attribute_not_exists(live_until) OR live_until > :now)"


class DynamoCatalog:
    def __init__(self, table: Table) -> None:
        self._table = table

    def get(self, partition: str, key: str) -> Record | None:
        if not 0 < len(key.encode()) <= _MAX_KEY_BYTES:
            return None
        return self._record(self._table.get(partition, key))

    def put(self, partition: str, bodies: Mapping[str, str], expires_at: float | None = None) -> None:
        items = (self._item(partition, key, body, expires_at) for key, body in bodies.items())
        if len(bodies) > 1 and not self._has_pieces(partition):
            self._table.put_all(items)
            return
        for item in items:  # Only a single write tells what it replaced.
            self._drop_pieces(self._table.write("put_item", Item=item, ReturnValues="ALL_OLD"), unless=item)

    def swap(self, partition: str, key: str, body: str | None, revision: str | None) -> bool:
        if body is None:
            return self._write_if(revision, "delete_item", Key=key_of(partition, key))
        item = self._item(partition, key, body, None)
        if not (written := self._write_if(revision, "put_item", Item=item)):
            self._drop_pieces(item)
        return written

    def scan(
        self, partition: str, prefix: str = "", *, after: str | None = None, backwards: bool = False
    ) -> Iterator[Record]:
        start = {}
        if after and after.startswith(prefix):
            start["ExclusiveStartKey"] = key_of(partition, after)
        elif after is not None and (after <= prefix) == backwards:  # DynamoDB refuses a start outside the prefix.
            return
        yield from filter(
            None, map(self._record, self._table.query(partition, prefix, ScanIndexForward=not backwards, **start))
        )

    def delete(self, partition: str, keys: Iterable[str]) -> None:
        doomed = [key_of(partition, key) for key in dict.fromkeys(keys)]  # A batch may not name a key twice.
        if len(doomed) > 1 and not self._has_pieces(partition):
            self._table.delete_all(doomed)
            return
        for key in doomed:
            self._drop_pieces(self._table.write("delete_item", Key=key, ReturnValues="ALL_OLD"))

    def increment(self, partition: str, key: str, expires_at: float | None = None) -> int:
        expiry = _expiry(expires_at)
        kept = "".join(f", {name} = :{name}" for name in expiry) or " REMOVE expires_at, live_until"
        values = {f":{name}": value for name, value in expiry.items()} | {":one": {"N": "1"}}
        while True:
            revision = {"S": uuid4().hex}
            counted = self._table.write(
                "update_item",
                Key=key_of(partition, key),
                UpdateExpression=f"ADD tally :one SET revision = :revision{kept}",
                ConditionExpression=f"attribute_not_exists(pk) OR (attribute_exists(tally) AND {_LIVE})",
                ExpressionAttributeValues=values | _now() | {":revision": revision},
                ReturnValues="UPDATED_NEW",
            )
            if counted:
                return int(counted["tally"]["N"])
            stored = self.get(partition, key)  # It has expired, or was written as a body.
            count = int(stored.body) + 1 if stored else 1
            item = key_of(partition, key) | expiry | {"tally": {"N": str(count)}, "revision": revision}
            if self._write_if(stored.revision if stored else None, "put_item", Item=item):
                return count

    def purge_expired(self) -> int:
        def purge(listed: Item) -> bool:
            """The index lags behind the table, and the key may have been written anew."""
            key = {name: listed[name] for name in ("pk", "sk")}
            gone = self._table.write(
                "delete_item", Key=key, ConditionExpression=_EXPIRED, ExpressionAttributeValues=_now()
            )
            return gone is not None and not key["pk"]["S"].endswith(_pieces_partition(""))

        listed = self._table.scan(IndexName=EXPIRY_INDEX, FilterExpression=_EXPIRED, ExpressionAttributeValues=_now())
        count = 0
        with ThreadPoolExecutor(_PURGERS) as pool:
            while batch := list(islice(listed, _PURGED_AT_ONCE)):
                count += sum(pool.map(purge, batch))
        return count

    def _write_if(self, revision: str | None, operation: str, **request: Item) -> bool:
        condition, values = f"attribute_not_exists(pk) OR {_EXPIRED}", _now()
        if revision is not None:
            condition, values[":old"] = f"revision = :old AND {_LIVE}", {"S": revision}
        if item := request.get("Item"):  # The SDK sends a write again when its reply is lost.
            condition, values[":new"] = f"{condition} OR revision = :new", item["revision"]
        replaced = self._table.write(
            operation,
            ConditionExpression=condition,
            ExpressionAttributeValues=values,
            ReturnValues="ALL_OLD",
            **request,
        )
        self._drop_pieces(replaced, unless=item)
        return replaced is not None

    def _item(self, partition: str, key: str, body: str, expires_at: float | None) -> Item:
        """Stores the pieces of a large body now, so that the record appears whole when the item is written."""
        revision, data = uuid4().hex, body.encode()
        item = key_of(partition, key) | _expiry(expires_at) | {"revision": {"S": revision}}
        if len(data) <= _MAX_BODY_BYTES:
            return item | {"body": {"S": body}}
        data = zlib.compress(data)
        pieces = [data[start : start + _MAX_BODY_BYTES] for start in range(0, len(data), _MAX_BODY_BYTES)]
        item["pieces"] = {"N": str(len(pieces))}
        self._table.put_all(
            key | _expiry(expires_at) | {"piece": {"B": piece}}
            for key, piece in zip(_piece_keys(item), pieces, strict=True)
        )
        return item

    def _record(self, item: Item | None) -> Record | None:
        if item is None or ("live_until" in item and int(item["live_until"]["N"]) <= _milliseconds()):
            return None
        partition, key, revision = item["pk"]["S"], item["sk"]["S"], item["revision"]["S"]
        if "pieces" not in item:
            return Record(key, item["body"]["S"] if "body" in item else item["tally"]["N"], revision)
        pieces = [each["piece"]["B"] for each in self._table.query(_pieces_partition(partition), revision)]
        if len(pieces) == int(item["pieces"]["N"]):
            return Record(key, zlib.decompress(b"".join(pieces)).decode(), revision)
        newer = self._table.get(partition, key)
        if newer == item and "live_until" not in item:
            raise StorageError(f"Part of the record {key!r} is missing from the table. Restore the table's backup.")
        return None if newer == item else self._record(newer)

    def _has_pieces(self, partition: str) -> bool:
        return any(self._table.query(_pieces_partition(partition), ProjectionExpression="sk"))

    def _drop_pieces(self, item: Item | None, unless: Item | None = None) -> None:
        """`unless` is the item just written, which replaces itself if its write was sent twice."""
        if item and "pieces" in item and item != unless:
            self._table.delete_all(_piece_keys(item))


def _pieces_partition(partition: str) -> str:
    return f"{partition}#pieces"


def _piece_keys(item: Item) -> list[Item]:
    partition, revision = _pieces_partition(item["pk"]["S"]), item["revision"]["S"]
    return [key_of(partition, f"{revision}/{number:05}") for number in range(int(item["pieces"]["N"]))]


def _expiry(expires_at: float | None) -> Item:
    if expires_at is None:
        return {}
    return {"expires_at": {"N": str(math.ceil(expires_at))}, "live_until": {"N": str(int(expires_at * 1000))}}


def _milliseconds() -> int:
    return int(time.time() * 1000)


def _now() -> Item:
    return {":now": {"N": str(_milliseconds())}}
