"""Checking a language model's claims against the sentences that they cite, with the real models."""

import pytest
from typer.testing import CliRunner

from tests.support import writing
from tests.support.claude import Block, Reply, calling, pointer, search_results
from tests.support.course import says
from tests.support.lessons import BREAD, PENDULUM, add_lessons, moment, source
from tests.support.server import serving
from vidcite import Library
from vidcite.adapters.language_models.claude_chat import ClaudeChat
from vidcite.cli import app
from vidcite.domain.evidence import Keyframe, Passage, Sentence

HEAVY = "The pendulum has a weight of 15 kg."
LONG = "The length of the cable is five metres."
INVENTED = "The pendulum was a gift from the mayor."
DOUBT = "The cited text may not say this"


@pytest.fixture
def answer(claude):
    """Claude writes each claim, and cites the pieces at its positions."""

    def answer(*claims, pieces=PENDULUM, others=(), of=None, **ending):
        blocks = [Block(f"{text} ", [pointer(0, at, at + 1) for at in positions]) for text, *positions in claims]
        claude.script(Reply(blocks, **ending))
        return writing.answer(ClaudeChat(claude.claude()), [moment(pieces, of=of), *others])

    return answer


def verdicts(response):
    return [(each.supported, *(response.citations[n - 1].quote for n in each.citations)) for each in response.claims]


@pytest.mark.parametrize(
    ("claim", "at", "supported"),
    [
        (HEAVY, 2, True),
        ("fifteen kilograms", 2, True),
        ("Because energy is conserved, the ball can't rise above its starting point.", 7, True),
        (INVENTED, 1, False),
        (f"{HEAVY} {INVENTED}", 2, False),
        ("No. It weighs 15 kg.", 2, True),
        ("Energy is not conserved.", 7, False),
        ("The ball comes back higher than it started.", 7, False),
    ],
)
def test_a_paraphrase_passes_and_what_is_miscited_invented_or_negated_is_flagged(answer, claim, at, supported):
    response = answer((claim, at))
    assert verdicts(response) == [(supported, PENDULUM[at])]
    assert response.confidence == 0.9 * supported


def test_a_claim_may_name_the_speaker_and_draw_on_several_sentences(answer):
    said = [Sentence("I will book the hall.", 0, 2, "Ana"), Sentence("And I'll ring the caterer.", 2, 4, "Bo")]
    claims = ("Ana will book the hall, and Bo will call the caterer.", 0, 1), ("Bo will book the hall.", 0)
    assert [each.supported for each in answer(*claims, pieces=said).claims] == [True, False]


def test_a_pointer_at_the_wrong_source_is_moved_to_the_one_that_says_it(answer):
    response = answer(("The oven is heated to 230 degrees.", 4), others=[moment(BREAD, of=source("bread"))])
    assert (verdicts(response), response.citations[0].title) == ([(True, BREAD[4])], "bread")


def test_a_citation_takes_in_the_sentence_before_if_that_has_the_name_or_the_number(answer):
    said = ["Next is proposal 4471, by Marta Lindqvist.", "She withdrew it on Monday.", "Lunch is late."]
    response = answer(("Marta Lindqvist withdrew proposal 4471.", 1), pieces=said)
    assert (verdicts(response), response.claims[0].unsupported_numbers) == ([(True, " ".join(said[:2]))], [])


def test_a_number_in_a_name_may_be_said_anywhere_in_the_source_but_a_quantity_must_be_cited(answer):
    said = ["Next is RFC-4471.", *BREAD, "It only affects writes."]
    claims = [(f"{subject} only affects writes.", 7) for subject in ("RFC-4471", "RFC-9000", "For 230 users it")]
    assert [each.unsupported_numbers for each in answer(*claims, pieces=said).claims] == [[], ["9000"], ["230"]]


def test_a_claim_may_give_its_sources_day_and_no_other(answer):
    march = source(recorded_at="2025-03-14T10:00:00Z")
    claims = [(f"On March {day}, the pendulum was said to weigh 15 kg.", 2) for day in (14, 21)]
    assert [each.unsupported_numbers for each in answer(*claims, of=march).claims] == [[], ["21"]]


@pytest.mark.parametrize("at", [1, 3, 7])
def test_a_wrong_pointer_is_moved_before_its_citation_is_streamed(answer, at):
    response = answer((HEAVY, at), (LONG, 4))
    assert verdicts(response) == [(True, PENDULUM[2]), (True, PENDULUM[4])]
    assert (response.claims[0].unsupported_numbers, response.citations[0].timestamp_range.start_time) == ([], 12)


@pytest.mark.parametrize("order", [1, -1])
def test_moving_one_claims_pointer_leaves_another_that_cites_the_same_sentence(answer, order):
    response = answer(*[(LONG, 4), ("One swing lasts about 4.5 seconds.", 4)][::order])
    assert verdicts(response) == [(True, PENDULUM[4]), (True, PENDULUM[5])][::order]


def test_a_pointer_that_holds_stays_though_its_neighbour_has_the_very_word(answer):
    assert verdicts(answer(("Heavy.", 2))) == [(True, PENDULUM[2])]


