"""Transcripts in JSON. Most are a list of records, and differ only in where the list lies."""

import json
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from vidcite.domain.errors import InvalidInputError
from vidcite.domain.evidence import Captions, Cue, Word
from vidcite.ingest.captions.markup import plain
from vidcite.ingest.captions.records import field_named, read_records
from vidcite.ingest.captions.tidying import as_sentences, as_written, tidy, trim_overlaps
from vidcite.ingest.captions.timestamps import words_from_starts
from vidcite.ingest.sentences.timing import speaking_time
from vidcite.text.segmentation import join_lines

# Paths to the records, the richest first. `*` is every item of a list.
_PLACES = (
    "results.utterances.*",  # Deepgram
    "results.channels.*.alternatives.0.words.*",
    "results.*.alternatives.0.words.*",  # Google Cloud
    "utterances.*",  # AssemblyAI
    "segments.*",  # Whisper, OpenAI, Podcasting 2.0, Premiere
    "sentences.*",
    "paragraphs.*",
    "monologues.*",  # Rev
    "entries.*",  # Teams
    "chunks.*",  # transformers
    "transcription.*",  # whisper.cpp
    "transcription.utterances.*",  # Gladia
    "snippets.*",  # youtube-transcript-api
    "transcript.*",
    "words.*",  # OpenAI, AssemblyAI, ElevenLabs
    "0.*",
    "*",
)
_WRAPPERS = ("result", "data", "response")


def read_json(text: str) -> Captions:
    document = _parse(text)
    match document:
        case {"sentences": [{"start_time": _, "end_time": _, "text": _}, *_] as sentences}:
            return Captions(as_sentences(map(_own_sentence, sentences)), _language(document))
        case {"results": {"items": list()} as results}:
            return Captions(as_written(_transcribe(results)), _language(results))
        case {"events": list(events)}:
            return Captions(tidy(trim_overlaps([_json3_event(event) for event in events if event.get("segs")])))
    for root in (document, *(inner for key in _WRAPPERS for inner in _at(document, [key]))):
        for place in _PLACES:
            records = list(_at(root, place.split(".")))
            if records and all(isinstance(record, dict) for record in records) and _has_words(records):
                return _read(records, root if isinstance(root, dict) else {})
    if any(found == [] for place in _PLACES[:-2] for found in _at(document, place.split(".")[:-1])):
        return Captions()  # A recogniser heard nothing.
    raise InvalidInputError("The JSON is not a transcript with times. Export the transcript as WebVTT or SRT.")


def _parse(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        lines = [line.strip() for line in text.split("\n") if line.strip()]
        if error.msg == "Extra data" and all(line.startswith("{") for line in lines):  # JSON Lines
            return _parse(f"[{','.join(lines)}]")
        raise InvalidInputError(
            f"The JSON is broken or cut short at line {error.lineno}, column {error.colno}. Export it again."
        ) from None


def _at(node: Any, path: list[str]) -> Iterator[Any]:
    if not path:
        yield node
    elif isinstance(node, list) and path[0] in ("*", "0"):
        for item in node if path[0] == "*" else node[:1]:
            yield from _at(item, path[1:])
    elif isinstance(node, dict) and path[0] in node:
        yield from _at(node[path[0]], path[1:])


def _has_words(records: list[dict[str, Any]]) -> bool:
    keys = {key for record in records[:100] for key in record}
    return bool(keys & {"words", "elements"}) or any((field_named(key) or [""])[0] == "text" for key in keys)


def _read(records: list[dict[str, Any]], document: dict[str, Any]) -> Captions:
    names = {each.get("id"): each.get("name") for each in _at(document, ["speakers", "*"]) if isinstance(each, dict)}
    words = list(_at(document, ["words", "*"]))
    if words and records == document.get("segments") and not any("words" in record for record in records):
        starts = [record["start"] for record in records]  # OpenAI lists the words beside the segments.
        for word in words:
            records[max(bisect_right(starts, word["start"]) - 1, 0)].setdefault("words", []).append(word)
    captions = read_records(
        records,
        unit=0.001 if "audio_duration" in document else None,  # AssemblyAI
        whole_text=text if isinstance(text := document.get("text"), str) else "",
        names=names,
    )
    return replace(captions, language=_language(document))


def _language(document: dict[str, Any]) -> str | None:
    code = document.get("language") or document.get("language_code")
    code = code.replace("_", "-") if isinstance(code, str) else ""
    return code if 0 < len(code.partition("-")[0]) <= 3 and len(code) <= 12 else None


def _speaker(item: dict[str, Any]) -> str | None:
    return None if item.get("speaker") is None else str(item["speaker"])


def _own_sentence(item: dict[str, Any]) -> Cue:
    words = (Word(word["text"], float(word["start_time"]), float(word["end_time"])) for word in item.get("words") or ())
    return Cue(item["text"], float(item["start_time"]), float(item["end_time"]), _speaker(item), tuple(words))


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
