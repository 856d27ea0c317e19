import json

import pytest

from vidcite.domain.evidence import Word
from vidcite.ingest.captions import read_captions
from vidcite.ingest.sentences import make_sentences

FIRST, SECOND = "Tides & waves aren't alike.", "The moon pulls the sea."
TTML = '<tt xmlns="http://www.w3.org/ns/ttml" xmlns:p="http://www.w3.org/ns/ttml#parameter" {}><body>{}</body></tt>'


def transcribe_item(content, start=None, end=None, **more):
    times = {"type": "punctuation"} if start is None else {"start_time": str(start), "end_time": str(end)}
    return {"type": "pronunciation", "alternatives": [{"content": content}], **times, **more}


FILES = {
    "webvtt": "WEBVTT\n\nNOTE a remark\n\nSTYLE\n::cue { color: red }\n\nintro\n00:01.000 --> 00:04.000 align:start\n"
    f"<i>Tides</i> &amp; waves\naren&#39;t alike.\n\n00:01:05.000 --> 00:01:08.000\n<c.loud>{SECOND}</c>\n",
    "srt": '1\n00:00:01,000 --> 00:00:04,000 X1:10 X2:20\n{\\an8}<font color="red">Tides</font> &amp; waves\n'
    f"aren't alike.\n\n2\n00:01:05,000 --> 00:01:08,000\n{SECOND}\n",
    "srt typed by hand": f"0:0:1.0->0:0:4.0\n{FIRST}\n\n\n 2 \n01:05 --> 01:08\n\n{SECOND}",
    "sbv": f"0:00:01.000,0:00:04.000\nTides & waves[br]aren't alike.\n\n0:01:05.000,0:01:08.000\n{SECOND}\n",
    "ass": "[Script Info]\nTitle: Tides\n\n[Events]\n"
    "Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,Not said\n"
    "Dialogue: 0,0:00:00.00,0:00:01.00,Sign,,0,0,0,,{\\p1}m 0 0 l 10 10\n"
    f"Dialogue: 0,0:01:05.00,0:01:08.00,Default,,0,0,0,,{SECOND}\n"
    f"Dialogue: 1,0:01:05.00,0:01:08.00,Default,,0,0,0,,{{\\blur2}}{SECOND}\n"
    "Dialogue: 0,0:00:01.00,0:00:04.00,Default,,0,0,0,,{\\i1}Ti{\\i0}des & waves\\Naren't{check} alike.\n",
    "ttml": TTML.format(
        "",
        '<div><p begin="00:00:01.000" end="4s"><span>Tides</span> &amp; waves<br/>aren\'t\n  alike.</p>'
        f'<div begin="1m"><p begin="5000ms" dur="3s">{SECOND}</p></div></div>',
    ),
    "ttml in ticks and frames": TTML.format(
        'p:tickRate="10000000" p:frameRate="25"',
        '<div><p begin="10000000t" end="100f">Tides &amp; waves aren\'t alike.</p>'
        f'<p><span begin="00:01:04:25" end="00:01:08:00">{SECOND}</span></p></div>',
    ),
    "apple's ttml": TTML.format(
        'xmlns:a="urn:apple"',
        '<div><p begin="1.0" end="4.0">'
        + "".join(f'<span a:unit="word">{word}</span>' for word in FIRST.replace("&", "&amp;").split())
        + f'</p></div><div begin="1:05" end="1:08"><p begin="1:05" end="1:08">{SECOND}</p></div>',
    ),
    "ssa with fields of its own": "[Script Info]\n[Events]\nFormat: Start, End, Text\n"
    f"Dialogue: 0:00:01.00,0:00:04.00,{FIRST}\nDialogue: 0:01:05.00,0:01:08.00,{SECOND}\n",
    "srv1": '<?xml version="1.0" encoding="utf-8"?><transcript><text start="1" dur="3">Tides &amp;amp; waves '
    f'aren&amp;#39;t alike.</text><text start="65" dur="3">&lt;b&gt;{SECOND}&lt;/b&gt;</text></transcript>',
    "srv3": '<timedtext format="3"><body><p t="1000" d="3000">Tides &amp; waves aren&#39;t alike.</p>'
    f'<p t="3990" d="10" a="1">\n</p><p t="65000" d="3000">{SECOND}</p></body></timedtext>',
    "json3": {
        "events": [
            {"tStartMs": 0, "dDurationMs": 70000, "id": 1},
            {"tStartMs": 1000, "dDurationMs": 3000, "segs": [{"utf8": "Tides & waves\naren't alike."}]},
            {"tStartMs": 2000, "aAppend": 1, "segs": [{"utf8": "\n"}]},
            {"tStartMs": 65000, "dDurationMs": 3000, "segs": [{"utf8": SECOND}]},
        ]
    },
    "youtube-transcript-api": [
        {"text": FIRST, "start": 1, "duration": 3},
        {"text": SECOND, "start": 65, "duration": 3},
    ],
    "its command line": [[{"text": FIRST, "start": 1, "duration": 3}, {"text": SECOND, "start": 65, "duration": 3}]],
    "whisper": {"segments": [{"start": 1, "end": 4, "text": f" {FIRST}"}, {"start": 65, "end": 68, "text": SECOND}]},
    "whisper.cpp": {
        "transcription": [
            {"offsets": {"from": 1000, "to": 4000}, "text": FIRST},
            {"offsets": {"from": 65000, "to": 68000}, "text": SECOND},
        ]
    },
    "transformers": {"chunks": [{"timestamp": [1, 4], "text": FIRST}, {"timestamp": [65, 68], "text": SECOND}]},
    "transcribe": {
        "results": {
            "items": [
                *(transcribe_item(word, 1 + 0.6 * at, 1.6 + 0.6 * at) for at, word in enumerate(FIRST[:-1].split())),
                transcribe_item("."),
                *(transcribe_item(word, 65 + 0.6 * at, 65.6 + 0.6 * at) for at, word in enumerate(SECOND[:-1].split())),
                transcribe_item("."),
            ]
        }
    },
    "bracketed ranges": f"[0:00:01 - 0:00:04.000000] {FIRST}\n[0:01:05 - 0:01:08] {SECOND}\n",
    "bare ranges": f"00:01–00:04 {FIRST}\n01:05–01:08 {SECOND}\n",
    "whisper's log": f"[00:01.000 --> 00:04.000]  {FIRST}\n[01:05.000 --> 01:08.000]  {SECOND}\n",
}
MARKED = {
    "brackets": f"[00:01] {FIRST}\n[01:05] {SECOND}\n",
    "parentheses": f"(0:01) {FIRST}\n\n(1:05) {SECOND}",
    "bare": f"00:00:01 {FIRST}\n00:01:05 {SECOND}\n",
    "dashes": f"0:01 - {FIRST}\n1:05 - {SECOND}\n",
    "bracket and dash": f"[0:01] - {FIRST}\n[1:05] - {SECOND}\n",
    "tabs": f"0:01\t{FIRST}\n1:05\t{SECOND}\n",
    "within a paragraph": f"[00:01] {FIRST} [01:05] {SECOND}",
    "wrapped": "[00:01] Tides & waves\naren't alike.\n[01:05] The moon\npulls the sea.",
    "panel": f"0:01\n{FIRST}\n1:05\n{SECOND}\n",
    "panel under a title": f"How tides work\nTranscript\n\n0:01\n{FIRST}\n1:05\n{SECOND}\n",
    "panel, wrapped": "How tides work\n0:01\nTides & waves\naren't alike.\n1:05\nThe moon\npulls the sea.",
    "panel with spoken times": f"0:01\n1 second\n{FIRST}\n1:05\n1 minute, 5 seconds\n{SECOND}\n",
    "panel run together": f"0:011 second{FIRST}\n1:051 minute, 5 seconds{SECOND}\n",
    "under a Markdown title": f"# How tides work\n\n**[00:01]** {FIRST}\n\n**[01:05]** {SECOND}\n",
}


