import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx2
import pytest

from tests.contracts.blobs import BlobsContract
from tests.contracts.catalog import CatalogContract
from tests.support.server import serving
from vidcite import Library, StorageError
from vidcite.adapters.local.catalog import SqliteCatalog


class TestFolderBlobs(BlobsContract):
    @pytest.fixture(scope="class")
    @classmethod
    def server(cls, tmp_path_factory):
        with serving(tmp_path_factory.mktemp("home")) as client:
            yield client

    @pytest.fixture
    def blobs(self, server):
        return server.core.blobs

    @pytest.fixture
    def http(self, server):
        with httpx2.Client(base_url=server.root, trust_env=False) as client:
            yield client

    def test_a_changed_or_expired_link_is_refused(self, blobs, folder, http):
        blobs.put(f"{folder}a", b"1")
        blobs.put(f"{folder}b", b"2")
        link = blobs.link(f"{folder}a", "text/plain", 60)
        changed = [link.replace("/a?", "/b?"), link.replace("plain", "html"), link[:-1], link.partition("?")[0]]
        assert [http.get(each).status_code for each in changed] == [403] * 4
        assert "expired" in http.get(blobs.link(f"{folder}a", "text/plain", -2)).json()["detail"]

    def test_a_part_takes_only_its_stated_size(self, blobs, http):
        _, (link,) = blobs.start_upload("uploads/test/a.mp4", [4], 60)
        assert [http.put(link, content=b"x" * size).status_code for size in (3, 5, 4)] == [422, 413, 200]


class TestSqliteCatalog(CatalogContract):
    @pytest.fixture
    def catalog(self, home):
        return SqliteCatalog(home / "catalog.sqlite")

    def test_no_count_is_lost_between_connections(self, home):
        def count(_):
            catalog = SqliteCatalog(home / "catalog.sqlite")
            return [catalog.increment("p", "n") for _ in range(10)]

        with ThreadPoolExecutor(4) as pool:
            assert sorted(n for counts in pool.map(count, range(4)) for n in counts) == list(range(1, 41))


def test_a_newer_format_is_refused_and_left_alone(home):
    Library()
    with closing(sqlite3.connect(home / "catalog.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = (home / "catalog.sqlite").read_bytes()
    with pytest.raises(StorageError, match="Upgrade vidcite"):
        Library()
    assert (home / "catalog.sqlite").read_bytes() == before
