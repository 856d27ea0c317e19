"""Transcripts in JSON: our own, Whisper's, Amazon Transcribe's, YouTube's json3 and youtube-transcript-api's."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from vidcite.domain.errors import InvalidInputError
from vidcite.domain.evidence import Captions, Cue, Word
from vidcite.ingest.captions.markup import plain
from vidcite.ingest.captions.tidying import as_sentences, as_written, tidy, trim_overlaps
from vidcite.ingest.captions.timestamps import seconds_of, words_from_starts
from vidcite.ingest.sentences.timing import speaking_time
from vidcite.text.segmentation import join_lines


def read_json(text: str) -> Captions:
    try:
        document = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise InvalidInputError(
            f"The JSON is broken or cut short at line {error.lineno}, column {error.colno}. Export it again."
        ) from None

    match document:
        case {"sentences": list(sentences)}:
            return Captions(as_sentences(map(_own_sentence, sentences)), _language(document))
        case {"results": {"items": list()} as results}:
            return Captions(as_written(_transcribe(results)), _language(results))
        case {"events": list(events)}:
            return Captions(tidy(trim_overlaps([_json3_event(event) for event in events if event.get("segs")])))
        case {"segments": list(items)} | {"chunks": list(items)} | {"transcription": list(items)}:
            return Captions(tidy(_segment(item) for item in items), _language(document))
        case (
            {"snippets": list(items)}
            | {"transcript": list(items)}
            | [[{"text": _}, *_] as items]
            | ([{"text": _} | {"start": _}, *_] as items)
        ):
            cues = [_segment(item) for item in items]
            return Captions(tidy(trim_overlaps(cues) if items and "duration" in items[0] else cues))
    raise InvalidInputError(
        "The JSON is not a transcript with times from Whisper, Amazon Transcribe, YouTube or vidcite. "
        "Export the transcript as WebVTT or SRT."
    )


def _language(document: dict[str, Any]) -> str | None:
    code = document.get("language") or document.get("language_code")
    return code if isinstance(code, str) and len(code.partition("-")[0]) <= 3 and len(code) <= 12 else None


def _seconds(value: Any) -> float:
    return seconds_of(value) if isinstance(value, str) else float(value)


def _speaker(item: dict[str, Any]) -> str | None:
    return None if item.get("speaker") is None else str(item["speaker"])


def _own_sentence(item: dict[str, Any]) -> Cue:
    words = (Word(word["text"], float(word["start_time"]), float(word["end_time"])) for word in item.get("words") or ())
    return Cue(item["text"], float(item["start_time"]), float(item["end_time"]), _speaker(item), tuple(words))


def _segment(item: dict[str, Any]) -> Cue:
    """A segment of Whisper or one of its ports, or a snippet of youtube-transcript-api."""
    text = plain(item["text"] or "")
    match item:
        case {"offsets": {"from": start, "to": end}}:  # whisper.cpp
            start, end = start / 1000, end / 1000
        case {"timestamp": [start, end]}:  # transformers
            pass
        case {"start": start, "duration": duration}:
            end = _seconds(start) + _seconds(duration)
        case _:
            start, end = item["start"], item.get("end")
    start = _seconds(start)
    words = tuple(
        Word(plain(word.get("word") or word.get("text") or ""), float(word["start"]), float(word["end"]))
        for word in item.get("words") or ()
        if word.get("start") is not None and word.get("end") is not None  # WhisperX can't time numerals.
    )
    return Cue(text, start, start + speaking_time(text) if end is None else _seconds(end), _speaker(item), words)


def _json3_event(event: dict[str, Any]) -> Cue:
    start = float(event.get("tStartMs", 0)) / 1000
    pieces = [(plain(piece.get("utf8", "")), start + piece.get("tOffsetMs", 0) / 1000) for piece in event["segs"]]
    text = "".join(text for text, _ in pieces)
    end = start + event["dDurationMs"] / 1000 if "dDurationMs" in event else pieces[-1][1] + speaking_time(text)
    timed = any("tOffsetMs" in piece or "acAsrConf" in piece for piece in event["segs"])
    return Cue(text, start, end, None, words_from_starts(pieces, end) if timed else ())


def _transcribe(results: dict[str, Any]) -> Iterator[Cue]:
    """A cue for each stretch of one speaker. Older results name the speakers only in a list of their own."""
    labels = results.get("speaker_labels") or {}
    listed = {
        item["start_time"]: item["speaker_label"]
        for segment in labels.get("segments") or ()
        for item in segment.get("items") or ()
    }
    said: list[tuple[str | None, Word]] = []
    for item in results["items"]:
        content = item["alternatives"][0]["content"]
        if item.get("type") != "punctuation":
            speaker = item.get("speaker_label") or item.get("channel_label") or listed.get(item["start_time"])
            said.append((speaker, Word(content, float(item["start_time"]), float(item["end_time"]))))
        elif said:
            speaker, word = said[-1]
            said[-1] = speaker, Word(word.text + content[:3], word.start_time, word.end_time)
    is_monologue = len({speaker for speaker, _ in said}) == 1  # A label only tells voices apart; it names nobody.
    for speaker, group in groupby(said, key=lambda pair: pair[0]):
        words = tuple(word for _, word in group)
        text = join_lines([word.text for word in words])
        yield Cue(text, words[0].start_time, words[-1].end_time, None if is_monologue else speaker, words)
