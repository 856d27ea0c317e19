"""Every mention, and speakers, in this process and through a server."""

import random
import re

import pytest

from tests.support.archive import add_meetings
from tests.support.captions import write_vtt
from tests.support.server import serving, vidcite, vidcite_json
from tests.support.shelf import LIBRARY, Shelf, spoken, written
from vidcite import InvalidInputError, Library, NotFoundError
from vidcite.adapters.encoders.encoder import Encoder
from vidcite.domain.evidence import Keyframe, Passage
from vidcite.text.phrases import Phrase


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    add_meetings(Library(home=folder / "home"), folder)
    with serving(folder / "home", rate_limit=10_000) as server:
        yield server


@pytest.fixture(params=["service", "client"])
def library(request, server):
    return Library(home=server.core.home) if request.param == "service" else Library(url=server.root)


def places(citations):
    return [(each.title, each.timestamp_range.start_time) for each in citations]


def test_mentions_are_exact_in_order_of_time_and_run_no_model(library, monkeypatch):
    monkeypatch.setattr(Encoder, "run", lambda *_: pytest.fail("A model ran."))
    found = library.mentions("lighthouse")
    assert places(found) == [("Spring planning", 12), ("Summer call", 12), ("Autumn review", 6)]
    assert [each.speaker for each in found] == ["Ines Varga", "Ines Varga", "Mara Quill"]
    assert found[0].quote == "The lighthouse lantern needs new glass before winter."
    assert found[0].source_urls
    assert len(library.mentions("lighthouse*")) == 4
    assert library.mentions("zeppelin") == []
    with pytest.raises(InvalidInputError, match="nothing to look for"):
        library.mentions(" ")


def test_mentions_keep_to_the_chosen_sources_and_speaker(library):
    assert places(library.mentions("tents", sources=["Summer call"])) == [("Summer call", 6)]
    assert places(library.mentions("tents", speaker="tom")) == [("Spring planning", 6), ("Autumn review", 0)]
    assert library.mentions("tents", speaker="Ines Varga") == library.mentions("tents", speaker="Nobody") == []


def test_each_page_has_the_total_and_every_sources_count(server):
    pages = [server.post("mentions", json={"query": "the", "limit": 4}).json()]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(server.post("mentions", json={"query": "the", "limit": 4, "cursor": cursor}).json())
    assert [len(page["citations"]) for page in pages] == [4, 4, 4, 1]
    assert len({each["id"] for page in pages for each in page["citations"]}) == 13
    for page in pages:  # Three sentences have the word twice.
        assert (page["total"], [each["count"] for each in page["sources"]]) == (16, [7, 5, 4])
    assert server.post("mentions", json={"query": "the", "cursor": "-1"}).status_code == 422


def test_mentions_equal_a_plain_scan(tmp_path):
    chance = random.Random(0)
    vocabulary = ["the", "of", "it", "IT", "blob", "Blob", "blobs", "blobby", "Ada", "Ada's", "Canada", "42", "420"]
    library = Library()
    for number in range(3):
        said = (" ".join(chance.choices(vocabulary, k=chance.randint(3, 9))) for _ in range(220))
        library.add(write_vtt(tmp_path / f"{number}.vtt", *(f"So {each}." for each in said), seconds=4))
    sentences = [(source.title, each) for source in library.sources() for each in library.transcript(source)]
    for term in ("so", "it", "blob", "ada", "42", "of the", "blob blob", "the it of", "42 so"):
        has = re.compile(rf"\b{term}\b", re.IGNORECASE).search
        assert places(library.mentions(term)) == [(t, each.start_time) for t, each in sentences if has(each.text)], term


def test_slides_and_documents_count_but_a_models_description_does_not(home):
    shelf = Shelf(home)
    frames = Keyframe(0, 1, "Tide tables"), Keyframe(1, 2, "", "A chart of the tide"), Keyframe(9, 12, "Spring\ntide")
    talk = shelf.add("talk", spoken("The moon comes first of all.\nThe tide follows it."), keyframes=frames)
    paper = shelf.add("paper", passages=written("No water here.", "A neap tide is small."))
    finder = shelf.core.concordance
    found = finder.find(Phrase("tide"), list(shelf.core.sources.all(LIBRARY)))
    assert [(moment.source, moment.pieces[0].text) for moment in finder.page(found, 0, 9)] == [
        (talk, "Tide tables"),
        (talk, "The tide follows it."),
        (talk, "Spring\ntide"),
        (paper, "A neap tide is small."),
    ]


def test_a_word_broken_at_the_end_of_a_line_counts_once(home):
    shelf = Shelf(home)
    paper = shelf.add("paper", passages=[Passage("A tide is no neap tide at sun-\nrise.", 1, "1", 0, 36)])
    counts = {term: shelf.core.concordance.find(Phrase(term), [paper])[0].count for term in ("tide", "sunrise", "neap")}
    assert counts == {"tide": 2, "sunrise": 1, "neap": 1}


def test_mentions_follow_a_new_version_and_a_removal(tmp_path):
    library = Library()
    library.add(write_vtt(tmp_path / "a.vtt", "The heron stands still."))
    assert len(library.mentions("heron")) == 1
    library.add(write_vtt(tmp_path / "a.vtt", "The heron stands still.", "Then the heron flies."))
    assert len(library.mentions("heron")) == 2
    library.remove("a")
    assert library.mentions("heron") == []


def test_speakers_come_with_their_turns(library):
    mara, tom, ines = library.speakers("Spring planning")
    assert [(each.name, each.seconds) for each in (mara, tom, ines)] == [
        ("Mara Quill", 18),
        ("Tom Reyes", 12),
        ("Ines Varga", 6),
    ]
    assert [(turn.start_time, turn.end_time) for turn in tom.turns] == [(6, 12), (24, 30)]


def test_speakers_are_renamed_and_merged_and_filters_follow(library, tmp_path):
    cues = "<v spk_0>The ferry leaves at nine.", "<v Ada Byron>The ferry is late.", "<v abyron>The ferry has come."
    (source,) = library.add(write_vtt(tmp_path / "quay.vtt", *cues))
    assert len(library.mentions("ferry", speaker="Ada")) == 1
    with pytest.raises(NotFoundError, match="abyron"):
        library.update(source, title="Pier", speakers={"nobody": "Ada"})
    with pytest.raises(InvalidInputError):
        library.update(source, speakers={"spk_0": " "})
    assert library.update(source, speakers={"spk_0": "Bo Lind", "abyron": "Ada Byron"}).title == "quay"
    assert [(each.name, len(each.turns)) for each in library.speakers(source)] == [("Bo Lind", 1), ("Ada Byron", 1)]
    assert len(library.mentions("ferry", speaker="Ada")) == 2
    library.remove(source)


def test_the_command_prints_each_source_with_its_count(server):
    assert vidcite("mentions", "lighthouse", "--speaker", "Ines", "--url", server.root).stdout.splitlines() == [
        "Spring planning  1",
        "  00:12  Ines Varga: The lighthouse lantern needs new glass before winter.",
        "Summer call  1",
        "  00:12  Ines Varga: A glazier has seen the Lighthouse's lantern.",
        "2 mentions in 2 sources.",
    ]
    found = vidcite_json("mentions", "tents", VIDCITE_HOME=server.core.home)
    assert (found["total"], len(found["citations"]), found["next_cursor"]) == (3, 3, None)
