"""What every Index does. A test class inherits `IndexContract` and provides an `index` fixture."""

from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4, uuid5

import numpy as np
import pytest

from vidcite.domain.blob_keys import VersionRef

DIMENSIONS = 8


def direction(*weights):
    vector = np.array([*weights, *[0] * (DIMENSIONS - len(weights))], np.float32)
    return vector / np.linalg.norm(vector)


def new_ref(library, version="v1"):
    return VersionRef(library, uuid4(), version)


def add(index, ref, texts, vectors=None):
    ids = [uuid5(ref.source_id, f"{position} {text}") for position, text in enumerate(texts)]
    vectors = np.array(vectors or [direction(1)] * len(texts), np.float32).reshape(-1, DIMENSIONS)
    index.add(ref, ids, [text.split() for text in texts], vectors)
    return ids


def by_keyword(index, library, text, source_ids=None, limit=10):
    return list(index.search(library, text.split(), direction(1), source_ids, limit)[0])


def by_vector(index, library, vector=None, source_ids=None, limit=10):
    return list(index.search(library, [], direction(1) if vector is None else vector, source_ids, limit)[1])


def ids_of(hits):
    return [hit.chunk_id for hit in hits]


def new_library(index):
    name = f"lib-{uuid4().hex[:12]}"
    index.ensure(name, "model-a", DIMENSIONS)
    return name


