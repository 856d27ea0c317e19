"""The index on a real OpenSearch."""

import re
from dataclasses import replace

import pytest

from tests.contracts.index import (
    DIMENSIONS,
    IndexContract,
    add,
    by_keyword,
    by_vector,
    direction,
    ids_of,
    new_library,
    new_ref,
)
from vidcite.adapters.aws import index as module
from vidcite.adapters.aws.cluster import Cluster
from vidcite.adapters.aws.index import OpenSearchIndex
from vidcite.adapters.local.index import LocalIndex
from vidcite.domain.errors import StorageError, TransientError, UnavailableError

pytestmark = pytest.mark.xdist_group("aws")


@pytest.fixture
def index(opensearch, account, catalog):
    opensearch.requests.clear()
    yield OpenSearchIndex(Cluster(account, lambda: opensearch.url), catalog)
    opensearch.intercept = None


@pytest.fixture
def library(index):
    return new_library(index)


def sent_to(opensearch, ending):
    return [sent for sent in opensearch.requests if sent.path.endswith(ending)]


def index_path(opensearch):
    """On the server, of the index that was last used."""
    return f"/{opensearch.prefix}{opensearch.requests[-1].path.split('/')[1]}"


def failing_items(opensearch, status, error, rounds):
    """Has the first chunk of some bulk requests fail, and the others stored."""
    left = iter(range(rounds))

    def intercept(sent, forward):
        if not sent.path.endswith("_bulk") or next(left, None) is None:
            return forward(sent)
        others = b"".join(sent.body.splitlines(keepends=True)[2:])
        items = forward(replace(sent, body=others))[1]["items"] if others else []
        return 200, {"errors": True, "items": [{"index": {"status": status, "error": error}}, *items]}

    opensearch.intercept = intercept


class TestContract(IndexContract):
    pass


def test_keyword_scores_are_the_laptops(index, library, tmp_path):
    laptop, ref = LocalIndex(tmp_path), new_ref(library)
    laptop.ensure(library, "model-a", DIMENSIONS)
    scores = []
    for each in (index, laptop):
        add(each, ref, ["tide tide moon", "tide a b c d", "moon", "sun"])
        scores.append({hit.chunk_id: hit.score for hit in by_keyword(each, library, "tide moon moon")})
    assert scores[0] == pytest.approx(scores[1], rel=0.001)


def test_the_knn_clause_has_the_published_shape_with_the_filters_inside(index, library, opensearch):
    """OpenSearch generates these messages from its API specification, and parsing refuses what they don't name."""
    from google.protobuf.json_format import ParseDict
    from opensearch.protobufs.schemas.common_pb2 import KnnQuery

    ref = new_ref(library)
    by_vector(index, library, direction(1), [ref.source_id], limit=7)
    request = opensearch.requests[-1].json
    assert list(request["query"]) == ["knn"]
    ((field, clause),) = request["query"]["knn"].items()
    # A filter is an ordinary query, which the real server checks in every other test.
    parsed = ParseDict({**clause, "field": field, "filter": {}}, KnnQuery())
    assert (parsed.k, request["size"], list(parsed.vector)) == (7, 7, direction(1).tolist())
    assert clause["filter"] == {
        "bool": {"filter": [{"term": {"library": library}}, {"terms": {"source": [str(ref.source_id)]}}]}
    }
    definition = opensearch.requests[0].json
    assert definition["settings"]["index"]["knn"] is True
    assert definition["mappings"]["properties"][field] == {
        "type": "knn_vector",
        "dimension": DIMENSIONS,
        "space_type": "cosinesimil",
    }


def test_every_request_is_signed_and_is_one_that_serverless_has_too(index, library, opensearch):
    add(index, ref := new_ref(library), ["tide"])
    by_keyword(index, library, "tide")
    index.remove(library, ref.source_id)
    index.reset(library, "model-b", DIMENSIONS)
    for sent in opensearch.requests:
        assert re.fullmatch(r"PUT /[^/]+(/_mapping)?|POST /[^/]+/(_bulk|_search)", f"{sent.method} {sent.path}")
        assert sent.query.keys() <= {"preference"}
        assert re.match(r"AWS4-HMAC-SHA256 Credential=\w+/\d+/us-east-1/es/", sent.headers["Authorization"])


def test_a_serverless_collection_is_signed_for_and_given_no_shard_settings(account, catalog, opensearch, index):
    opensearch.intercept = lambda sent, forward: (200, {})
    new_library(OpenSearchIndex(Cluster(account, lambda: f"{opensearch.url}/id.us-east-1.aoss.amazonaws.com"), catalog))
    made = opensearch.requests[0]
    assert "/aoss/aws4_request" in made.headers["Authorization"]
    assert made.json["settings"] == {"index": {"knn": True}}
    assert made.json["mappings"]["properties"]["vector"]["compression_level"] == "1x"