def text_of(content):
    return content if isinstance(content, str) else json.dumps(content, indent=1, ensure_ascii=False)


def cues(content):
    return read_captions(text_of(content).encode()).cues


def said(content):
    return [(s.text, s.start_time, s.end_time) for s in make_sentences(cues(content), None)]


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_sentences(name):
    assert said(FILES[name]) == [(FIRST, 1, 4), (SECOND, 65, 68)]


@pytest.mark.parametrize("name", MARKED)
def test_marked_text_starts_each_sentence_at_its_mark_and_leaves_silence_out(name):
    found = said(MARKED[name])
    assert [(text, start) for text, start, _ in found] == [(FIRST, 1), (SECOND, 65)]
    assert all(1 < end - start < 15 for _, start, end in found)


@pytest.mark.parametrize("name", [*FILES, *MARKED])
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r"), ("utf-16-be", "\n")])
def test_encoding_and_line_ending_change_nothing(name, encoding, newline):
    text = text_of((FILES | MARKED)[name]).replace("moon", "Möndin")
    assert read_captions(text.replace("\n", newline).encode(encoding)).cues == cues(text)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Die Größe der Bäume ist für Müller sehr schön.", "cp1252"),
        ("Привет, это лекция о маятнике и о приливах.", "cp1251"),
        ("これは振り子についての講義です。", "shift_jis"),
        ("这是关于钟摆的讲座。", "gbk"),
        ("می\u200cخواهم بروم", "utf-8"),
        ("♪ Ça va 😀 ♪", "utf-8"),
        ("👩\u200d🔬 at work", "utf-8"),
        ("La crème brûlée est très bonne à Noël.", "cp1252"),
        ("A informação não está disponível.", "cp1252"),
    ],
)
def test_any_script_is_read_in_its_usual_encodings(text, encoding):
    assert read_captions(f"1\n00:00:01,000 --> 00:00:02,000\n{text}\n".encode(encoding)).cues[0].text == text


