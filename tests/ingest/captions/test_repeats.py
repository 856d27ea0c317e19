import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidcite.ingest.captions import read_captions
from vidcite.ingest.sentences import make_sentences


def cues(*blocks):
    body = "".join(f"00:{start:06.3f} --> 00:{end:06.3f}\n{text}\n\n" for start, end, text in blocks)
    return read_captions(f"WEBVTT\n\n{body}".encode()).cues


def said(*blocks):
    return [(cue.text, cue.start_time, cue.end_time) for cue in cues(*blocks)]


def test_rolling_captions_give_each_line_once_with_its_first_times():
    assert said((1, 3, "A"), (3, 3.01, "A"), (3.01, 5, "A\nB")) == [("A", 1, 3), ("B", 3.01, 5)]


def test_captions_that_roll_through_three_rows_give_each_line_once():
    found = said((1, 2, "one"), (2, 3, "one\ntwo"), (3, 4, "one\ntwo\nthree"), (4, 5, "two\nthree\nfour"))
    assert found == [("one", 1, 2), ("two", 2, 3), ("three", 3, 4), ("four", 4, 5)]


def test_rolling_captions_keep_their_word_times():
    found = cues(
        (1, 3, " \nthe<00:00:01.500><c> tide</c>"),
        (3, 3.01, "the tide\n "),
        (3.01, 5, "the tide\nthe<00:00:03.400><c> moon</c>"),
        (5, 5.01, "the moon\n "),
    )
    words = [(word.text, word.start_time) for sentence in make_sentences(found, None) for word in sentence.words]
    assert words == [("the", 1), ("tide", 1.5), ("the", 3.01), ("moon", 3.4)]


def test_a_line_said_twice_in_rolling_captions_stays_twice():
    found = said((1, 2, " \nno"), (2, 2.01, "no\n "), (2.01, 3, "no\nno"), (3, 3.01, "no\n "))
    assert found == [("no", 1, 2), ("no", 2.01, 3)]


def test_a_cue_whose_first_line_is_a_space_keeps_its_words_and_start():
    assert said((1, 3, " \nstill here")) == [("still here", 1, 3)]


def test_words_really_said_twice_stay():
    (sentence,) = make_sentences(cues((1, 2, "never say"), (2, 3, "say never")), None)
    assert sentence.text == "never say say never"
    assert len(said((1, 2, "Go!"), (2, 3, "Go!"), (3, 4, "Go!"))) == 3


def test_a_refrain_in_ordinary_captions_stays():
    found = said((1, 2, "Heave,\nho!"), (2, 3, "ho!\nand up"), (3, 4, "she"), (4, 5, "rises."))
    assert [text for text, *_ in found] == ["Heave, ho!", "ho! and up", "she", "rises."]


def test_bilingual_captions_give_sentences_in_each_language():
    found = cues((1, 2, "月亮牵引着\nThe moon pulls"), (2, 3, "大海。\nthe sea."))
    assert [sentence.text for sentence in make_sentences(found, None)] == [
        "月亮牵引着大海。",
        "The moon pulls the sea.",
    ]


FRENCH = ("La lanterne du phare a besoin", "de verre neuf avant l’hiver.")
ENGLISH = ("The lighthouse lantern needs", "new glass before the winter.")


def test_two_languages_in_one_script_give_sentences_in_each():
    found = cues((1, 2, f"{ENGLISH[0]}\n{FRENCH[0]}"), (2, 3, f"new glass\nbefore the winter.\n{FRENCH[1]}"))
    assert [sentence.text for sentence in make_sentences(found, None)] == [" ".join(ENGLISH), " ".join(FRENCH)]


@pytest.mark.parametrize(
    "lines",
    [FRENCH, ENGLISH, ("Svjetionik treba novo staklo", "prije nego što dođe zima."), ("Okay, okay,", "si, si.")],
)
def test_wrapped_lines_in_one_language_stay_together(lines):
    found = cues(*((start, start + 3, "\n".join(lines)) for start in (1, 9, 17)))
    assert [cue.text for cue in found] == [" ".join(lines)] * 3


STEPS = {
    "underlined": lambda words, at: [*words[:at], f"<u>{words[at]}</u>", *words[at + 1 :]],
    "coloured so far": lambda words, at: ["<c.yellow>", *words[: at + 1], "</c>", *words[at + 1 :]],
    "tags lost": lambda words, at: words,
    "growing": lambda words, at: words[: at + 1],
}


@given(
    st.sampled_from(sorted(STEPS)),
    st.lists(st.lists(st.sampled_from(["tide", "a", "harbour", "no"]), min_size=4, max_size=9), min_size=1, max_size=5),
    st.sampled_from(["", "[SPEAKER_00]: "]),
    st.booleans(),
)
def test_a_line_that_is_shown_again_for_each_word_is_given_once(style, lines, label, shown_between_words):
    blocks, expected, clock = [], [], 0
    for number, words in enumerate(lines):
        words, start = [f"Line{number}", *words], clock
        for at in range(len(words)):
            if at and shown_between_words and style != "growing":
                blocks.append((clock / 100, (clock := clock + 6) / 100, label + " ".join(words)))
            blocks.append((clock / 100, (clock := clock + 35) / 100, label + " ".join(STEPS[style](words, at))))
        expected.append((" ".join(words), start / 100, clock / 100))
    assert said(*blocks) == expected


def test_a_highlighted_line_that_is_said_twice_stays_twice():
    words = ["Thank", "you", "very", "much."]
    steps = [(n / 4, (n + 1) / 4, " ".join(STEPS["underlined"](words, n % 4))) for n in range(8)]
    assert said(*steps) == [("Thank you very much.", 0, 1), ("Thank you very much.", 1, 2)]