def test_many_libraries_share_a_few_shards(index, opensearch):
    opensearch.intercept = lambda sent, forward: (200, {})
    for _ in range(20):
        new_library(index)
    made = {sent.path: sent.json["settings"]["index"] for sent in opensearch.requests if "settings" in sent.json}
    assert sum(settings["number_of_shards"] for settings in made.values()) <= 8


def test_libraries_in_one_index_share_neither_chunks_nor_statistics(index, monkeypatch):
    monkeypatch.setattr(module, "_INDEXES", 1)
    IndexContract().test_libraries_share_neither_chunks_nor_statistics(index, new_library(index))


def test_adding_and_removing_wait_until_search_shows_them(index, library, opensearch):
    def refresh_after_some_searches(sent, forward):
        if len(sent_to(opensearch, "_search")) % 4 == 0:
            opensearch.server.post(f"{path}/_refresh")
        return forward(sent)

    path = index_path(opensearch)
    opensearch.server.put(f"{path}/_settings", json={"refresh_interval": "-1"}).raise_for_status()
    try:
        opensearch.intercept = refresh_after_some_searches
        ids = add(index, ref := new_ref(library), ["tide"])
        assert ids_of(by_vector(index, library)) == ids
        index.remove(library, ref.source_id)
        assert by_vector(index, library) == []
    finally:
        opensearch.server.put(f"{path}/_settings", json={"refresh_interval": "50ms"})


def test_chunks_that_never_show_are_a_passing_failure(index, library, opensearch, monkeypatch):
    monkeypatch.setattr(module, "_VISIBLE_SECONDS", 0.1)
    opensearch.intercept = lambda sent, forward: (
        (200, {"hits": {"hits": []}}) if sent.path.endswith("_search") else forward(sent)
    )
    with pytest.raises(TransientError, match="not yet searchable"):
        add(index, new_ref(library), ["tide"])


def test_a_long_source_is_added_and_removed_across_pages(index, library, monkeypatch):
    monkeypatch.setattr(module, "_PAGE", 4)
    add(index, ref := new_ref(library), ["tide"] * 12)
    assert len(by_vector(index, library, limit=50)) == 12
    index.remove(library, ref.source_id)
    assert by_vector(index, library) == []


def test_only_the_chunks_that_were_turned_away_are_sent_again(index, library, opensearch):
    failing_items(opensearch, 429, {"type": "rejected_execution_exception"}, rounds=1)
    ids = add(index, new_ref(library), ["a", "b", "c"])
    assert [len(sent.body.splitlines()) // 2 for sent in sent_to(opensearch, "_bulk")] == [3, 1]
    assert sorted(ids_of(by_vector(index, library))) == sorted(ids)


@pytest.mark.parametrize(
    ("status", "error", "kind", "words"),
    [
        (429, {"type": "circuit_breaking_exception"}, TransientError, "busy"),
        (400, {"type": "mapper_parsing_exception", "reason": "bad vector"}, UnavailableError, "bad vector"),
        (429, {"type": "cluster_block_exception", "reason": "disk usage exceeded"}, StorageError, "disk is full"),
        (403, {"type": "cluster_block_exception", "reason": "FORBIDDEN/8/index write"}, StorageError, "disk is full"),
    ],
)
def test_a_chunk_that_keeps_failing_fails_the_whole(index, library, opensearch, no_pauses, status, error, kind, words):
    failing_items(opensearch, status, error, rounds=100)
    with pytest.raises(kind, match=words) as caught:
        add(index, new_ref(library), ["a", "b"])
    assert caught.type is kind


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        ((429, {}), TransientError),
        ((502, "<h1>Bad Gateway</h1>"), TransientError),
        ((200, {"timed_out": True, "hits": {"hits": []}}), TransientError),
        ((200, {"_shards": {"failed": 1}, "hits": {"hits": []}}), TransientError),
        ((403, {"Message": "User: anonymous is not authorized to perform: es:ESHttpPost"}), UnavailableError),
    ],
)
def test_a_failed_or_partial_search_is_never_taken_for_no_hits(index, library, opensearch, no_pauses, reply, kind):
    opensearch.intercept = lambda sent, forward: reply
    with pytest.raises(kind) as caught:
        by_vector(index, library)
    assert caught.type is kind


def test_a_lost_index_asks_for_a_reindex_which_restores_it(index, opensearch):
    index.ensure("lost", "model-a", 3)
    opensearch.server.delete(index_path(opensearch)).raise_for_status()
    vector, ref = direction(1)[:3], new_ref("lost")
    with pytest.raises(StorageError, match="vidcite reindex"):
        index.search("lost", ["tide"], vector, None, 5)
    with pytest.raises(StorageError, match="vidcite reindex"):
        index.add(ref, [ref.source_id], [["tide"]], vector[None])
    index.remove("lost", ref.source_id)
    index.reset("lost", "model-a", 3)
    index.add(ref, [ref.source_id], [["tide"]], vector[None])
    assert all(index.search("lost", ["tide"], vector, None, 5))
