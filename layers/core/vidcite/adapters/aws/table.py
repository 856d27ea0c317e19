"""DynamoDB's calls as the catalog needs them: paged, retried, and with a failed condition as an answer."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from tenacity import RetryError, Retrying, retry_if_result, stop_after_attempt, wait_random_exponential

from vidcite.adapters.aws.errors import aws_errors, busy, suppress_codes

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBClient

Item = dict[str, Any]
"""In DynamoDB's own notation, as in {"pk": {"S": "keys"}}."""

_WRITES_AT_ONCE = 25  # DynamoDB's limit.
_FIRST_PAGE = 25  # Many readers want a few items only. Each later page is four times as long, up to DynamoDB's 1 MB.
_LONGEST_PAGE = 10_000
_ATTEMPTS = 8  # While a batch makes no headway. The pauses between them double, and add up to 6 s at most.
_FIRST_PAUSE_SECONDS = 0.05


def key_of(partition: str, key: str) -> Item:
    return {"pk": {"S": partition}, "sk": {"S": key}}


class Table:
    def __init__(self, client: "DynamoDBClient", name: str) -> None:
        self._dynamo = client
        self._name = name

    def get(self, partition: str, key: str) -> Item | None:
        with aws_errors("DynamoDB"):
            reply = self._dynamo.get_item(TableName=self._name, Key=key_of(partition, key), ConsistentRead=True)
        return reply.get("Item")

    def write(self, operation: str, **request: Any) -> Item | None:
        """The attributes that the request asks for, or None if its condition doesn't hold."""
        with aws_errors("DynamoDB"), suppress_codes("ConditionalCheckFailedException"):
            return dict(getattr(self._dynamo, operation)(TableName=self._name, **request).get("Attributes", {}))
        return None

    def put_all(self, items: Iterable[Item]) -> None:
        self._write_all({"PutRequest": {"Item": item}} for item in items)

    def delete_all(self, keys: Iterable[Item]) -> None:
        self._write_all({"DeleteRequest": {"Key": key}} for key in keys)

    def query(self, partition: str, prefix: str = "", **request: Any) -> Iterator[Item]:
        condition, values = "pk = :partition", {":partition": {"S": partition}}
        if prefix:
            condition += " AND begins_with(sk, :prefix)"
            values[":prefix"] = {"S": prefix}
        request |= {"KeyConditionExpression": condition, "ExpressionAttributeValues": values, "ConsistentRead": True}
        return self._paged("query", request)

    def scan(self, **request: Any) -> Iterator[Item]:
        return self._paged("scan", request)

    def _paged(self, operation: str, request: dict[str, Any]) -> Iterator[Item]:
        limit = _FIRST_PAGE
        while True:
            with aws_errors("DynamoDB"):
                page = getattr(self._dynamo, operation)(TableName=self._name, Limit=limit, **request)
            yield from page.get("Items", ())
            if "LastEvaluatedKey" not in page:  # An empty page need not be the last.
                return
            request["ExclusiveStartKey"], limit = page["LastEvaluatedKey"], min(4 * limit, _LONGEST_PAGE)

    def _write_all(self, requests: Iterator[Any]) -> None:
        retrying = Retrying(
            retry=retry_if_result(lambda unprocessed: len(unprocessed) == len(batch)),
            stop=stop_after_attempt(_ATTEMPTS),
            wait=wait_random_exponential(_FIRST_PAUSE_SECONDS),
        )
        left: list[Any] = []
        while batch := [*left, *islice(requests, _WRITES_AT_ONCE - len(left))]:
            try:
                left = retrying(self._write_batch, batch)
            except RetryError:
                raise busy("DynamoDB", "unprocessed items") from None

    def _write_batch(self, batch: list[Any]) -> list[Any]:
        """Gives the writes that DynamoDB left unprocessed."""
        with aws_errors("DynamoDB"):
            reply = self._dynamo.batch_write_item(RequestItems={self._name: batch})
        return list(reply.get("UnprocessedItems", {}).get(self._name, ()))
