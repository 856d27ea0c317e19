"""The index on S3 Vectors."""

from uuid import uuid4

import pytest

from tests.contracts.index import DIMENSIONS, IndexContract, add, by_keyword, by_vector, ids_of, new_library, new_ref
from vidcite.adapters.aws.vector_bucket import VectorBucket
from vidcite.adapters.aws.vector_index import S3VectorsIndex
from vidcite.domain.errors import StorageError

pytestmark = pytest.mark.xdist_group("aws")


@pytest.fixture
def bucket(aws):
    return aws.new_vector_bucket()


@pytest.fixture
def index(account, bucket, catalog):
    return S3VectorsIndex(VectorBucket(account, bucket), catalog)


class TestContract(IndexContract):
    pass


def test_more_chunks_than_a_call_takes_are_added_paged_and_removed(index):
    ref = new_ref(library := new_library(index))
    add(index, ref, ["tide"] * 600)
    assert len(by_keyword(index, library, "tide", limit=250)) == 250
    index.remove(library, ref.source_id)
    assert by_vector(index, library) == []


def test_more_sources_terms_and_words_than_a_call_takes_are_searched(index):
    ref = new_ref(library := new_library(index))
    both, one, long = add(index, ref, ["tide moon", "moon sun", "moon " + "pad " * 20_000])
    query = " ".join(["tide", *map(str, range(200)), "moon"])
    sources = [ref.source_id, *(uuid4() for _ in range(250))]
    assert ids_of(by_keyword(index, library, query, sources)) == [both, one, long]


def test_a_reset_or_a_drop_leaves_no_index_behind(index, aws, bucket):
    def count():
        return len(aws.client("s3vectors").list_indexes(vectorBucketArn=bucket)["indexes"])

    index.reset(library := new_library(index), "model-b", 4)
    assert count() == 1
    index.drop(library)
    assert (count(), index.model(library)) == (0, None)


def test_a_library_that_was_indexed_elsewhere_asks_for_a_reindex(index, aws, account, catalog):
    other = aws.new_vector_bucket()
    library = new_library(S3VectorsIndex(VectorBucket(account, other), catalog))
    with pytest.raises(StorageError, match="vidcite reindex"):
        by_keyword(index, library, "tide")
    index.reset(library, "model-a", DIMENSIONS)
    ids = add(index, new_ref(library), ["tide"])
    assert ids_of(by_keyword(index, library, "tide")) == ids
