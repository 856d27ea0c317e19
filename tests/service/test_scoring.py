"""`vidcite model test`, against a scripted model."""

import pytest
from typer.testing import CliRunner

from tests.support.model_server import MODEL, Fails, Says, calls, number_of
from vidcite import ConflictError, Library
from vidcite.cli.model import commands
from vidcite.service.scoring import QUIZ

# By a word of the question: what the model searches for, what it says, and the lines that it cites.
SCRIPT = {
    "many cars": ("ferry cars", "She carries forty-eight cars", ["48 cars"]),
    "glaze green": ("glaze green", "Iron does", ["copper filings"]),
    "supplies": ("clay pit", "Dunmore and Halvard", ["Dunmore"]),
    "invented": ("Varnholm glaze", "The teacher did", ["Today we mix"]),
}


def reply(request):
    asked = " ".join(str(each["content"]) for each in request["messages"] if each["role"] == "user")
    if "caterpillars eat" in asked:
        return Fails(400)
    if not (key := next((key for key in SCRIPT if key in asked), None)):
        return Says("NOT FOUND: Nothing.")
    query, words, lines = SCRIPT[key]
    if request["messages"][-1]["role"] != "tool":
        return calls(("search", {"query": query}))
    return Says(f"{words} {''.join(f'[{number_of(request, line)}]' for line in lines)}.")


def only(monkeypatch, *words):
    """All twenty take too long."""
    monkeypatch.setattr(
        QUIZ, "questions", [each for each in QUIZ.questions if any(word in each.text for word in words)]
    )


def test_right_takes_the_words_and_the_places_or_a_refusal_and_the_home_is_left_alone(model_server, home, monkeypatch):
    only(monkeypatch, *SCRIPT, "caterpillars", "Australia")
    model_server.script(reply)
    library = Library()
    before = sorted(home.rglob("*"))
    model, quoting = library.test_model()

    assert [each.question for each in model.answers if each.right] == [
        "How many cars does the new ferry carry?",
        "What is the capital of Australia?",
    ]
    assert [each.question for each in model.answers if each.model_failed] == ["What do the caterpillars eat?"]
    assert (model.model, model.right, len(model.answers)) == (MODEL, 2, 6)
    assert {each.model for each in quoting.answers} == {"extractive"}
    assert quoting.right > model.right
    assert (sorted(home.rglob("*")), library.sources()) == (before, [])


def test_the_command_scores_quoting_alone_where_no_model_is_chosen(monkeypatch):
    only(monkeypatch, "many cars")
    done = CliRunner().invoke(commands, ["model", "test"])
    _, row = done.stdout.splitlines()
    assert row.split()[:5] == ["Quoting", "1", "of", "1", "0"]
    assert "No language model is chosen" in done.stderr


def test_each_expected_place_stands_once_in_the_transcripts():
    text = " ".join(QUIZ.transcripts.values())
    assert {text.count(place) for question in QUIZ.questions for place in question.places} == {1}


def test_a_server_is_not_tested_from_afar():
    with pytest.raises(ConflictError, match="there"):
        Library(url="http://127.0.0.1:1/").test_model()
