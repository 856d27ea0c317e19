"""Every use case gives the same results in this process and through a server."""

import inspect
import json
import re
from datetime import UTC, datetime
from uuid import uuid4

import pytest

from tests.support.media import SAMPLE_SCRIPT, tone, write_recording
from tests.support.server import serving
from vidcite import AnswerEvent, CitationEvent, InvalidInputError, Library, NotFoundError, TextEvent
from vidcite.service import SUBJECTS

QUESTION = "What causes the tides?"
LINK = "https://www.youtube.com/watch?v=abcdefghijk"


@pytest.fixture(scope="module", params=["service", "client"])
def library(request, tmp_path_factory):
    """It holds the source "tides", which the tests leave as it is."""
    home = tmp_path_factory.mktemp("home")
    if request.param == "service":
        (library := Library(home=home)).add(SAMPLE_SCRIPT, title="tides")
        yield library
        return
    with serving(home, rate_limit=10_000) as server:
        library = Library(url=server.root, key=server.core.keys.create("default", "admin")[1])
        library.add(SAMPLE_SCRIPT, title="tides")
        yield library


@pytest.fixture
def note(library, tmp_path):
    (path := tmp_path / f"{uuid4()}.md").write_text("# Bread\n\nYeast makes the dough rise.")
    (source,) = library.add(path, recorded_at=datetime(2024, 3, 9, tzinfo=UTC), tags=["food"])
    yield source
    library.remove(source)


@pytest.mark.parametrize("name", SUBJECTS)
def test_a_use_case_without_a_route_needs_no_part_that_a_client_lacks(name):
    subject = getattr(Library(url="http://127.0.0.1:1/").service, name)
    private = {each for each in [*dir(SUBJECTS[name]), *SUBJECTS[name].__dataclass_fields__] if each.startswith("_")}
    for method, function in inspect.getmembers(SUBJECTS[name], inspect.isfunction):
        if method not in private and getattr(getattr(subject, method), "__func__", None) is function:
            used = set(re.findall(r"self\.(\w+)", inspect.getsource(function)))
            assert not used & private, f"Give {method} a route, or override it in client/."


def test_a_mistyped_filter_is_not_ignored(library):
    with pytest.raises(TypeError, match="no filter 'tag'"):
        library.search("moon", tag="food")


def test_a_source_is_added_with_progress_found_and_removed(library, tmp_path):
    (path := tmp_path / "rye.md").write_text("Rye bread is dense.")
    told = []
    (source,) = library.add(path, progress=lambda *each: told.append(each))
    assert {name for name, _, _ in told} == {"rye.md"}
    assert [each.title for each in library.sources()] == ["tides", "rye"]
    assert library.source("RYE.md").id == source.id
    assert library.retry() == []
    library.remove("rye")
    for name in ("rye", source):
        with pytest.raises(NotFoundError):
            library.source(name)


def test_an_edit_changes_what_is_given_and_none_clears(library, note):
    edited = library.update(note, title="Loaves", youtube_url=LINK)
    assert (edited.title, edited.tags, edited.recorded_at, edited.youtube_url) == (
        "Loaves",
        ("food",),
        note.recorded_at,
        LINK,
    )
    assert library.update(note, recorded_at=None).youtube_url == LINK
    cleared = library.update(note, youtube_url=None, tags=[])
    assert (cleared.title, cleared.tags, cleared.recorded_at, cleared.youtube_url) == ("Loaves", (), None, None)


def test_search_ask_and_stream_agree(library, note):
    assert library.search("dough", tags=["food"])[0].source_id == note.id
    *events, last = library.stream(QUESTION, sources=["tides"])
    assert isinstance(last, AnswerEvent)
    assert "".join(each.text for each in events if isinstance(each, TextEvent)) == last.response.answer
    cited = [(each.number, each.citation.id) for each in events if isinstance(each, CitationEvent)]
    assert cited == [(number, each.id) for number, each in enumerate(last.response.citations, 1)] != []
    assert library.ask(QUESTION, sources="tides").answer == last.response.answer
    assert "Moon" in last.response.answer


def test_every_answer_is_counted_and_only_a_chat_is_kept(library):
    answers, conversations = library.analytics().answers, len(library.conversations())
    library.ask(QUESTION)
    list(library.stream(QUESTION))
    library.chat(QUESTION)
    assert (library.analytics().answers, len(library.conversations())) == (answers + 3, conversations + 1)


def test_a_conversation_is_continued_marked_exported_and_deleted(library):
    written = []
    first = library.chat(QUESTION, on_text=written.append)
    conversation = first.conversation_id
    assert "".join(written) == first.answer
    assert library.chat("What is a spring tide?", conversation_id=str(conversation)).conversation_id == conversation
    assert [each.role for each in library.messages(conversation)] == ["user", "assistant"] * 2
    assert library.mark_wrong(conversation, first.message_id).metadata.marked_wrong
    assert "## What is a spring tide?" in library.export_conversation(conversation)
    assert (
        len(json.loads(library.export_conversation(conversation, "json", message_id=first.message_id))["messages"]) == 2
    )
    assert library.reference(conversation, first.message_id, 1).startswith("tides [Transcript]")
    library.delete_conversation(conversation)
    with pytest.raises(NotFoundError):
        library.chat("Why?", conversation_id=conversation)


def test_a_transcript_chapters_and_a_map_are_read(library):
    sentences = library.transcript("tides")
    assert sentences[1].text in library.transcript("tides", "srt")
    assert sentences[1].start_time > 0
    assert library.chapters("tides")[0].title in library.chapters("tides", "vtt")
    node = library.mindmap("tides").children[0]
    assert node.label in library.export_mindmap("tides")
    assert library.explain("tides", node).answer == library.explain("tides", node.label).answer != ""


def test_a_clip_is_saved(library, tmp_path):
    write_recording(talk := tmp_path / "talk.m4a", sound=tone(3))
    talk.with_suffix(".vtt").write_text("WEBVTT\n\n00:00.000 --> 00:02.000\nHello there.\n")
    library.add(talk)
    assert library.clip("talk", 0, "0:02", output=tmp_path / "a.mp3").quote == "Hello there."
    assert (tmp_path / "a.mp3").read_bytes().startswith(b"ID3")
    with pytest.raises(InvalidInputError, match="can't be written"):
        library.clip("talk", 0, 2, output=tmp_path / "missing" / "a.mp3")
    library.remove("talk")


def test_reindex_counts_the_sources(library):
    assert library.reindex() == 1
    assert library.search("moon")


@pytest.mark.parametrize(
    "call",
    [
        lambda library: library.search(" "),
        lambda library: library.search("moon", limit=0),
        lambda library: library.ask("", sources="tides"),
        lambda library: library.stream("x" * 3000),
        lambda library: library.chat("Why?", conversation_id="7"),
        lambda library: library.transcript("tides", "doc"),
        lambda library: library.clip("tides", 0, 2),
        lambda library: library.mindmap("tides", depth=9),
        lambda library: library.explain("tides", "no such label"),
        lambda library: library.update("tides", title=" "),
        lambda library: library.update("tides", youtube_url="https://example.com/"),
        lambda library: library.analytics(0),
    ],
)
def test_bad_input_is_refused_at_once(library, call):
    with pytest.raises(InvalidInputError):
        call(library)
