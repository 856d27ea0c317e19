"""One meeting, as each app and service exports it."""

import json
import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.office import word_file
from vidcite.domain.errors import InvalidInputError
from vidcite.ingest.captions import NotCaptionsError, read_captions
from vidcite.ingest.sentences import make_sentences

TURNS = [
    (2, "Ann Lee", "The harbour dries out twice a day."),
    (9, "Bo van Dijk", "Then the boats lie on the mud, don't they?"),
    (21, "Ann Lee", "They float again after six hours."),
    (65, "Bo van Dijk", "We should paint the hull at low water."),
]


def fields(start, name, text):
    def clock(time):
        return f"{time // 3600:02}:{time // 60 % 60:02}:{time % 60:02}"

    minutes, seconds = divmod(start, 60)
    return {
        "name": name,
        "text": text,
        "s": start,
        "e": start + 4,
        "m": minutes,
        "ss": seconds,
        "short": f"{minutes}:{seconds:02}",
        "long": clock(start),
        "end": clock(start + 4),
        "noon": clock(43190 + start),
        "midnight": clock((86390 + start) % 86400),
        "initial": name[0],
    }


def each(template, before="", after="", turns=TURNS):
    return before + "".join(template.format(**fields(*turn)) for turn in turns) + after


def records(make):
    return [make(start, name, text) for start, name, text in TURNS]


def words(make):
    return [
        make(start + at * 0.4, start + at * 0.4 + 0.4, name, word)
        for start, name, text in TURNS
        for at, word in enumerate(text.split())
    ]


def bare(word):
    return word.strip(".,?")


