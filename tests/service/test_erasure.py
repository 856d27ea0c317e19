"""Removing a source erases its words from conversations, in this process and through a server."""

import pytest
from typer.testing import CliRunner

from tests.support.captions import write_vtt
from tests.support.server import serving
from vidcite import Library
from vidcite.bootstrap import open_core
from vidcite.cli import app
from vidcite.conversations.erasure import ERASED
from vidcite.domain.access import LOCAL_USER, Caller, Role
from vidcite.domain.answers import Claim, Highlight, Step
from vidcite.domain.conversations import time_ordered_id

SECRETS = " 4471", "Quillfeather", "Burglary"  # Without the space, an id may have those digits.
CODE, BEES = "What is the code of the side door?", "How many eggs does a queen bee lay?"


@pytest.fixture
def library(tmp_path):
    said = "<v Quillfeather>The code of the side door is 4471.", "<v Quillfeather>Nobody may write 4471 down."
    (library := Library()).add(write_vtt(tmp_path / "door.vtt", *said), title="Burglary drill")
    library.add(write_vtt(tmp_path / "bees.vtt", "A queen bee lays two thousand eggs a day."))
    return library


def left_in(home):
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    return [secret for secret in SECRETS if secret.encode() in stored]


def test_nothing_of_a_removed_source_stays_in_the_library_or_an_export(library, home):
    chat = library.chat(CODE).conversation_id
    for question in BEES, "Who painted the side door green?", "Where is the door mentioned?":
        library.chat(question, conversation_id=chat)
    library.ask(CODE)
    before = library.messages(chat)
    assert left_in(home) == list(SECRETS)
    with serving(home) as client:
        client.delete(f"sources/{library.source('door').id}").raise_for_status()
        exported = client.get(f"conversations/{chat}/export").text
    assert (left_in(home), "its words were erased" in exported) == ([], True)
    question, erased, _, other, *_ = library.messages(chat)
    assert (question, other.content) == (before[0], before[3].content)
    assert (erased.content.startswith(f"{ERASED} [1]"), erased.highlights) == (True, [])
    assert {(each.erased, each.source_state, each.quote) for each in erased.citations} == {(True, "removed", "")}


def test_quotes_stay_when_asked_for(library):
    chat = library.chat(CODE).conversation_id
    assert CliRunner().invoke(app, ["remove", "door", "--keep-quotes"]).exit_code == 0
    (citation, *_) = (answer := library.messages(chat)[1]).citations
    assert ("4471" in answer.content, "4471" in citation.quote, citation.erased) == (True, True, False)


def written(answer, *parts):
    """The answer as a model might write it, from each claim's words and the citations behind it."""
    content, claims, citations = "", [], []
    for words, cited in parts:
        numbers = list(range(len(citations) + 1, len(citations) + len(cited) + 1))
        claims.append(Claim(start_index=len(content), end_index=len(content) + len(words), citations=numbers))
        content += f"{words} {''.join(f'[{number}] ' for number in numbers)}"
        citations += cited
    fields = {"id": time_ordered_id(), "content": content, "claims": claims, "citations": citations, "highlights": []}
    return answer.model_copy(update={**fields, "metadata": answer.metadata.model_copy(update={"model": "a model"})})


def test_of_a_models_answer_only_what_rests_on_other_sources_stays(library, home):
    chat = library.chat(CODE).conversation_id
    library.chat(BEES, conversation_id=chat)
    _, door, _, bees = library.messages(chat)
    conversations = open_core().conversations
    stored = conversations.messages(Caller("default", Role.ADMIN, LOCAL_USER), chat)
    mixed = written(door, ("It is 4471.", door.citations[:1]), ("Queens lay a lot.", bees.citations[:1]))
    start = mixed.content.index("a lot")
    steps, highlights = (
        [Step(tool="search", text="Searched for 4471")],
        [Highlight(start_index=start, end_index=start + 5)],
    )
    stored.add(mixed.model_copy(update={"highlights": highlights, "steps": steps}))
    stored.add(written(bees, ("Queens lay a lot.", bees.citations[:1]), ("As I said, it is 4471.", [])))
    library.remove("door")
    *_, mixed, repeated = library.messages(chat)
    assert (mixed.content, repeated.content) == (
        f"{ERASED} [1] Queens lay a lot. [2]",
        f"Queens lay a lot. [1] {ERASED}",
    )
    ranges = *mixed.claims, *mixed.highlights
    assert [mixed.content[each.start_index : each.end_index] for each in ranges] == [
        ERASED,
        "Queens lay a lot.",
        "a lot",
    ]
    assert left_in(home) == []


def test_an_answer_that_is_stored_after_the_removal_is_erased_and_one_of_the_source_added_again_is_not(
    library, home, tmp_path, monkeypatch
):
    monkeypatch.setenv("VIDCITE_CACHE_SECONDS", "0")
    removals = [lambda: library.remove("door")]
    late = Library().chat(CODE, on_text=lambda text: removals and removals.pop()())
    assert ("4471" in late.answer, left_in(home)) == (True, [])
    library.add(tmp_path / "door.vtt")
    assert "4471" in library.messages(library.chat(CODE).conversation_id)[1].content
    assert library.messages(late.conversation_id)[1].citations[0].source_urls == {}


def test_quotes_stay_when_a_client_asks_for_that(library, home):
    chat = library.chat(CODE).conversation_id
    with serving(home) as client:
        Library(url=client.root).remove("door", keep_quotes=True)
    assert "4471" in library.messages(chat)[1].citations[0].quote