@pytest.mark.parametrize("text", ["A family: 👨\u200d👩\u200d👧", "é é é", "ça a été é à", "Leë Nîdâ-Roçvéfü"])
def test_unusual_utf8_is_not_taken_for_another_encoding(text):
    assert cues(FILES["srt"].replace(SECOND, text))[1].text == text


def test_direction_marks_and_colour_codes_do_not_reach_the_text():
    assert (
        cues("[00:01] \x1b[32mThe cafe\u0301 is open all day.\x1b[0m\n[00:05] Come in.")[0].text
        == "The café is open all day."
    )
    lines = ["שלום עולם", "הירח מושך את הים אליו", "מדדנו את זה בנמל"]
    srt = "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n\u202b{line}\u202c\n\n" for n, line in enumerate(lines))
    assert [cue.text for cue in cues(srt)] == lines


@pytest.mark.parametrize("text", ["if x < 3 and y > 4", "if a<b and c>d", "I <3 you", "AT&T?a=1&copy=2", "42", "{x}"])
def test_text_that_only_resembles_markup_stays(text):
    assert [cue.text for cue in cues(f"1\n00:00:01,000 --> 00:00:02,000\n{text}\n")] == [text]


def test_a_number_that_ends_a_cue_is_kept():
    srt = "1\n00:00:01,000 --> 00:00:02,000\nIt was\n1984\n\n2\n00:00:03,000 --> 00:00:04,000\nor\n1985\n"
    assert [cue.text for cue in cues(srt)] == ["It was 1984", "or 1985"]


def test_youtubes_word_times_are_kept_and_its_overlaps_trimmed():
    first = {"tStartMs": 1000, "dDurationMs": 5000, "segs": [{"utf8": "high"}, {"utf8": " tide", "tOffsetMs": 400}]}
    second = {"tStartMs": 2000, "dDurationMs": 5000, "segs": [{"utf8": "comes"}]}
    cue, _ = cues({"events": [first, second]})
    assert (cue.end_time, cue.words) == (2, (Word("high", 1, 1.4), Word("tide", 1.4, 2)))


def test_whispers_word_times_and_language_are_kept_where_it_has_them():
    words = [{"word": " In", "start": 1, "end": 1.2}, {"word": " 1984"}, {"text": "too.", "start": 3, "end": 3.5}]
    segment = {"start": 0.5, "end": 4, "text": " In 1984 too.", "words": words, "speaker": "A"}
    captions = read_captions(json.dumps({"language": "en", "segments": [segment]}).encode())
    (sentence,) = make_sentences(captions.cues, None)
    assert (captions.language, sentence.speaker) == ("en", "A")
    assert sentence.words == (Word("In", 1, 1.2), Word("1984", 1.2, 3), Word("too.", 3, 3.5))