TEAMS_TOP = "Harbour-20260304_100210-Meeting Recording\nMarch 4, 2026, 2:02PM\n1m 40s\nAnn Lee started transcription\n"
MEET_END = (
    "Transcription ended after 00:01:44\n\nThis editable transcript was computer generated and might contain errors."
)
NAMED = {
    "teams": each("{name}   {short}\n{text}\n", TEAMS_TOP, "Ann Lee stopped transcription"),
    "teams in german": each("{name}   {short}\n{text}\n", "Hafen\n", "Ann Lee Transkription beendet"),
    "teams as markdown": each("![](a.png) **{name}** {short}\n{text}\n\n", "**Harbour**\n\n"),
    "teams on one line": each("{name}   {short}{text}\n"),
    "teams, old word file": each("0:{m}:{ss}.0 --> 0:{m}:{ss}.900\n{name}\n{text}\n"),
    "teams, old vtt": each("0:{m}:{ss}.0 --> 0:{m}:{ss}.900\n<v {name}>{text}</v>\n\n", "WEBVTT\n\n"),
    "teams, pasted": each(
        "{initial}\n{name}\n{m} minutes {ss} seconds{short}\n{name} {m} minutes {ss} seconds\n{text}\n",
        "Transcript. Use arrow keys to navigate.\nAI-generated content may be incorrect\n",
    ),
    "teams, pasted in german": each(
        "{name}\n{m} Minuten {ss} Sekunden{short}\n{name} {m} Minuten {ss} Sekunden\n{text}\n"
    ),
    "teams, pasted with line breaks": each("{name}\n{m} minutes {ss} seconds\n{short}\n{text}\n"),
    "teams, pasted without clocks": each("{name} {m} minutes {ss} seconds\n{text}\n\n"),
    "teams, pasted in french without clocks": each("{name} {m} minute {ss} secondes\n{text}\n", "Transcription\n"),
    "f4, marks before the words": each("#{long}-0# {name}: {text}\n\n", "Harbour\n"),
    "names in brackets": each("1\n{long},000 --> {end},000\n[{name}]: {text}\n\n"),
    "teams, stopped by a listener": each("{name}   {short}\n{text}\n", after="Cy Fox stopped transcription"),
    "otter under its length": each("{name}  {short}\n{text}\n\n", "Tue, Mar 04, 2026 10:02AM • 45:12\n"),
    "webex": each('1 "{name}" (1234)\n{long}.000 --> {end}.000\n{text}\n\n', "WEBVTT\n\n"),
    "names above the times": each("{name}\n{long}\n{text}\n"),
    "names beside the times": each("{short} - {name}\n  {text}\n\n"),
    "otter": each("{name}  {short}  \n{text}\n\n", after="Transcribed by https://otter.ai"),
    "otter with keywords": each("{name}  {short}\n{text}\n\n", "Harbour\nSUMMARY KEYWORDS\n" + "mud, boats\n" * 6),
    "bold names": each("**{name}** ({long}): {text}\n\n"),
    "meet": each("{long}\n \n{name}: {text}\n", "Mar 4, 2026\nHarbour - Transcript\n", MEET_END),
    "meet as markdown": each(
        "### {long} {{#{long}}}\n\n**{name}:** {text}  \n", "## Harbour \\- Transcript\n", f"### {MEET_END}"
    ),
    "premiere": each("{long}:00 - {end}:12\n{name}\n{text}\n\n"),
    "premiere, drop frame": each("00;0{m};{ss:02};00 - 00;0{m};{ss:02};29\n{name}\n{text}\n\n"),
    "premiere's csv": each(
        '"{name}","{long}:00","{end}:12","{text}"\n\n', '"Speaker Name","Start Time","End Time","Text"\n'
    ),
    "premiere's csv in dutch": each('"{name}","{long}:00","{end}:12","{text}"\n', "Spreker,Begintijd,Eindtijd,Tekst\n"),
    "a spreadsheet": each("{s},0;{name};{text};\n", "Harbour;;;\n;;;\nStart (s);Speaker;Text;Remarks\n", ";;;\n"),
    "podcast html": each("<cite>{name}:</cite>\n<time>{short}</time>\n<p>{text}</p>\n"),
    "podcast json": {"segments": records(lambda s, n, t: {"speaker": n, "startTime": s, "endTime": s + 4, "body": t})},
    "podcast json by word": {
        "segments": words(lambda s, e, n, w: {"speaker": n, "startTime": s, "endTime": e, "body": w})
    },
    "teams json": {
        "entries": records(
            lambda s, n, t: {"speakerDisplayName": n, "text": t, "startOffset": f"00:0{s // 60}:{s % 60}"}
        )
    },
    "assemblyai": {
        "audio_duration": 70,
        "utterances": records(lambda s, n, t: {"speaker": n, "start": s * 1000, "end": s * 1000 + 4000, "text": t}),
    },
    "assemblyai's words": {
        "utterances": None,
        "words": words(lambda s, e, n, w: {"speaker": n, "start": round(s * 1000), "end": round(e * 1000), "text": w}),
    },
    "premiere's json": {
        "speakers": [{"id": name[0], "name": name} for _, name, _ in TURNS],
        "segments": records(
            lambda s, n, t: {
                "speaker": n[0],
                "words": [{"text": w, "start": s + at / 2, "duration": 0.5} for at, w in enumerate(t.split())],
            }
        ),
    },
}
UNNAMED = {
    "seconds": each("[{s}.00s -> {e}.00s]  {text}\n"),
    "seconds without a unit": each("[{s}.0 - {e}.0] {text}\n"),
    "minutes and seconds": each("{m}m{ss}s {text}\n"),
    "times under the words": each("{text}\n{short}\n"),
    "times after the words": each("{text} [{short}]\n"),
    "whisper's tsv": each("{s}000\t{e}000\t{text}\n", "start\tend\ttext\n"),
    "whisper's tsv from a spreadsheet": each("{s}000.0\t{e}000.0\t{text}\n", "start\tend\ttext\n"),
    "audacity's labels": each("{s}.000000\t{e}.000000\t{text}\n"),
    "unquoted commas": each("{s},{e},{text}\n", "start,end,text\n"),
    "panopto": each("1\n{long},000 --> {end},000\n{text}\n\n").replace(
        "The h", "[Auto-generated transcript. Edits may have been applied for clarity.]\nThe h"
    ),
    "turboscribe": each(
        "({short}) {text} ", "(Transcribed by TurboScribe.ai. Go Unlimited to remove this message.)\n\n"
    ),
    "json lines": each('{{"start_ms": {s}000, "end_ms": {e}000, "text": "{text}"}}\n'),
    "milliseconds": records(lambda s, n, t: {"offset": s * 1000, "duration": 4000, "text": t}),
    "assemblyai's sentences": {
        "sentences": records(lambda s, n, t: {"start": s * 1000, "end": s * 1000 + 4000, "text": t})
    },
    "openai's words": {
        "text": " ".join(text for *_, text in TURNS),
        "words": words(lambda s, e, n, w: {"word": bare(w), "start": s, "end": e}),
    },
    "openai's words and segments": {
        "segments": records(lambda s, n, t: {"start": s - 1, "end": s + 4, "text": t}),
        "words": words(lambda s, e, n, w: {"word": bare(w), "start": s, "end": e}),
    },
    "deepgram": {
        "results": {
            "channels": [
                {
                    "alternatives": [
                        {"words": words(lambda s, e, n, w: {"word": "x", "punctuated_word": w, "start": s, "end": e})}
                    ]
                }
            ]
        }
    },
    "google": {
        "results": [
            {
                "alternatives": [
                    {"words": words(lambda s, e, n, w: {"word": w, "startTime": f"{s}s", "endTime": f"{e}s"})}
                ]
            }
        ]
    },
    "rev": {
        "monologues": records(
            lambda s, n, t: {
                "elements": [
                    part
                    for at, word in enumerate(t.split())
                    for part in ({"value": word, "ts": s + at / 2, "end_ts": s + at / 2 + 0.5}, {"value": " "})
                ]
            }
        )
    },
}
EXPORTS = {name: e if isinstance(e, str) else json.dumps(e) for name, e in (NAMED | UNNAMED).items()}


