"""Passages, stretches and checked quotes, in this process and through a server."""

import json

import pytest
from typer.testing import CliRunner

from tests.support.course import SENTENCES
from tests.support.shelf import Shelf, spoken
from vidcite import InvalidInputError, Library, LimitExceededError, NotFoundError
from vidcite.cli import app
from vidcite.domain.evidence import Keyframe


@pytest.fixture(params=["service", "client"])
def library(request, server):
    return Library(home=server.core.home) if request.param == "service" else Library(url=server.root, key=server.key)


def texts(*excerpts):
    return [line.text for excerpt in excerpts for line in excerpt.lines]


@pytest.mark.parametrize("budget", [100, 400])
def test_passages_are_runs_of_whole_sentences_within_the_budget(library, budget):
    found = library.passages("What traps the bubbles in bread?", max_words=budget)
    assert "The gluten network traps the bubbles in the loaf." in texts(found.passages[0])
    assert " ".join(texts(found.passages[0])) in " ".join(SENTENCES)
    assert budget * 0.6 < len(" ".join(texts(*found.passages)).split()) <= budget
    assert found.notice is None


def test_one_speakers_turns_make_one_passage_and_are_not_run_together(library):
    (passage,) = library.passages("the tents and posters", sources=["Spring planning"], speaker="Tom").passages
    assert list(passage.paragraphs()) == [
        "[00:06] Tom Reyes: The tents cost four hundred pounds.",
        "[00:24] Tom Reyes: I think the posters should be yellow.",
    ]


def test_a_search_says_why_it_has_little(library):
    assert "on this subject" in library.passages("Who won the Monaco Grand Prix?").notice
    assert "these filters" in library.passages("tents", tags=["sport"]).notice
    assert "The speakers are Ines Varga" in library.passages("tents", speaker="Zed").notice


def test_a_cursor_reads_every_line_once(library):
    for source, expected in (("course", SENTENCES), ("log", texts(library.read("log")))):
        parts = [library.read(source, max_words=100)]
        while (cursor := parts[-1].next_cursor) is not None:
            parts.append(library.read(source, cursor=cursor, max_words=100))
        assert (texts(*parts), len(parts) > 2) == (expected, True)


def test_a_passage_of_a_long_page_is_read_on_from_its_cursor(library):
    (passage,) = library.passages("the wind on day 41", sources=["log"], max_words=100).passages
    assert passage.cursor > 0
    assert library.read("log", cursor=passage.cursor).lines[: len(passage.lines)] == passage.lines


def test_a_stretch_has_what_is_under_way_at_its_start_and_nothing_from_its_end(library):
    assert texts(library.read("course", "0:08", 18)) == SENTENCES[1:3]
    assert texts(library.read("course", 8, 18, cursor=0)) == SENTENCES[1:3]
    assert texts(library.read("harbour", page=2)) == ["The keeper trims the lamp at dusk."]
    for source, stretch, cause in (
        ("course", {"page": 1}, "Give times"),
        ("course", {"start": "59:00"}, "ends at 03:36"),
        ("course", {"start": 9, "end": 3}, "end after it starts"),
        ("course", {"max_words": 10**6}, "at most 8000"),
        ("harbour", {"start": 5}, "Give pages"),
        ("harbour", {"page": 3}, "ends with page 2"),
    ):
        with pytest.raises(InvalidInputError, match=cause):
            library.read(source, **stretch)


def test_a_quote_gets_the_stored_words_their_time_and_a_link_with_no_signature(library, server):
    checked = library.cite("NEW GLASS before winter; I think the posters")
    cited = checked.citation
    assert cited.quote == "The lighthouse lantern needs new glass before winter. I think the posters should be blue."
    assert (cited.title, cited.place, cited.speaker, checked.others) == ("Spring planning", "00:12 - 00:24", None, [])
    assert checked.link == f"{server.root}?library=default&source={cited.source_id}&t=12"
    assert library.cite("trims the lamp").link.endswith("&page=2&at=0")
    assert library.cite("sled kites").citation.modality == "frame"


def test_of_several_places_the_first_or_the_nearest_is_cited_and_the_others_are_named(library):
    checked = library.cite("the tents cost")
    titles = [each.title for each in (checked.citation, *checked.others)]
    assert titles == ["Spring planning", "Summer call", "Autumn review"]
    assert library.cite("the posters should be", "Spring planning", near="0:27").citation.speaker == "Tom Reyes"


def test_a_quote_is_refused_with_the_cause(library):
    with pytest.raises(
        NotFoundError, match=r"nearest is in 'Summer call' at 00:24 - 00:30: The storm in March cracked"
    ):
        library.cite("The storm in March cracked four panes")
    with pytest.raises(NotFoundError, match="not in 'Autumn review', but in 'Summer call'"):
        library.cite("cracked three panes", "Autumn review")
    with pytest.raises(NotFoundError, match="nor is anything like them"):
        library.cite("Zeppelins are back in fashion")
    with pytest.raises((LimitExceededError, InvalidInputError), match="2,000"):
        library.cite("so " * 700)


def test_slides_are_read_among_the_speech_and_a_description_is_never_a_quote(home):
    frames = Keyframe(1, 3, "Tide tables", "A chart of high water"), Keyframe(3, 5, "ebb and flood " * 90)
    Shelf(home).add("talk", spoken("The moon comes first of all.\nThe tide follows it."), keyframes=frames)
    library = Library()
    assert list(library.read("talk", end=3).paragraphs()) == [
        "[00:00] The moon comes first of all.",
        "[00:01] On screen: Tide tables (A model's description, not to be quoted: A chart of high water)",
        "[00:02] The tide follows it.",
    ]
    assert 90 < len(texts(library.read("talk", cursor=3, max_words=100))[0].split()) <= 100
    assert library.cite("first of all. The tide").citation.modality == "transcript"
    for quote in ("A chart of high water", "Tide tables ebb and flood", "first of all. Tide tables"):
        with pytest.raises(NotFoundError):
            library.cite(quote)


def test_each_has_a_command(server):
    def printed(*words):
        return CliRunner().invoke(app, [*words, "--url", server.root, "--key", server.key]).stdout

    assert "[00:06] Tom Reyes: The tents cost four" in printed("passages", "cost of tents", "--to", "2025-04-01")
    assert printed("read", "harbour", "--page", "2") == "harbour\n[page 2] The keeper trims the lamp at dusk.\n\n"
    assert json.loads(printed("cite", "the rent is due", "--json"))["citation"]["speaker"] == "Mara Quill"
