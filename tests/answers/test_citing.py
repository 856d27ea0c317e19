from tests.support.lessons import PENDULUM, moment, source
from vidcite.answers.citing import cite, cite_moment
from vidcite.domain.evidence import Keyframe, Passage, Sentence


def span(timestamp_range):
    return timestamp_range.start_time, timestamp_range.end_time


def test_an_answers_citation_spans_just_what_it_quotes():
    lesson = moment(PENDULUM)
    citation = cite(lesson, [2, 3])
    assert citation.quote == f"{PENDULUM[2]} {PENDULUM[3]}"
    assert (span(citation.timestamp_range), span(citation.moment)) == ((12, 23), (0, 53))
    assert citation.chunk_ids == list(lesson.chunk_ids[2:4])


def test_a_search_result_spans_the_moment_and_marks_what_its_quote_omits():
    citation = cite_moment(moment(PENDULUM, key=(2, 4)))
    assert citation.quote == f"{PENDULUM[2]} … {PENDULUM[4]}"
    assert span(citation.timestamp_range) == (0, 53)


def test_the_same_evidence_always_gets_the_same_id():
    lesson = moment(PENDULUM)
    assert cite(lesson, [1]).id == cite(lesson, [1]).id != cite(lesson, [2]).id


def test_no_citation_runs_past_the_end_of_the_recording():
    assert span(cite(moment([Sentence("Bye.", 8, 14)], of=source(duration=10)), [0]).timestamp_range) == (8, 10)


def test_a_slide_is_cited_from_when_it_appears_for_under_a_minute():
    citation = cite(moment([Keyframe(30, 400, "Tides")]), [0])
    assert (span(citation.timestamp_range), span(citation.moment)) == ((30, 89), (30, 400))
    assert (citation.modality, citation.quote) == ("frame", "Tides")


def test_a_description_is_never_a_quote():
    citation = cite(moment([Keyframe(0, 5, description="A red boat.")]), [0])
    assert (citation.quote, citation.description) == ("", "A red boat.")


def test_a_documents_offsets_stay_within_the_page_where_the_quote_starts():
    passages = [Passage("End.", 1, "126", 90, 94), Passage("One.", 2, "127", 0, 4), Passage("Two.", 2, "127", 5, 9)]
    citation = cite_moment(moment(passages, key=(1,)))
    assert (citation.page, citation.page_label, citation.start_index, citation.end_index) == (2, "127", 0, 9)
