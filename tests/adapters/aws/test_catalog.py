"""The catalog in DynamoDB."""

import json
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.contracts.catalog import CatalogContract
from tests.support.aws import json_reply
from tests.support.aws_models import Refusal
from vidcite.domain.errors import StorageError, TransientError

pytestmark = pytest.mark.xdist_group("aws")

LARGE = json.dumps(random.Random(0).randbytes(450_000).hex())


class TestContract(CatalogContract):
    pass


@pytest.fixture
def items(aws, table_name):
    pages = aws.client("dynamodb").get_paginator("scan")
    return lambda: [item for page in pages.paginate(TableName=table_name) for item in page["Items"]]


def once_before(aws, operation, act):
    def intercept(call, forward):
        if call.operation == operation:
            aws.intercept = None
            act()
        return forward()

    aws.intercept = intercept


def test_unprocessed_items_are_sent_again(catalog, aws, table_name, no_pauses):
    def write_ten(call, forward):
        if call.operation != "BatchWriteItem":
            return forward()
        batch = call.json["RequestItems"][table_name]
        assert len(batch) <= 25
        for request in batch[:10]:
            aws.client("dynamodb").put_item(TableName=table_name, **request["PutRequest"])
        return json_reply({"UnprocessedItems": {table_name: batch[10:]} if batch[10:] else {}})

    aws.intercept = write_ten
    catalog.put("a", {f"{number:03}": "1" for number in range(95)})
    assert len(list(catalog.scan("a"))) == 95


def test_a_batch_that_makes_no_headway_is_a_passing_failure(catalog, aws, no_pauses):
    aws.intercept = lambda call, forward: (
        json_reply({"UnprocessedItems": call.json["RequestItems"]}) if call.operation == "BatchWriteItem" else forward()
    )
    with pytest.raises(TransientError):
        catalog.put("a", {"1": "1", "2": "2"})


def test_an_empty_page_does_not_end_a_scan(catalog, aws):
    def empty_page(call, forward):
        aws.intercept = None
        return json_reply({"Items": [], "LastEvaluatedKey": {"pk": {"S": "a"}, "sk": {"S": "0"}}})

    catalog.put("a", {"1": "1"})
    aws.intercept = empty_page
    assert [record.key for record in catalog.scan("a")] == ["1"]


def test_reading_one_record_of_many_costs_one_small_consistent_page(catalog, aws):
    catalog.put("a", {str(number): "1" for number in range(60)})
    aws.calls.clear()
    next(catalog.scan("a"))
    assert [(call.json["Limit"], call.json["ConsistentRead"]) for call in aws.calls] == [(25, True)]


@pytest.mark.parametrize(
    ("after", "forwards", "backwards"),
    [("", "123", ""), ("a", "123", ""), ("k/", "123", ""), ("k/15", "23", "1"), ("k/3", "", "21"), ("z", "", "321")],
)
def test_a_scan_starts_after_any_key(catalog, after, forwards, backwards):
    catalog.put("a", {"j": "0", "k/1": "1", "k/2": "2", "k/3": "3", "l": "4"})
    assert "".join(record.body for record in catalog.scan("a", "k/", after=after)) == forwards
    assert "".join(record.body for record in catalog.scan("a", "k/", after=after, backwards=True)) == backwards


def test_a_key_that_cannot_be_stored_is_absent(catalog):
    assert catalog.get("a", "") is catalog.get("a", "é" * 600) is None


@pytest.mark.parametrize(
    "replace",
    [
        lambda catalog: catalog.put("a", {"big": "1"}),
        lambda catalog: catalog.put("a", {"big": "1", "small": "1"}),
        lambda catalog: catalog.delete("a", ["big"]),
        lambda catalog: catalog.delete("a", ["big", "small", "big"]),
        lambda catalog: catalog.swap("a", "big", None, catalog.get("a", "big").revision),
        lambda catalog: catalog.swap("a", "big", LARGE, "stale") or catalog.delete("a", ["big"]),
    ],
    ids=["put", "put of many", "delete", "delete of many", "swap", "refused swap"],
)
def test_a_large_record_leaves_no_piece_behind(catalog, items, replace):
    catalog.put("a", {"big": LARGE})
    assert len(items()) > 2
    replace(catalog)
    assert not any("piece" in item for item in items())


def test_a_large_record_that_is_replaced_in_mid_read_gives_the_new_one(catalog, aws):
    catalog.put("a", {"big": LARGE})
    once_before(aws, "Query", lambda: catalog.put("a", {"big": "2"}))
    assert catalog.get("a", "big").body == "2"


def test_a_lost_piece_is_reported(catalog, aws, table_name, items):
    catalog.put("a", {"big": LARGE})
    piece = next(item for item in items() if "piece" in item)
    aws.client("dynamodb").delete_item(TableName=table_name, Key={name: piece[name] for name in ("pk", "sk")})
    with pytest.raises(StorageError):
        catalog.get("a", "big")


def test_a_write_whose_reply_is_lost_is_done_and_whole(catalog, aws, no_pauses):
    def lose_reply(call, forward):
        reply = forward()
        if call.operation == "PutItem":
            aws.intercept = None
            raise Refusal(500, "InternalServerError")
        return reply

    aws.intercept = lose_reply
    assert catalog.swap("a", "swapped", LARGE, None)
    aws.intercept = lose_reply
    catalog.put("a", {"put": LARGE})
    assert [record.body == LARGE for record in catalog.scan("a")] == [True, True]


def test_the_purge_deletes_expired_records_of_any_size_and_counts_each_once(catalog, items):
    catalog.put("a", {"big": LARGE}, time.time() - 1)
    catalog.put("b", {str(number): "1" for number in range(30)}, time.time() - 1)
    catalog.put("b", {"fresh": "1"}, expiry := time.time() + 600.5)
    catalog.put("b", {"lasting": "1"})
    assert catalog.purge_expired() == 31
    fresh, lasting = items()
    assert expiry <= int(fresh["expires_at"]["N"]) < expiry + 1
    assert "expires_at" not in lasting


def test_the_purge_spares_a_record_that_is_rewritten_under_its_hands(catalog, aws):
    catalog.put("a", {"answer": '"old"'}, time.time() - 1)
    once_before(aws, "DeleteItem", lambda: catalog.put("a", {"answer": '"new"'}, time.time() + 600))
    assert catalog.purge_expired() == 0
    assert catalog.get("a", "answer").body == '"new"'


def test_counting_at_once_loses_nothing(catalog):
    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(lambda _: catalog.increment("a", "n"), range(12))) == list(range(1, 13))


def test_an_expired_counter_starts_again_and_a_written_one_goes_on(catalog):
    catalog.increment("a", "expired", time.time() - 1)
    catalog.put("a", {"written": "41"})
    assert [catalog.increment("a", key) for key in ("expired", "expired", "written", "written")] == [1, 2, 42, 43]