class IndexContract:
    @pytest.fixture
    def library(self, index):
        return new_library(index)

    def test_a_library_that_was_never_indexed_is_empty(self, index):
        index.remove("unknown", uuid4())
        assert by_keyword(index, "unknown", "tide") == by_vector(index, "unknown") == []
        assert index.model("unknown") is None

    def test_an_empty_index_finds_nothing(self, index, library):
        add(index, new_ref(library), [])
        assert by_keyword(index, library, "tide") == by_vector(index, library) == []

    def test_ensure_keeps_the_first_model_and_its_chunks(self, index, library):
        ids = add(index, new_ref(library), ["tide"])
        assert index.ensure(library, "model-b", 4) == index.model(library) == "model-a"
        assert ids_of(by_keyword(index, library, "tide")) == ids

    def test_writers_that_ensure_at_once_agree_on_one_model(self, index):
        library = f"lib-{uuid4().hex[:12]}"
        with ThreadPoolExecutor(4) as pool:
            models = set(pool.map(lambda model: index.ensure(library, model, DIMENSIONS), "abcd"))
        assert models == {index.model(library)}

    def test_reset_empties_the_index_and_takes_another_model(self, index, library):
        add(index, new_ref(library), ["tide"])
        index.reset(library, "model-b", 2)
        vector = np.array([0, 1], np.float32)
        assert index.model(library) == "model-b"
        assert not any(index.search(library, ["tide"], vector, None, 5))
        index.add(new_ref(library), [chunk_id := uuid4()], [["tide"]], vector[None])
        assert [ids_of(hits) for hits in index.search(library, ["tide"], vector, None, 5)] == [[chunk_id]] * 2

    def test_a_hit_names_its_chunk_source_and_version(self, index, library):
        ref = new_ref(library, "abc-def")
        ids = add(index, ref, ["tide"])
        for (hit,) in index.search(library, ["tide"], direction(1), None, 5):
            assert (hit.chunk_id, hit.source_id, hit.version) == (ids[0], ref.source_id, "abc-def")

    def test_any_term_matches_and_rarer_terms_weigh_more(self, index, library):
        ids = add(index, new_ref(library), ["sea wall", "neap wall", "sea neap", "sea gull", "sea salt", "dry land"])
        hits = by_keyword(index, library, "sea neap unheard")
        assert ids_of(hits[:2]) == [ids[2], ids[1]]
        assert set(ids_of(hits)) == set(ids[:5])
        assert hits[0].score > hits[1].score > hits[2].score > 0

    def test_repeats_raise_a_score_and_length_lowers_it(self, index, library):
        ids = add(index, new_ref(library), ["tide a b c d e f g h", "tide tide a", "tide a b"])
        assert ids_of(by_keyword(index, library, "tide")) == [ids[1], ids[2], ids[0]]

    def test_vector_hits_are_scored_by_cosine(self, index, library):
        vectors = [direction(0, 1), direction(1), direction(-1), direction(3, 4)]
        ids = add(index, new_ref(library), ["a", "b", "c", ""], vectors)
        hits = by_vector(index, library, direction(1))
        assert ids_of(hits) == [ids[1], ids[3], ids[0], ids[2]]
        assert [hit.score for hit in hits] == pytest.approx([1, 0.6, 0, -1], abs=0.01)

    def test_the_limit_keeps_the_best(self, index, library):
        texts = ["tide " + "pad " * padding for padding in range(12)]
        ids = add(index, new_ref(library), texts[::-1], [direction(1, slope) for slope in range(12)])
        assert ids_of(by_keyword(index, library, "tide", limit=3)) == ids[::-1][:3]
        assert ids_of(by_vector(index, library, limit=3)) == ids[:3]

    def test_terms_are_data_in_any_script(self, index, library):
        terms = ["潮汐", "潮", "прилив", "ज्वार", "c++", "c#", "c", "C", "é", "e", "3.14", "3", "🌊", "x" * 200]
        terms += ['"', 'a"b', "it's", "OR", "NOT", "NEAR(", "c*", "-c", "^c", "tokens:c", "\\", "{}", "%", "a_b"]
        ids = add(index, new_ref(library), terms)
        assert [ids_of(by_keyword(index, library, term)) for term in terms] == [[each] for each in ids]

    def test_a_very_long_query_is_answered(self, index, library):
        ids = add(index, new_ref(library), ["tide"])
        assert ids_of(by_keyword(index, library, " ".join(["tide", *map(str, range(900))]))) == ids

    def test_adding_again_changes_nothing(self, index, library):
        ref = new_ref(library)
        ids = add(index, ref, ["tide", "moon"])
        add(index, ref, ["tide", "moon"])
        assert ids_of(by_keyword(index, library, "tide")) == ids[:1]
        assert sorted(ids_of(by_vector(index, library))) == sorted(ids)

    def test_a_version_may_be_added_in_parts(self, index, library):
        ref = new_ref(library)
        add(index, ref, ["tide"])
        ids = add(index, ref, ["tide", "moon"])
        assert sorted(ids_of(by_vector(index, library))) == sorted(ids)

    def test_a_filter_applies_before_the_limit(self, index, library):
        wanted = new_ref(library)
        add(index, new_ref(library), ["tide tide"] * 30)
        ids = add(index, wanted, ["tide and more"], [direction(0, 1)])
        add(index, new_ref(library), ["tide tide"] * 30)
        found = index.search(library, ["tide"], direction(1), [wanted.source_id, uuid4()], 2)
        assert [ids_of(hits) for hits in found] == [ids, ids]

    def test_a_filter_of_many_sources_admits_only_them(self, index, library):
        refs = [new_ref(library) for _ in range(22)]
        ids = [add(index, ref, ["tide"])[0] for ref in refs]
        found = index.search(library, ["tide"], direction(1), [ref.source_id for ref in refs[1::2]], 50)
        assert [set(ids_of(hits)) for hits in found] == [set(ids[1::2])] * 2

    def test_an_empty_filter_admits_nothing(self, index, library):
        add(index, new_ref(library), ["tide"])
        assert not any(index.search(library, ["tide"], direction(1), [], 5))

    def test_removing_a_source_leaves_the_others(self, index, library):
        gone = new_ref(library)
        add(index, gone, ["tide", "moon"])
        ids = add(index, new_ref(library), ["tide"], [direction(-1)])
        for _ in range(2):
            index.remove(library, gone.source_id)
            assert ids_of(by_keyword(index, library, "tide moon")) == ids_of(by_vector(index, library)) == ids

    def test_versions_that_share_a_chunk_are_kept_and_removed_apart(self, index, library):
        old = new_ref(library, "old")
        add(index, old, ["tide", "moon"])
        add(index, VersionRef(library, old.source_id, "new"), ["tide", "sun"])
        assert sorted(hit.version for hit in by_keyword(index, library, "tide")) == ["new", "old"]
        index.remove(library, old.source_id, keep={"new"})
        assert [hit.version for hit in by_keyword(index, library, "tide moon sun")] == ["new", "new"]

    def test_it_tells_which_versions_it_holds(self, index, library):
        kept, gone = new_ref(library, "a-b"), new_ref(library)
        for ref in (kept, VersionRef(library, kept.source_id, "a-b.2"), gone):
            add(index, ref, ["tide", "moon"])
        index.remove(library, gone.source_id)
        assert set(index.versions(library)) == {(kept.source_id, "a-b"), (kept.source_id, "a-b.2")}
        assert not index.versions("unknown")

    def test_a_librarys_second_index_stands_apart(self, index, library):
        index.reset(f"_{library}", "model-b", DIMENSIONS)
        ids = add(index, new_ref(f"_{library}"), ["tide"])
        assert (ids_of(by_keyword(index, f"_{library}", "tide")), by_keyword(index, library, "tide")) == (ids, [])

    def test_libraries_share_neither_chunks_nor_statistics(self, index, library):
        ref = new_ref(library)
        ids = add(index, ref, ["tide", "moon", "sun"])
        before = by_keyword(index, library, "tide")
        other = new_library(index)
        add(index, VersionRef(other, ref.source_id, ref.version), ["tide"] * 1000)
        assert by_keyword(index, library, "tide") == before
        index.remove(other, ref.source_id)
        index.reset(other, "model-b", DIMENSIONS)
        assert sorted(ids_of(by_vector(index, library))) == sorted(ids)

    def test_writers_at_once_lose_nothing(self, index, library):
        with ThreadPoolExecutor(4) as pool:
            added = list(pool.map(lambda n: add(index, new_ref(library), [f"word{n}"]), range(8)))
        assert [ids_of(by_keyword(index, library, f"word{n}")) for n in range(8)] == added
