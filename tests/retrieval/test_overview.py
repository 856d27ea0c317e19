import pytest

from tests.support.shelf import Shelf, quoted, span, spoken
from tests.support.talks import BICYCLE, PHYSICS
from vidcite.domain.evidence import Keyframe


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    shelf = Shelf(tmp_path_factory.mktemp("home"))
    shelf.bicycle = shelf.add("bicycle-repair", spoken(*BICYCLE))
    shelf.add("physics", spoken(*PHYSICS))
    return shelf


@pytest.mark.parametrize(
    "question",
    [
        "What is this video about?",
        "what's it about",
        "summarise it",
        "Summarize",
        "Can you summarize this recording in three sentences, please?",
        "Give me a short summary of the whole talk.",
        "What are the main points?",
        "What does the speaker talk about in this video?",
        "What is the topic of this lecture?",
        "What was discussed?",
        "TL;DR",
        "Summarize the main points",
        "Give me a rundown of this video",
    ],
)
def test_an_overview_runs_through_the_whole_recording_in_order(library, question):
    moments = library.overview(question, library.bicycle)
    starts = [moment.pieces[moment.key[0]].start_time for moment in moments]
    length = spoken(*BICYCLE)[-1].end_time
    assert starts == sorted(starts)
    assert len(starts) >= 3
    assert starts[0] < length / 4
    assert starts[-1] > length * 2 / 3


@pytest.mark.parametrize(
    "question",
    [
        "Summarise the discussion about the brakes.",
        "What does the video say about oil?",
        "What is in the toolbox?",
        "Tell me about the chain",
        "Tell me about files",
        "What is the theory of relativity about?",
        "How do I oil the chain?",
    ],
)
def test_a_question_about_something_in_a_source_is_no_overview(library, question):
    assert library.overview(question) is None


@pytest.mark.parametrize(
    ("question", "titles"),
    [
        ("What are these videos about?", {"bicycle-repair", "physics"}),
        ("What is the bicycle video about?", {"bicycle-repair"}),
        ("Summarise physics", {"physics"}),
    ],
)
def test_an_overview_is_of_the_sources_that_the_question_names(library, question, titles):
    assert {moment.source.title for moment in library.overview(question)} == titles


def test_a_silent_video_is_summed_up_by_its_slides(home):
    shelf = Shelf(home)
    shelf.add("slides", keyframes=[Keyframe(0, 4), Keyframe(4, 9, "Keeping bees in a city garden")])
    assert [(quoted(each), span(each)) for each in shelf.overview("What is this about?")] == [
        ("Keeping bees in a city garden", (4, 9))
    ]
