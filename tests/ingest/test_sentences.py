from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidcite.domain.evidence import Cue, Word
from vidcite.ingest.sentences import make_sentences

LESSON = [
    "today we are going to look at how the moon moves the water of the sea",
    "so the first thing to do is to draw the earth in the middle of the page",
    "now put the moon on the right and draw an arrow from one to the other",
    "next we'll add the water as a thin ring all the way around the earth",
    "and you can see that it bulges on both of the sides at the same time",
]


def texts(*cues, duration=None):
    return [sentence.text for sentence in make_sentences(cues, duration)]


def machine_cues(sentences, pauses):
    """Seven words a cue, with no word times, whatever pauses fall inside."""
    words, clock = [], 0
    for sentence, pause in zip(sentences, pauses, strict=True):
        for word in sentence.split():
            words.append((word, clock, clock := clock + 0.04 * (len(word) + 4)))
        clock += pause
    groups = [words[at : at + 7] for at in range(0, len(words), 7)]
    return [Cue(" ".join(word for word, *_ in group), group[0][1], group[-1][2]) for group in groups], words


def test_sentences_run_across_cues_and_end_within_them():
    first, second = make_sentences([Cue("The moon pulls", 0, 2), Cue("the sea. It rises.", 2, 6)], None)
    assert (first.text, first.start_time, second.text, second.end_time) == (
        "The moon pulls the sea.",
        0,
        "It rises.",
        6,
    )
    assert 3.5 < first.end_time == second.start_time < 4.5


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee weighed 3.5 kg, e.g. on Fig. 2 of example.com today.", "Was it right?", "Yes!"],
        ["J. R. Smith left the U.S. Navy at 5 p.m. on Monday.", "He moved to the U.K.", "Then he sailed."],
        ['"Why?" she asked.', 'He said, "Go."', "Well... maybe not."],
        ["The answer is 42.", "We chose plan B.", "It worked."],
        ["all in lower case.", "it is cut too."],
        ["Ça va ?", "Il a dit « oui. »", "Très bien !"],
        ["Am 3. Oktober z.B. regnet es.", "Schade."],
        ["هل القمر قريب؟", "نعم هو قريب."],
        ["चाँद पास है।", "समुद्र उठता है।"],
    ],
)
def test_punctuation_ends_sentences_but_abbreviations_and_decimals_do_not(sentences):
    assert texts(Cue(" ".join(sentences), 0, 12)) == sentences


def test_scripts_without_spaces_are_cut_and_joined_without_them():
    found = texts(Cue("月は海を", 0, 2), Cue("引く。「本当？」と聞いた。OK！はい", 2, 8))
    assert found == ["月は海を引く。", "「本当？」と聞いた。", "OK！", "はい"]


def test_unpunctuated_speech_is_cut_where_its_sentences_end():
    cues, _ = machine_cues(LESSON, [0.4] * 5)
    assert texts(*cues) == LESSON


def test_a_pause_hidden_in_a_cue_is_left_between_the_sentences():
    cues, words = machine_cues(LESSON, [0, 8, 0, 0, 0])
    before, after = next(pair for pair in pairwise(make_sentences(cues, None)) if pair[1].text.startswith("now"))
    start = next(start for word, start, _ in words if word == "now")
    assert (before.end_time, after.start_time) == pytest.approx((start - 8, start), abs=0.3)


def test_unpunctuated_speech_in_another_language_gets_sentences_of_ordinary_length():
    cues = [Cue("der mond zieht das wasser immer weiter", 2.5 * at, 2.5 * at + 2.5) for at in range(40)]
    found = texts(*cues)
    assert all(8 <= len(text.split()) <= 45 and not text.endswith(" der") for text in found)


def test_no_sentence_spans_a_long_silence():
    found = make_sentences([Cue("and then we wait", 0, 2), Cue("until it turns.", 12, 14)], None)
    assert [(sentence.start_time, sentence.end_time) for sentence in found] == [(0, 2), (12, 14)]


def test_lasting_music_is_no_part_of_the_sentence_after_it():
    assert texts(Cue("[Music]", 0, 9), Cue("Hello", 9, 10), Cue("(coughs)", 10, 11), Cue("all.", 11, 12)) == [
        "[Music]",
        "Hello (coughs) all.",
    ]


def test_an_endless_sentence_is_cut_at_commas():
    cues = [Cue("the water rises over the sand,", 4 * at, 4 * at + 4) for at in range(9)]
    found = make_sentences([Cue("Look.", 0, 0), *cues, Cue("and stops.", 36, 37)], None)
    assert len(found) == 3
    assert found[1].text.endswith(",")


def test_a_caption_left_on_show_does_not_make_a_long_sentence():
    (sentence,) = make_sentences([Cue("Welcome back, everybody.", 10, 3000)], None)
    assert sentence.end_time <= 40


def test_people_who_talk_over_each_other_keep_their_own_sentences():
    found = make_sentences(
        [Cue("I think we went", 0, 3, "Ann"), Cue("Right.", 1, 2, "Bo"), Cue("too far.", 3, 4, "Ann")], None
    )
    assert [(s.speaker, s.text, s.start_time, s.end_time) for s in found] == [
        ("Ann", "I think we went too far.", 0, 4),
        ("Bo", "Right.", 1, 2),
    ]


def test_a_change_of_speaker_ends_a_sentence():
    assert len(texts(Cue("ready", 0, 1, "Ann"), Cue("yes", 1, 2, "Bo"), Cue("then go", 2, 3, "Ann"))) == 3


def test_a_recognisers_word_times_are_used_also_for_pieces_of_a_word():
    words = (Word(" L", 1, 1.1), Word("'eau", 1.1, 1.4), Word(" monte.", 2, 2.5))
    (sentence,) = make_sentences([Cue(" L'eau monte.", 0, 3, None, words)], None)
    assert sentence.words == (Word("L'eau", 1, 1.4), Word("monte.", 2, 2.5))


def test_captions_that_run_past_the_recording_stop_at_its_end():
    (sentence,) = make_sentences([Cue("The last words are these.", 8, 14), Cue("Too late.", 14, 16)], 10)
    assert (sentence.text, sentence.end_time) == ("The last words are these.", 10)


@given(
    st.lists(
        st.tuples(
            st.lists(st.sampled_from(["so", "the", "tide", "turns.", "Dr.", "why?", "海", "well,"]), max_size=30),
            st.floats(0, 5),
            st.floats(0, 50),
        ),
        max_size=12,
    ),
    st.none() | st.floats(1, 300),
)
def test_sentences_are_verbatim_ordered_and_short(parts, duration):
    cues, clock = [], 0
    for words, gap, length in parts:
        cues.append(Cue(" ".join(words), clock + gap, clock := clock + gap + length + 0.1))
    found = make_sentences(cues, duration)

    written, kept = ("".join("".join(each.text for each in side).split()) for side in (cues, found))
    assert kept == written or (duration is not None and written.startswith(kept))
    assert all(a.start_time <= b.start_time for a, b in pairwise(found))
    for sentence in found:
        assert sentence.end_time - sentence.start_time <= 30.01
        assert sentence.end_time <= (duration or clock + 0.001)
        assert all(sentence.start_time <= w.start_time <= w.end_time <= sentence.end_time for w in sentence.words)
