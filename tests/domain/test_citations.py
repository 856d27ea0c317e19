from itertools import combinations
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from vidcite import ChunkModality, DocumentCitation, SourceCitation, TimestampRange, merge_citations
from vidcite.domain.citations import Citation, preview
from vidcite.domain.conversations import time_ordered_id

VIDEO = uuid4()


def citation(start, end, **fields):
    required = {
        "id": uuid4(),
        "video_id": VIDEO,
        "chunk_ids": [uuid4()],
        "modality": ChunkModality.TRANSCRIPT,
        "timestamp_range": TimestampRange(start_time=start, end_time=end),
        "relevance_score": 0.5,
        "content_preview": "words",
    }
    return SourceCitation(**required | fields)


def page():
    fields = {"chunk_ids": [], "relevance_score": 1, "content_preview": "", "start_index": 0, "end_index": 9}
    return DocumentCitation(id=uuid4(), source_id=uuid4(), page=2, page_label="127", **fields)


def spans(citations):
    return [(each.timestamp_range.start_time, each.timestamp_range.end_time) for each in citations]


def test_a_citations_source_is_its_video():
    assert citation(0, 1).source_id == VIDEO


@pytest.mark.parametrize("score", [-0.1, 1.1, float("nan")])
def test_a_score_outside_zero_to_one_is_refused(score):
    with pytest.raises(ValidationError):
        citation(0, 1, relevance_score=score)


@pytest.mark.parametrize(
    ("base", "expected"),
    [
        ("https://youtube.com/watch?v=abc123", "https://youtube.com/watch?v=abc123&t=3661"),
        ("https://youtu.be/abc123", "https://youtu.be/abc123?t=3661"),
        ("https://youtu.be/abc123?t=5", "https://youtu.be/abc123?t=3661"),
    ],
)
def test_the_youtube_link_carries_the_start(base, expected):
    assert citation(3661.7, 3670).youtube_url_with_timestamp(base) == expected


def test_both_kinds_of_citation_survive_json():
    both, adapter = [citation(1, 2), page()], TypeAdapter(list[Citation])
    assert adapter.validate_json(adapter.dump_json(both)) == both


def test_a_page_is_shown_as_printed():
    assert page().place == "p. 127"


def test_merging_keeps_all_chunks_both_quotes_and_the_highest_score_but_no_links():
    late = citation(25, 40, quote="Second.", relevance_score=0.9, source_urls={"video": "x"})
    early = citation(10, 22, quote="First.", source_urls={"video": "y"})
    [merged] = merge_citations([late, early])
    assert spans([merged]) == [(10, 40)]
    assert merged.chunk_ids == early.chunk_ids + late.chunk_ids
    assert (merged.quote, merged.relevance_score, merged.source_urls) == ("First. … Second.", 0.9, {})


def test_a_quote_that_another_holds_is_not_repeated():
    [merged] = merge_citations([citation(0, 9, quote="One. Two."), citation(5, 9, quote="Two.")])
    assert merged.quote == "One. Two."


@pytest.mark.parametrize(("start", "count"), [(8.3, 1), (8.31, 2)])
def test_five_seconds_apart_is_the_most_that_merges(start, count):
    assert len(merge_citations([citation(0, 3.3), citation(start, 20)])) == count


@pytest.mark.parametrize("other", [{"video_id": uuid4()}, {"modality": ChunkModality.FRAME}, {"source_version": "2"}])
def test_another_video_modality_or_version_never_merges(other):
    assert len(merge_citations([citation(0, 10), citation(5, 15, **other)])) == 2


def test_merging_keeps_the_order_and_leaves_documents_alone():
    given = [citation(100, 110), page(), citation(0, 10), citation(112, 120)]
    merged = merge_citations(given)
    assert spans(merged[:1]) == [(100, 120)]
    assert merged[1:] == given[1:3]


@given(st.lists(st.tuples(st.integers(0, 200), st.integers(0, 30)), max_size=12))
def test_merged_citations_cover_the_originals_and_lie_apart(pairs):
    merged = spans(merge_citations([citation(start, start + length) for start, length in pairs]))
    assert all(any(a <= start and start + length <= b for a, b in merged) for start, length in pairs)
    assert all(second[0] - first[1] > 5 for first, second in combinations(sorted(merged), 2))


@given(st.text(max_size=400))
def test_a_preview_is_one_short_line(text):
    assert len(preview(text, 50)) <= 50
    assert "\n" not in preview(text, 50)


def test_ids_sort_in_the_order_they_were_made():
    ids = [time_ordered_id() for _ in range(200)]
    assert [each.int >> 64 for each in ids] == sorted(each.int >> 64 for each in ids)
    assert {each.version for each in ids} == {7}