def test_transcribes_speakers_are_read_in_the_old_form_and_the_new():
    items = [transcribe_item("Yes", 1, 2), transcribe_item("."), transcribe_item("No", 2, 3, speaker_label="spk_1")]
    labels = {"segments": [{"items": [{"start_time": "1", "speaker_label": "spk_0"}]}]}
    found = cues({"results": {"items": items, "speaker_labels": labels}})
    assert [(cue.speaker, cue.text) for cue in found] == [("spk_0", "Yes."), ("spk_1", "No")]


def test_transcribes_label_for_a_lone_voice_is_no_speaker():
    assert cues({"results": {"items": [transcribe_item("Yes", 1, 2, speaker_label="spk_0")]}})[0].speaker is None


def test_transcribed_silence_has_no_cues():
    assert cues({"results": {"transcripts": [{"transcript": ""}], "items": []}}) == ()


@pytest.mark.parametrize(
    "content",
    [
        "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ann Lee>Note: hi.</v>\n\n00:03.000 --> 00:04.000\n<v.loud bo>Hello.\n",
        "WEBVTT\n\n00:01.000 --> 00:04.000\n<v Ann Lee>Note: hi.</v>\n<v bo>Hello.</v>\n",
        "WEBVTT\n\n1\n00:01.000 --> 00:02.000\nAnn Lee: Note: hi.\n\n2\n00:03.000 --> 00:04.000\nbo: Hello.\n",
        "[00:01] Ann Lee: Note: hi.\n[00:03] bo: Hello.\n",
        "Ann Lee  0:01\nNote: hi.\n\nbo  0:03\nHello.\n",
        "Ann Lee: [00:01] Note: hi.\nbo: [00:03] Hello.\n",
        "Ann Lee (00:01): Note: hi.\nbo (00:03): Hello.\n",
    ],
)
def test_speakers_are_taken_out_of_the_text(content):
    assert [(cue.speaker, cue.text) for cue in cues(content)] == [("Ann Lee", "Note: hi."), ("bo", "Hello.")]


def test_an_occasional_colon_names_no_speaker():
    assert [cue.speaker for cue in cues("[00:01] Warning: it is hot.\n[00:03] Stand back.\n[00:05] Good.")] == [
        None
    ] * 3


def test_speech_before_the_first_mark_is_kept():
    opening = "good afternoon and welcome to the harbour where we will spend the next hour watching the tide come in"
    marked = "".join(f"[00:{second}] {opening}\n{opening}\n" for second in (10, 25, 40))
    first = cues(f"{opening}\n{marked}")[0]
    assert (first.start_time, first.text) == (0, opening)


def test_a_time_that_is_said_is_no_mark():
    panel = "0:01\nhigh tide is at\n0:04\n10:30 in the morning\n0:07\nso come early"
    assert [cue.text for cue in cues(panel)] == ["high tide is at", "10:30 in the morning", "so come early"]


def test_chapter_titles_in_a_pasted_panel_are_not_speech():
    lines = [f"0:{second:02}\nwords said at second {second}" for second in range(0, 40, 4)]
    lines.insert(5, "The second chapter")
    assert "chapter" not in " ".join(cue.text for cue in cues("\n".join(lines)))


@pytest.mark.parametrize(
    "text",
    [
        "\u200f1\n\u200f00:00:01,000 --> 00:00:04,000\n\u200fAnn Lee: Hello.\n",
        "WEBVTT\n\n00:01.000 --> 00:04.000\n\u202bAnn Lee: Hello.\u202c\n",
        ' {"start": 1, "end": 4, "speaker": "Ann Lee", "text": "Hello."}\n  \n{"start": 5, "end": 6, "text": ""}\n',
    ],
)
def test_what_an_editor_does_not_show_changes_nothing(text):
    assert [(c.start_time, c.speaker, c.text) for c in read_captions(text.encode()).cues] == [(1, "Ann Lee", "Hello.")]
