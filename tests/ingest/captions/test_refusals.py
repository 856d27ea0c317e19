from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.ingest.captions.test_formats import FILES, MARKED, text_of
from vidcite.domain.errors import InvalidInputError, LimitExceededError
from vidcite.domain.limits import MAX_CAPTION_BYTES
from vidcite.ingest.captions import NotCaptionsError, read_captions
from vidcite.ingest.sentences import make_sentences

PROSE = "The harbour dries out twice a day, and the boats lie on the mud until the water comes back. " * 4
LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))

BROKEN = {
    "empty": ("", "empty"),
    "blank": (" \n\n", "empty"),
    "no cues": ("WEBVTT\n\nNOTE nothing\n", "no words"),
    "garbled timings": ("WEBVTT\n\nsoon --> later\nHello\n", "no words"),
    "one damaged timing": ("1\n00:00:01,000 --> 00:00:02,000\nHi\n\n2\n00:0O:03,000 --> 00:00:04,000\nHo\n", "Line 6"),
    "only damaged timings": ("1\nsoon --> later\nHello\n", "Line 2"),
    "a cell that is no time": ("start,text\n1,Hi\n2,Ho\nn/a,Ha\n", "'n/a'"),
    "cut-off JSON": ('{"segments": [{"start": 1, "end": 2, "te', "cut short"),
    "other JSON": ('{"name": "package", "version": "1.0"}', "not a transcript"),
    "missing field": ('{"segments": [{"text": "Hello"}]}', "'start' is missing"),
    "wrong kind of field": ('{"segments": [{"text": 5, "start": 1, "end": 2}]}', "damaged"),
    "nested arrays": ("[" * 100_000, "nested"),
    "nested objects": ('{"a":' * 100_000, "nested"),
    "cut-off XML": ('<transcript><text start="1">Hel', "cut short"),
    "other XML": ('<?xml version="1.0"?><svg/>', "neither TTML"),
    "nested XML": ("<tt><body>" + "<div>" * 50_000 + "</div>" * 50_000 + "</body></tt>", "nested"),
    "entity bomb": (f'<!DOCTYPE t [<!ENTITY e0 "ha">{LAUGHS}]><transcript><text>&e9;</text></transcript>', "entities"),
    "external entity": ('<?xml version="1.0"?><!DOCTYPE t [<!ENTITY x SYSTEM "notes.txt">]><tt>&x;</tt>', "entities"),
    "absurd WebVTT": ("WEBVTT\n\n00:01.000 --> 99999999:00:00.000\nHello\n", "hours"),
    "absurd SRT": ("1\n100:00:01,000 --> 100:00:02,000\nHello\n", "hours"),
    "absurd ASS": ("[Events]\nDialogue: 0,0:00:01.00,999:00:02.00,Default,,0,0,0,,Hello\n", "hours"),
    "absurd marks": ("[00:01] Hello.\n[9999:00:00] Goodbye.\n", "hours"),
    "negative": ('[{"text": "Hello", "start": -50, "duration": 1}]', "hours"),
    "not a number": ('[{"text": "Hello", "start": NaN, "duration": 1}]', "hours"),
    "infinite": ('<transcript><text start="1" dur="1e999">Hello</text></transcript>', "hours"),
}
DOCUMENTS = {
    "prose": PROSE,
    "times in a sentence": f"We met at 10:30 and left at [11:45] sharp. {PROSE}",
    "a few lines that start with times": f"# Harbour\n\n{PROSE}\n\n1:15 is the best part.\n\n{PROSE}\n\n2:40 too.\n",
    "notes on a video": f"# Notes\n\n{PROSE}\n\n## Moments\n\n- [00:30] the mud\n- [05:10] boats\n\n## End\nGood.",
    "notes that open with times": f"# Notes\n- 00:30 the mud\n- 05:10 the boats\n\n## Thoughts\n\n{PROSE}\n\n{PROSE}",
    "a list of moments": "# Notes\n\n- [00:30] the mud\n- [05:10] the boats\n",
    "a short review": "Good talk. At [12:30] she shows the mud, and at [15:10] the boats.",
    "agenda": "Agenda\n09:00 Welcome\n09:30 Tides of the north\n10:15 Coffee\n",
    "agenda as a table": "Start,End,Content\n09:00,09:30,Welcome\n09:30,10:15,Tides\n",
    "minutes": f"Meeting started 10:02\n{PROSE}\nMeeting closed 11:03\n{PROSE}",
    "diary": "9:12 am Left the harbour.\n11:47 am Saw a seal.\n",
    "verses": f"3:16 {PROSE}\n3:17 {PROSE}\n3:18 {PROSE}\n",
    "an article on SRT": "An SRT cue:\n\n```\n1\n00:00:01,000 --> 00:00:02,000\nHello\n```\n\n" + PROSE,
    "doses": "What we give.\nDrug\tDose\tLimit\nAlpha\t5 mg\t20 mg\nBeta\t10 mg\t40 mg\nAsk the nurse first.",
    "doses in two units": "Alpha 5 mg 2 ml\nAlpha 10 mg 4 ml\nBeta 20 mg 8 ml\nAsk the nurse first.",
    "durations": "Setup 1 hour 5 min\nCarry the chairs in.\nTalk 2 hours 30 min\nLeave time for questions.",
    "a table of figures in prose": f"{PROSE}\nLeast\tMost\tDrug\n5\t20\tAlpha\n10\t40\tBeta\n{PROSE}",
    "a sentence over a mark": "Staff must not wear boots in the hall or on the ward.\nAnn Lee 0:40\nAsk first.",
    "a report that quotes a meeting": f"{PROSE}\n"
    + "".join(f"{name} {at}:07\n{PROSE[:92]}\n" for at, name in enumerate(["Ann Lee", "Bo Ray"] * 2)),
    "opens with a link": "[Tides](tides.md) are regular.\n",
    "opens with a tag": "<p align='center'>Tides</p>\n\nThey are regular.\n",
    "opens with a template": "{{ title }}\n\nThey are regular.\n",
    "opens with a checkbox": "[ ] Check the tide table.\n",
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_caption_file_is_an_error_and_no_document(name):
    content, cause = BROKEN[name]
    with pytest.raises(InvalidInputError, match=cause) as refusal:
        read_captions(content.encode())
    assert not isinstance(refusal.value, NotCaptionsError)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("name", DOCUMENTS)
def test_text_that_is_no_transcript_may_be_a_document(name):
    with pytest.raises(NotCaptionsError):
        read_captions(DOCUMENTS[name].encode())


def test_captions_past_the_limit_are_refused_unread():
    with pytest.raises(LimitExceededError, match="64 MiB"):
        read_captions(bytes(MAX_CAPTION_BYTES + 1))


def test_a_file_that_is_cut_off_in_a_timing_keeps_the_cues_before():
    captions = read_captions(b"1\n00:00:01,000 --> 00:00:02,000\nHello.\n\n2\n00:00:03,000 --> 00:0")
    assert [cue.text for cue in captions.cues] == ["Hello."]


def test_a_cue_that_ends_before_it_starts_keeps_its_words():
    (cue,) = read_captions(b"1\n00:00:05,000 --> 00:00:02,000\nHello.\n").cues
    assert (cue.text, cue.start_time, cue.end_time) == ("Hello.", 5, 5)


@settings(max_examples=400)
@given(
    st.sampled_from([text_of(content) for content in (FILES | MARKED).values()]),
    st.integers(0, 400),
    st.integers(0, 12),
    st.text('0123456789:.,-<>{}[]"&;\\ \nev', max_size=6),
)
def test_a_damaged_file_gives_sane_sentences_or_a_refusal(text, at, removed, inserted):
    at %= len(text)
    with suppress(InvalidInputError):
        for sentence in make_sentences(
            read_captions((text[:at] + inserted + text[at + removed :]).encode()).cues, None
        ):
            assert sentence.words
            assert 0 <= sentence.start_time <= sentence.end_time