def test_a_pointer_stays_if_the_next_sentence_only_shares_the_words(answer):
    assert verdicts(answer(("The cable is not five metres long.", 3))) == [(False, PENDULUM[3])]


@pytest.mark.parametrize("piece", [lambda text: Passage(text, 1, "1", 0, len(text)), lambda text: Keyframe(0, 9, text)])
def test_support_is_found_at_the_end_of_more_text_than_the_model_reads(answer, piece):
    pieces = [piece(" ".join([*BREAD * 8, PENDULUM[2]]))]
    assert answer((HEAVY, 0), pieces=pieces).claims[0].supported


@pytest.mark.parametrize(
    ("claim", "said"),
    [
        ("Das Pendel wiegt fünfzehn Kilogramm.", PENDULUM[2]),
        (HEAVY, "El péndulo pesa quince kilos."),
        ("振り子は重い。", "Hi."),
    ],
)
def test_other_languages_are_left_unchecked(answer, claim, said):
    response = answer((claim, 0), pieces=[said])
    assert (verdicts(response), response.notice) == ([(None, said)], None)


def test_what_a_model_wrote_before_it_failed_is_checked_and_the_quotes_after_it_are_not(answer):
    response = answer((HEAVY, 3), (INVENTED, 1), stop_reason="refusal")
    assert verdicts(response) == [(True, PENDULUM[2]), (False, PENDULUM[1]), (None, PENDULUM[0])]


def invents(request):
    [(number, at)] = [
        (number, at)
        for number, result in enumerate(search_results(request))
        for at, block in enumerate(result["content"])
        if block["text"] == PENDULUM[2]
    ]
    return Reply([Block(f"{text} ", [pointer(number, at, at + 1)]) for text in (HEAVY, INVENTED)])


def test_the_flag_is_streamed_cached_stored_exported_and_printed(home, claude):
    add_lessons(home)
    claude.script(invents)
    question, warning = "How heavy is the pendulum?", f"{DOUBT}: “{INVENTED}”"
    with serving(home) as server:
        streamed = server.post("chat", json={"question": question})
        assert '"supported":false' in streamed.text.replace(" ", "")
        path = f"conversations/{streamed.headers['X-Conversation-Id']}"
        stored, cached = server.get(f"{path}/messages").json(), Library(url=server.root).ask(question)
        assert [each["supported"] for each in stored["messages"][1]["claims"]] == [True, False]
        assert (cached.cached, [each.supported for each in cached.claims]) == (True, [True, False])
        assert warning in server.get(f"{path}/export", params={"format": "markdown"}).text
        assert server.get(f"{path}/export", params={"format": "json"}).json()["messages"][1]["warnings"] == [warning]
    assert warning in " ".join(CliRunner().invoke(app, ["ask", question]).stdout.split())


@pytest.mark.parametrize("model", ["nobody/not-downloaded", "cross-encoder/ms-marco-MiniLM-L6-v2"])
def test_without_the_model_the_answer_comes_with_a_notice_and_is_not_cached(home, claude, monkeypatch, model):
    add_lessons(home)
    claude.script(invents)
    monkeypatch.setenv("VIDCITE_ENTAILMENT_MODEL", model)
    library = Library()
    _, again = (library.ask("How heavy is the pendulum?") for _ in range(2))
    assert ([each.supported for each in again.claims], again.model_failed, again.cached) == ([None, None], False, False)
    assert again.answer.endswith(again.notice)
    assert again.notice.startswith("The claims were not checked")
    assert "VIDCITE_ENTAILMENT_MODEL" in again.notice


def test_a_chat_tells_as_ask_does_that_its_answer_was_cached(home, claude):
    add_lessons(home)
    claude.script(invents)
    library = Library()
    assert [library.chat("How heavy is the pendulum?").cached for _ in range(2)] == [False, True]


def test_notes_taken_without_the_model_are_checked_once_it_is_there(home, claude, monkeypatch):
    pendulum, _ = add_lessons(home)
    lines = [{"text": HEAVY, "sentences": [4]}, {"text": INVENTED, "sentences": [2]}]
    claude.script(says({"summary": lines, "titles": [{"chapter": 1, "title": "Pendulum"}]}))
    with monkeypatch.context() as offline:
        offline.setenv("VIDCITE_ENTAILMENT_MODEL", "nobody/not-downloaded")
        unchecked = Library().notes(pendulum)
        assert [each.supported for each in unchecked.summary] == [None, None]
        assert unchecked.notice.startswith("The notes were not checked")
    library, calls = Library(), len(claude.requests)
    notes = library.notes(pendulum)
    assert [(each.supported, notes.citations[each.citations[0] - 1].quote) for each in notes.summary] == [
        (True, PENDULUM[2]),
        (False, PENDULUM[1]),
    ]
    assert library.notes(pendulum, "markdown").count(DOUBT) == 1
    assert DOUBT in " ".join(CliRunner().invoke(app, ["notes", "pendulum"]).stdout.split())
    assert len(claude.requests) == calls
    claude.script(calling("notes"))
    assert [each.supported for each in library.ask("Summarise it", sources=pendulum).claims] == [True, False]
    assert len(claude.requests) == calls + 1
