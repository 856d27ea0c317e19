"""Which words an answer quotes when there is no Claude."""

import pytest

from tests.support.shelf import LIBRARY, Shelf, spoken, written
from tests.support.talks import BICYCLE, PHYSICS
from vidcite.domain.evidence import Keyframe
from vidcite.domain.sources import SourceKind

COURSE = (
    """Welcome to the Blue Heron pottery course.
    The Blue Heron pottery course is the pride of our studio, and its bowls fill the shop window.
    People come back to the Blue Heron course because of the friends that they make here.""",
    """You must already know the basics of wedging clay, which is required before you enrol.
    Bring an apron and cut your fingernails short.
    Over nine weeks of the course you will throw, trim and fire a set of bowls.""",
    """Hello, I'm Odile.
    I run the glazing room and mix every colour on these shelves.
    Previously I painted tiles at a factory in Porto.""",
    """Now let's load the kiln.
    I can stack 40 bowls in the kiln, as I have done here.
    That means it is full.
    The door is sealed with a rope of glass fibre.
    The dial climbs to 1200 degrees.
    A touch would burn your hand to the bone.""",
)
NAMES = ["Ines Müller, Zürich", "Jörg von Arx, Bern", "Léa de Vries, Genève", "Tom Reed, Leeds", "Una Pike, Cork"]
NAMES += ["Vik Rao, Pune", "Wen Li, Wuhan", "Xavi Puig, Girona", "Yara Saad, Beirut", "Zed Cole, Perth"]
PAPER = (
    """See the second figure for how our survey counts swales in a town.
    Swales appear in many maps of swales that towns have drawn.
    The survey covered ninety streets and took a whole summer to finish.""",
    """Gardens soak up a good part of the rain that falls on a street.
    Figure 2: Swales are shallow planted ditches which slow the runoff from a storm.
    Streets with gardens flooded half as often as streets without them.""",
    "References\n"
    + "\n".join(f"Ames, B. Rain gardens and the flooding of streets in towns, volume {n}." for n in range(8)),
)


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    shelf = Shelf(tmp_path_factory.mktemp("home"))
    shelf.course = shelf.add("pottery 2031", spoken(*COURSE))
    shelf.slides = shelf.add("credits", keyframes=[Keyframe(0, 30, "\n".join(["Our donors", *NAMES]))])
    paper = shelf.add("runoff", passages=written(*PAPER))
    as_document = paper.model_copy(update={"kind": SourceKind.DOCUMENT})
    shelf.paper = shelf.core.sources.change(LIBRARY, paper.id, lambda _: as_document)
    return shelf


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("Where did Odile work before?", "factory in Porto"),
        ("How long is the Blue Heron course?", "nine weeks"),
        ("What are the prerequisites for the Blue Heron pottery course?", "wedging clay"),
        ("What are swales?", "shallow planted ditches"),
    ],
)
def test_the_answer_holds_what_is_asked_and_not_only_the_topic(shelf, question, words):
    answer = shelf.ask(question).answer
    assert words in answer
    assert len(answer.split()) < 90


def test_a_follow_up_keeps_a_quoted_sentence_that_answers_it(shelf):
    assert "40 bowls" in shelf.ask("How do you load the kiln?", "How many bowls does it hold?").answer


def test_a_dense_slide_gives_the_part_around_the_answer_but_is_cited_whole(home):
    lines = [f"Rule {number}: keep the corridor on floor {number} clear of bicycles" for number in range(30)]
    lines.insert(20, "The fire assembly point is the north car park")
    shelf = Shelf(home)
    shelf.add("rules", keyframes=[Keyframe(0, 30, "\n".join(lines))])
    response = shelf.ask("Where is the fire assembly point?")
    assert "north car park" in response.answer
    assert len(response.answer) < 600
    assert response.citations[0].quote == "\n".join(lines)


def test_a_question_about_a_slides_title_gets_all_of_it(shelf):
    assert all(name in shelf.ask("Who are the donors?").answer for name in NAMES)


class TestOverviews:
    @pytest.mark.parametrize(
        ("noun", "titles"),
        [
            ("video", {"pottery 2031", "credits"}),
            ("PDF", {"runoff"}),
            ("library", {"pottery 2031", "credits", "runoff"}),
        ],
    )
    def test_the_noun_picks_the_kind_of_source(self, shelf, noun, titles):
        assert {each.title for each in shelf.ask(f"What is this {noun} about?").citations} == titles

    def test_a_chosen_source_is_summed_up_whatever_it_is_called(self, shelf):
        assert shelf.ask("What is this video about?", within=shelf.paper).citations

    def test_each_of_several_sources_is_named_once_outside_any_claim(self, shelf):
        response = shelf.ask("What are these videos about?")
        assert response.answer.startswith("pottery 2031:\n")
        assert response.answer.count("pottery 2031") == response.answer.count("\n\ncredits:\nOn screen") == 1
        assert all(claim.citations and not claim.unsupported_numbers for claim in response.claims)

    def test_a_bibliography_is_left_out(self, shelf):
        assert {each.page for each in shelf.ask("Summarise the paper").citations} <= {1, 2}

    def test_half_a_sentence_is_passed_over(self, home):
        shelf = Shelf(home)
        shelf.add("cut", spoken(f"that keeps a pendulum swinging with the energy of its steel ball.\n{PHYSICS[0]}"))
        assert "that keeps" not in shelf.ask("Summarise it").answer


class TestTimes:
    @pytest.mark.parametrize(
        "question",
        [
            "What does he say at 1:00?",
            "what is said around the 1 minute mark",
            "What happens at 60 seconds in the video?",
        ],
    )
    def test_a_time_gets_the_sentences_there(self, home, question):
        shelf, sentences = Shelf(home), spoken(*BICYCLE)
        shelf.add("bicycle", sentences)
        [citation] = shelf.ask(question).citations
        assert citation.quote.startswith(next(each.text for each in sentences if each.end_time > 60))
        assert citation.timestamp_range.duration_seconds() < 20

    def test_the_recording_may_be_chosen_or_named(self, shelf):
        assert "Our donors" in shelf.ask("What is shown at 0:10?", within=shelf.slides).answer
        assert shelf.ask("What does she say at 0:01 in the pottery video?").answer.startswith("Welcome")

    def test_a_time_past_the_end_is_declined(self, shelf):
        assert shelf.ask("What does she say at 45:00?", within=shelf.course).used_fallback

    @pytest.mark.parametrize("question", ["Is it at 0:10?", "What does she say about lunch at 0:10?"])
    def test_a_time_of_day_is_no_place_in_the_recording(self, shelf, question):
        assert shelf.overview(question, shelf.course) is None
