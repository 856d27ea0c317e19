"""What every Catalog adapter does. Needs a `catalog` fixture."""

import json
import random
import time
from uuid import uuid4

import pytest


class CatalogContract:
    @pytest.fixture
    def part(self):
        return f"{uuid4()}/things"

    def test_keeps_partitions_apart(self, catalog, part):
        catalog.put(part, {"a": '"é 日本"'})
        assert catalog.get(part, "a").body == '"é 日本"'
        assert catalog.get(part + "x", "a") is None
        assert list(catalog.scan(part + "x")) == []

    def test_swaps_only_from_the_current_revision(self, catalog, part):
        assert catalog.swap(part, "a", "1", None)
        assert not catalog.swap(part, "a", "2", None)
        first = catalog.get(part, "a").revision
        assert catalog.swap(part, "a", "3", first)
        assert not catalog.swap(part, "a", None, first)
        assert catalog.swap(part, "a", None, catalog.get(part, "a").revision)
        assert catalog.swap(part, "a", "1", None)
        assert not catalog.swap(part, "a", "4", first)

    def test_scans_in_order_across_pages(self, catalog, part):
        keys = [f"k/{number:04}" for number in range(450)]
        catalog.put(part, dict.fromkeys(["j", *keys, "l"], "{}"))

        def scanned(*arguments, **options):
            return [record.key for record in catalog.scan(part, *arguments, **options)]

        assert scanned() == ["j", *keys, "l"]
        assert scanned("k/", backwards=True) == keys[::-1]
        assert scanned("k/", after="k/0447") == keys[448:]
        assert scanned("k/", after="k/0002", backwards=True) == [keys[1], keys[0]]
        assert scanned("k/", after="z") == []
        catalog.delete(part, [*keys, "absent"])
        assert scanned() == ["j", "l"]

    def test_holds_a_record_of_megabytes(self, catalog, part):
        body = json.dumps(random.Random(0).randbytes(700_000).hex())
        catalog.put(part, {"big": body})
        assert [record.body == body for record in catalog.scan(part)] == [True]
        assert catalog.swap(part, "big", "1", catalog.get(part, "big").revision)
        assert catalog.get(part, "big").body == "1"

    def test_never_gives_an_expired_record(self, catalog, part):
        catalog.put(part, {"old": "1", "reused": "1"}, time.time() - 2)
        catalog.put(part, {"fresh": "2"}, time.time() + 600)
        assert catalog.get(part, "old") is None
        assert catalog.swap(part, "reused", "3", None)
        assert catalog.purge_expired() >= 1
        assert [record.key for record in catalog.scan(part)] == ["fresh", "reused"]

    def test_counts(self, catalog, part):
        assert [catalog.increment(part, "n", time.time() + 600) for _ in range(3)] == [1, 2, 3]
        assert catalog.get(part, "n").body == "3"