def said(content):
    cues = read_captions(content.encode() if isinstance(content, str) else content).cues
    return [(round(s.start_time), s.speaker, s.text) for s in make_sentences(cues, None)]


def notices(text):
    return " ".join(read_captions(text.encode()).notices)


@pytest.mark.parametrize("name", EXPORTS)
def test_every_export_gives_the_same_times_speakers_and_words(name):
    assert said(EXPORTS[name]) == [(start, who if name in NAMED else None, text) for start, who, text in TURNS]


@pytest.mark.parametrize("name", ["teams", "teams, old word file", "meet"])
def test_a_transcript_in_a_word_file_is_read_like_its_text(name):
    assert said(word_file(*EXPORTS[name].split("\n"))) == TURNS


def test_a_transcript_in_a_word_table_is_read_by_its_columns():
    assert (
        said(word_file([("Time", "Speaker", "Text"), *((f"0{s // 60}:{s % 60:02}", n, t) for s, n, t in TURNS)]))
        == TURNS
    )


@pytest.mark.parametrize(
    "name", ["Lee, Ann (Acme)", "Ann Lee | Acme", "Speaker 1", "田中 太郎", "Dr. Ann Lee", "ann@acme.org"]
)
@pytest.mark.parametrize("layout", ["teams", "premiere", "teams, old word file"])
def test_any_display_name_is_a_speaker(name, layout):
    assert said(EXPORTS[layout].replace("Ann Lee", name))[0] == (2, name, TURNS[0][2])


@pytest.mark.parametrize(
    "template",
    [
        "[{name}] {noon}\n{text}\n\n",
        "[{name}] {midnight}\n{text}\n",
        "{noon} {name}: {text}\n",
        "{noon} --> {noon}\n{name}: {text}\n\n",
    ],
)
def test_zooms_times_of_day_count_from_the_first(template):
    assert said(each(template)) == [(start - 2, name, text) for start, name, text in TURNS]
    assert "times of day" in notices(each(template))


