import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vidcite.domain.evidence import Cue
from vidcite.ingest.captions import read_captions
from vidcite.ingest.sentences import make_sentences
from vidcite.ingest.transcripts import write_transcript

FORMATS = ["json", "vtt", "srt", "txt"]
SENTENCES = make_sentences([Cue("Tides turn.", 1.5, 3, "Ann"), Cue("Do they?", 3661, 3662.25, "Bo")], None)
AWKWARD = [
    *("<b>", "</i>", "<v X>", "<br>", "&amp;", "&#58;", "&", "<", ">", "-->", "{\\an8}", "{y:i}", "\\N", "\\h", "[br]"),
    *(
        "[00:07]",
        "(0:07)",
        "[1:00:07]",
        "00:00:01,000",
        "12",
        "Note:",
        "Ann:",
        ":",
        "：",
        "-",
        "**",
        "WEBVTT",
        "NOTE",
        "#",
        "|",
    ),
    *("tide", "café", "海", "😀", '"', "(Acme)", ">>", "5 seconds", "```"),
]
awkward = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=4).map(" ".join)


def again(sentences, format):
    return make_sentences(read_captions(write_transcript(sentences, format).encode()).cues, None)


def test_each_format_is_written_as_players_and_people_expect():
    assert write_transcript(SENTENCES, "txt") == "[00:01] Ann: Tides turn.\n[1:01:01] Bo: Do they?\n"
    assert write_transcript(SENTENCES, "srt") == (
        "1\n00:00:01,500 --> 00:00:03,000\nAnn: Tides turn.\n\n2\n01:01:01,000 --> 01:01:02,250\nBo: Do they?\n"
    )
    assert write_transcript(SENTENCES, "vtt").endswith("\n\n01:01:01.000 --> 01:01:02.250\n<v Bo>Do they?\n")
    assert json.loads(write_transcript(SENTENCES, "json"))["sentences"][0]["words"][0] == {
        "text": "Tides",
        "start_time": 1.5,
        "end_time": 2.25,
    }


def test_json_comes_back_with_its_word_times():
    assert again(SENTENCES, "json") == SENTENCES


@pytest.mark.parametrize("format", FORMATS)
def test_unpunctuated_sentences_come_back_with_the_same_cuts(format):
    said = "so the water comes in over the sand and then it goes out again now we wait for it to come back".split() * 4
    sentences = make_sentences([Cue(" ".join(said[at : at + 7]), at / 3, (at + 7) / 3) for at in range(0, 84, 7)], None)
    assert [sentence.text for sentence in again(sentences, format)] == [sentence.text for sentence in sentences]


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=250)
@given(st.lists(st.tuples(st.none() | awkward, awkward), min_size=1, max_size=4))
def test_words_times_and_speakers_come_back_whatever_they_hold(format, said):
    sentences = make_sentences([Cue(text, 60 * at, 60 * at + 2, name) for at, (name, text) in enumerate(said)], None)

    def words(sentences):
        return [(s.speaker, int(s.start_time // 60), word.text) for s in sentences for word in s.words]

    found = again(sentences, format)
    assert words(found) == words(sentences)
    if format != "txt":
        assert [(s.start_time, s.end_time) for s in found] == [(s.start_time, s.end_time) for s in sentences]
