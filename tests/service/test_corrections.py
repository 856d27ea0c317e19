"""Correcting transcripts, in this process and through a server."""

import json
from itertools import count

import httpx2
import pytest
from typer.testing import CliRunner

from tests.support.captions import write_vtt
from tests.support.server import serving
from vidcite import InvalidInputError, Library, NotFoundError
from vidcite.cli import app

MONDAY = ("Tim Bako opens the call.", "The fork ships in March.", "Bako thanks Tim Bayko.")
TUESDAY = ("Honey bees dance.", "Ask bako about the testnet.")
_names = (f"library-{number}" for number in count())


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served"), rate_limit=10_000) as client:
        yield client


@pytest.fixture(params=["service", "client"])
def library(request, server, tmp_path):
    name = next(_names)
    Library(name, home=server.core.home).add(
        write_vtt(tmp_path / "monday.vtt", *MONDAY), write_vtt(tmp_path / "tuesday.vtt", *TUESDAY)
    )
    if request.param == "service":
        return Library(name, home=server.core.home)
    return Library(name, url=server.root, key=server.core.keys.create(name, "admin")[1])


def texts(library, source):
    return tuple(sentence.text for sentence in library.transcript(source))


def test_a_correction_is_previewed_made_found_and_undone(library):
    before = library.transcript("monday")
    preview = library.correct("bako", "Beiko", preview=True)
    assert (preview.count, preview.sources, preview.id) == (3, 2, None)
    assert (preview.sentences[0].before, preview.sentences[0].after) == (MONDAY[0], "Tim Beiko opens the call.")
    assert [(each.text, each.count) for each in preview.similar] == [("Bayko", 1)]
    assert (texts(library, "monday"), library.corrections()) == (MONDAY, [])

    first = library.correct("bako", "Beiko")
    assert (first.count, library.correct("Bayko", "Beiko").count) == (3, 1)
    after = library.transcript("monday")
    assert [each.text for each in after] == ["Tim Beiko opens the call.", MONDAY[1], "Beiko thanks Tim Beiko."]
    assert [each.original for each in after] == [MONDAY[0], None, MONDAY[2]]
    assert [(w.start_time, w.end_time) for s in after for w in s.words] == [
        (w.start_time, w.end_time) for s in before for w in s.words
    ]
    assert all("Beiko" in found.quote for found in library.search("Beiko", limit=2))
    assert library.mentions("Bako") == []

    library.undo(first.id)
    assert texts(library, "monday")[2] == "Bako thanks Tim Beiko."
    assert library.undo().find == "Bayko"
    assert (library.transcript("monday"), library.check().problems) == (before, [])
    with pytest.raises(NotFoundError, match="no corrections to undo"):
        library.undo()


def test_an_old_citation_keeps_its_quote_and_still_opens(library, server):
    asked = library.chat("Who opens the call?", sources=["monday"])
    library.correct("Bako", "Beiko")
    (old, *_) = library.messages(asked.conversation_id)[-1].citations
    assert ("Tim Bako" in old.quote, old.source_state) == (True, "current")
    assert "Tim Beiko opens" in httpx2.get(old.source_urls["transcript"], trust_env=False).text
    (new, *_) = library.ask("Who opens the call?", sources=["monday"]).citations
    assert ("Tim Beiko" in new.quote, new.chunk_ids) == (True, old.chunk_ids)


def test_only_a_correction_of_the_whole_library_reaches_what_is_added_later(library, tmp_path):
    assert library.correct("Bako", "Beiko", sources=["tuesday"]).count == 0
    assert library.correct("bako", "Beiko", sources=["tuesday"]).count == 1
    assert library.correct("test net", "testnet").id == library.correct("test net", "testnet").id
    library.add(write_vtt(tmp_path / "friday.vtt", "Bako starts the test net."))
    assert (texts(library, "monday"), texts(library, "friday")) == (MONDAY, ("Bako starts the testnet.",))
    library.remove("tuesday")
    assert [each.find for each in library.corrections()] == ["test net"]


def test_a_reworded_sentence_outlasts_a_reindex_and_the_undoing_of_an_earlier_correction(library):
    earlier = library.correct("March", "May")
    sentence = library.reword("monday", "00:02", "The upgrade  ships\nin June.")
    assert (sentence.text, sentence.original) == ("The upgrade ships in June.", MONDAY[1])
    assert (sentence.start_time, sentence.end_time) == (2, 4)
    library.undo(earlier.id)
    library.reindex()
    assert "ships in June" in library.search("upgrade")[0].quote
    with pytest.raises(NotFoundError, match="Nothing is said at 01:30"):
        library.reword("monday", 90, "Late.")
    with pytest.raises(InvalidInputError, match="blank"):
        library.reword("monday", 0, " ")
    with pytest.raises(InvalidInputError, match="blank"):
        library.correct(" ", "x")


def test_over_http_a_stale_edit_and_a_key_that_only_asks_are_refused(server, tmp_path):
    (source,) = Library(home=server.core.home).add(write_vtt(tmp_path / "monday.vtt", *MONDAY))
    server.headers["X-Api-Key"] = server.core.keys.create("default", "write")[1]
    assert server.post("corrections", json={"find": "Bako", "replace": "Beiko"}).json()["count"] == 2
    stale = server.patch(f"sources/{source.id}/sentences/0", json={"text": "Hello.", "was": MONDAY[0]})
    assert (stale.status_code, "Tim Beiko opens" in stale.json()["detail"]) == (409, True)
    assert server.patch(f"sources/{source.id}/sentences/-1", json={"text": "Hello."}).status_code == 404
    asking = {"X-Api-Key": server.core.keys.create("default", "ask")[1]}
    assert server.post("corrections", json={"find": "a", "replace": "b"}, headers=asking).status_code == 403


def test_the_commands_correct_list_and_undo(home, tmp_path):
    def run(*words):
        return CliRunner().invoke(app, words, catch_exceptions=False).stdout

    Library().add(write_vtt(tmp_path / "monday.vtt", *MONDAY))
    assert "Would change 2 places in 1 source.\nNear spellings: Bayko (1)" in run(
        "correct", "bako", "Beiko", "--preview"
    )
    made = json.loads(run("correct", "bako", "[b]Beiko", "--source", "monday", "--json"))
    assert "Now: It ships." in run("reword", "monday", "0:02", "It ships.")
    assert "'bako' -> '[b]Beiko' in monday" in run("corrections")
    assert "Undone: 'bako'" in run("undo", made["id"][:8])
    assert texts(Library(), "monday") == (MONDAY[0], "It ships.", MONDAY[2])