@pytest.mark.parametrize("first_mark", ["00:00:00\n", "Attendees\nAnn Lee, Bo van Dijk\nTranscript\n"])
def test_each_turn_in_meets_blocks_has_its_own_speaker(first_mark):
    block = each("{name}: {text}\n")
    text = (
        f"Harbour (2026-03-04 10:02 GMT+1) - Transcript\n{first_mark}{block}00:00:20\n{block}Fin tras 00:00:41\nAviso."
    )
    found = said(text)
    assert [turn[1:] for turn in found] == [turn[1:] for turn in TURNS] * 2
    assert [found[0][0], found[4][0], len({start for start, *_ in found})] == [0, 20, 8]
    assert "estimated" in notices(text)
    assert read_captions(text.encode()).recorded_at == "2026-03-04T10:02:00+01:00"


def russian(amount, stem):
    return f"{amount} {stem}" + ("" if amount // 10 == 1 else {1: "а", 2: "ы", 3: "ы", 4: "ы"}.get(amount % 10, ""))


IN_WORDS = {
    "en": lambda m, s: ", ".join(f"{n} {unit}{'s' * (n != 1)}" for n, unit in ((m, "minute"), (s, "second")) if n),
    "pt": lambda m, s: " e ".join(f"{n} {unit}{'s' * (n != 1)}" for n, unit in ((m, "minuto"), (s, "segundo")) if n),
    "de": lambda m, s: ", ".join(f"{n} {unit}{'n' * (n != 1)}" for n, unit in ((m, "Minute"), (s, "Sekunde")) if n),
    "ru": lambda m, s: " ".join(russian(n, unit) for n, unit in ((m, "минут"), (s, "секунд")) if n),
    "ja": lambda m, s: " ".join(f"{n} {unit}" for n, unit in ((m, "分"), (s, "秒")) if n),
}


@pytest.mark.parametrize("language", IN_WORDS)
@pytest.mark.parametrize("layout", ["{}{}{}\n", "{}\n{}\n{}\n"])
def test_youtubes_times_in_words_are_not_speech_in_any_language(language, layout):
    chance = random.Random(1)
    lines = {time: f"{chance.choice(['so', 'no', 'The', 'and', '5', 'it', 'we'])} boats" for time in range(1, 400)}
    text = "".join(
        layout.format(f"{t // 60}:{t % 60:02}", IN_WORDS[language](*divmod(t, 60)), line) for t, line in lines.items()
    )
    assert {cue.start_time: cue.text for cue in read_captions(text.encode()).cues} == lines


def test_a_duration_that_is_said_in_teams_is_speech():
    pasted = "LA\nLee, Ann\n0 minutes 4 seconds0:04\nLee, Ann 0 minutes 4 seconds\nIt took 5 minutes\n"
    cues = read_captions((pasted + pasted.replace("4", "9")).encode()).cues
    assert [(cue.speaker, cue.text) for cue in cues] == [("Lee, Ann", "It took 5 minutes")] * 2


def test_scc_is_read():
    scc = "Scenarist_SCC V1.0\n\n00:00:02;00\t9420 9420 9470 9470 54e9 64e5 942f 942f\n\n00:00:05;00\t942c 942c\n"
    assert said(scc) == [(2, None, "Tide")]


def test_a_credit_that_is_said_is_speech():
    text = "It was transcribed by otter.ai last week."
    assert said(f"[00:01] {text}") == [(1, None, text)]


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        (EXPORTS["milliseconds"], "milliseconds"),
        (EXPORTS["otter"], "Transcribed by"),
        (EXPORTS["times under the words"], "words above"),
        (EXPORTS["otter with keywords"], "8 lines before"),
        ("WEBVTT\n\n00:01.000 --> 00:02.000\nHi.\n\nsoon --> later\nHo.\n", "soon --> later"),
    ],
)
def test_what_is_guessed_or_skipped_has_a_notice(text, notice):
    assert notice in notices(text)


def test_whole_seconds_far_apart_are_not_taken_for_milliseconds():
    assert said(json.dumps([{"start": s, "end": s + 3, "text": "Low water."} for s in (1000, 5000)]))[1][0] == 5000


@pytest.mark.parametrize(
    "text",
    [
        each("{long}\t{name}:\t{text}\n") * 2,
        each("{noon} From {name} to Everyone:\n\t{text}\n") * 2,
        "name,start,content\n" + "Ann,2026-03-04 10:00,Paint\n" * 5,
    ],
)
def test_chat_and_other_tables_are_no_transcript_and_the_refusal_tells_which(text):
    with pytest.raises(NotCaptionsError) as refusal:
        read_captions(text.encode())
    assert refusal.value.is_full_of_times != ("chat" in str(refusal.value))


@settings(max_examples=60)
@given(
    st.sampled_from(["{name}  {long}\n{text}\n", "{long}:00 - {end}:00\n{name}\n{text}\n", "{name}\n{long}\n{text}\n"]),
    st.lists(st.tuples(st.integers(5, 900), st.sampled_from(TURNS)), min_size=3, max_size=12),
)
def test_any_meeting_comes_back_as_it_was_written(template, gaps):
    turns = [(1 + sum(gap for gap, _ in gaps[:at]), *turn[1:]) for at, (_, turn) in enumerate(gaps)]
    assert said(each(template, turns=turns)) == turns


@settings(max_examples=300)
@given(
    st.sampled_from(list(EXPORTS.values())),
    st.integers(0, 900),
    st.integers(0, 12),
    st.text('0123456789:;.,-[]"\t \nsm', max_size=6),
)
def test_a_damaged_export_gives_sane_sentences_or_a_refusal(text, at, removed, inserted):
    at %= len(text)
    with suppress(InvalidInputError):
        cues = read_captions((text[:at] + inserted + text[at + removed :]).encode()).cues
        assert all(s.words and 0 <= s.start_time <= s.end_time for s in make_sentences(cues, None))


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_a_mark_of_f4_ends_the_words_before_it(gap):
    text = (
        f"Interview 4\n\nI: Who taught you to sail?{gap}#00:00:03-2#\n\nB: My uncle did.{gap}#00:00:05-0# "
        f"He fished for crab.{gap}#00:00:09-5#\n\nI: And now?{gap}#00:00:11-0#\n"
    )
    cues = read_captions(text.encode()).cues
    assert [(cue.start_time, cue.end_time, cue.text) for cue in cues] == [
        (0, 3.2, "Who taught you to sail?"),
        (3.2, 5, "My uncle did."),
        (5, 9.5, "He fished for crab."),
        (9.5, 11, "And now?"),
    ]
    assert [cue.speaker for cue in cues if cue.start_time != 5 or gap == " "][:3] == [
        "I",
        "B",
        "B" if gap == " " else "I",
    ]


@pytest.mark.parametrize(
    "cue", ["1\n00:00:0{0},000 --> 00:00:0{0},900\n{1}\n\n", "[00:00:0{0}.000 --> 00:00:0{0}.900]  {1}\n"]
)
def test_the_labels_of_whisper_cpp_are_speakers_and_no_speech(cue):
    lines = "(speaker 0) Ready?", "(speaker ?) Ahoy.", "(speaker 1)Yes. [SPEAKER_TURN]", "[BLANK_AUDIO]"
    found = read_captions("".join(cue.format(2 * at, line) for at, line in enumerate(lines)).encode()).cues
    assert [(each.speaker, each.text) for each in found] == [
        ("Speaker 0", "Ready?"),
        (None, "Ahoy."),
        ("Speaker 1", "Yes."),
    ]
