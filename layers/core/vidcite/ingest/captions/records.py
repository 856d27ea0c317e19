"""Transcripts as records of a start, an end, a speaker and words: the rows of a table, or objects in JSON."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any

from vidcite.domain.errors import InvalidInputError
from vidcite.domain.evidence import Captions, Cue, Word
from vidcite.ingest.captions.markup import plain
from vidcite.ingest.captions.tidying import tidy, trim_overlaps
from vidcite.ingest.captions.timestamps import seconds_of
from vidcite.ingest.sentences.timing import speaking_time
from vidcite.text.segmentation import join_lines

# The names that vendors give each field, the best first: in lower case, without spaces, signs and units.
_FIELDS = {
    "start": "start starttime startoffset begin begintime from in timecodein starttimecode offset ts timestamp time "
    "timecode startzeit anfang début heurededébut inicio horadeinicio início inizio 開始時間",
    "end": "end endtime endoffset stop to out timecodeout endtimecode endts "
    "endzeit ende fin heuredefin fim fine 終了時間",
    "duration": "duration dur",
    "text": "punctuatedword text body transcript transcription sentence utterance content caption subtitle dialogue "
    "display word value texte texto testo テキスト",
    "speaker": "speakername speakerdisplayname speaker speakerlabel speakerid speakertag name sprecher sprechername "
    "locuteur intervenant orador hablante 話者名",
}
_RANKS = {name: (field, rank) for field, names in _FIELDS.items() for rank, name in enumerate(names.split())}
_NAME = re.compile(r"(.+?)(?:(?:in)?(?:(ms|millis|milliseconds)|s|secs?|seconds))?")
_MILLISECOND = 0.001
_CHANNEL_JUMP = 1.0  # Seconds. A recogniser's own words overlap by less.
_SLOWEST = 50  # Times the usual length of its words. Read as seconds, milliseconds give about a thousand.
_LONGEST_CUE, _LONGEST_GAP = 60, 1000  # Seconds that even one word may be shown for, or be followed by.

Record = Mapping[str, Any]


@dataclass(frozen=True)
class _Said:
    """A record's fields, with times still in the file's unit."""

    text: str
    start: float | None
    end: float | None
    speaker: str | None
    words: Sequence["_Said"]
    has_unit: bool


@lru_cache(1024)
def field_named(name: str) -> tuple[str, int, bool] | None:
    """The field, the name's rank for it, and whether the name says milliseconds."""
    folded = re.sub(r"[\W_]", "", name.lower())
    if folded in _RANKS:
        return (*_RANKS[folded], False)
    parts = _NAME.fullmatch(folded)
    is_time = parts and _RANKS.get(parts[1], ("",))[0] in ("start", "end", "duration")
    return (*_RANKS[parts[1]], bool(parts[2])) if parts and is_time else None


def read_records(
    records: Sequence[Record], *, unit: float | None = None, whole_text: str = "", names: Mapping[Any, Any] = {}
) -> Captions:
    """`unit` is in seconds, and inferred if not given. `whole_text` has the punctuation that single words may lack."""
    said = [each for record in records if (each := _said(record, names)).text.strip()]
    notices = []
    if unit is None and _in_milliseconds(said):
        unit = _MILLISECOND
        notices.append("Its times have no unit, and were read as milliseconds.")
    if any(each.start is not None for each in said) and (untimed := sum(each.start is None for each in said)):
        notices.append(f"Lines that have no time, and were put after the line before: {untimed}.")
    elif said and said[0].start is None:
        raise KeyError("start")
    cues = list(_cues(said, unit or 1))
    if len(cues) > 3 and all(len(cue.text.split()) == 1 and not cue.words and len(cue.text) < 40 for cue in cues):
        cues = list(_joined(cues, whole_text))
    elif records and "duration" in records[0] and not any(cue.speaker for cue in cues):
        cues = trim_overlaps(cues)
    return Captions(tidy(cues), notices=tuple(notices))


def _said(record: Record, names: Mapping[Any, str]) -> _Said:
    match record:
        case {"offsets": {"from": start, "to": end}}:  # whisper.cpp
            record = {"text": record["text"], "speaker": record.get("speaker"), "start_ms": start, "end_ms": end}
        case {"timestamp": [start, end]}:  # transformers
            record = {**record, "timestamp": start, "end": end}
    named = sorted(
        (found, key) for key, value in record.items() if value not in (None, "") and (found := field_named(key))
    )
    fields = {field: (record[key], in_ms) for (field, _, in_ms), key in reversed(named)}

    def time(field: str) -> float | None:
        value, in_ms = fields.get(field, (None, False))
        try:
            seconds = seconds_of(value.strip()) if isinstance(value, str) else value
        except ValueError:
            raise InvalidInputError(f"The {field} time {value[:40]!r} can't be read. Write it like 1:02.5.") from None
        return None if seconds is None else float(seconds) * (_MILLISECOND if in_ms else 1)

    start, end, duration = time("start"), time("end"), time("duration")
    if end is None and start is not None and duration is not None:
        end = start + duration
    parts = record.get("words") or record.get("elements")
    words = [_said(word, names) for word in parts] if isinstance(parts, list) else []
    timed = [word for word in words if word.start is not None and word.end is not None and word.text.strip()]
    if "text" in fields:
        text = plain(fields["text"][0].strip())
    else:  # Rev gives spaces and punctuation as elements too.
        text = "".join(w.text or " " for w in words) if "elements" in record else join_lines([w.text for w in words])
    if start is None and timed:
        start, end = timed[0].start, timed[-1].end
    speaker = fields.get("speaker", (None,))[0]
    speaker = speaker.get("name") if isinstance(speaker, dict) else speaker
    speaker = names.get(speaker) or (f"Speaker {speaker}" if isinstance(speaker, int) else speaker)
    value, in_ms = fields.get("start", (0, False))
    return _Said(
        text, start, end, speaker, timed, in_ms or (isinstance(value, str) and bool(re.search("[:;a-zA-Z]", value)))
    )


def _in_milliseconds(said: Sequence[_Said]) -> bool:
    """Bare numbers that, as seconds, would leave far too long for the words."""
    timed = [(each.start, each.end, each.text) for each in said if each.start is not None and not each.has_unit]
    if not timed or len(timed) < len(said) / 2:
        return False
    followers = [*(start for start, _, _ in timed[1:]), None]
    lengths = [
        (until - start, max(_SLOWEST * speaking_time(text), _LONGEST_GAP if end is None else _LONGEST_CUE))
        for (start, end, text), following in zip(timed, followers, strict=True)
        if (until := following if end is None else end) is not None
    ]
    return 2 * sum(length > most for length, most in lengths) > len(lengths)


def _cues(said: Sequence[_Said], unit: float) -> Iterator[Cue]:
    end = 0.0
    for each, following in zip(said, [*said[1:], None], strict=False):
        scale = 1 if each.has_unit else unit
        start = end if each.start is None else each.start * scale
        end = start + speaking_time(each.text) if each.end is None else each.end * scale
        if each.end is None and following and following.start is not None and following.start * scale > start:
            end = min(following.start * scale, 3 * end - 2 * start + 5)
        words = tuple(Word(word.text, (word.start or 0) * scale, (word.end or 0) * scale) for word in each.words)
        yield Cue(each.text, start, end, each.speaker, words)


def _joined(words: Sequence[Cue], whole_text: str) -> Iterator[Cue]:
    """From a record for each word, a cue for each turn."""
    if not any(word.speaker for word in words):
        # Each channel's words are listed after the last's, so the time goes back where the next begins.
        cuts = [at for at in range(1, len(words)) if words[at].start_time < words[at - 1].start_time - _CHANNEL_JUMP]
        turns = [list(words[start:end]) for start, end in pairwise([0, *cuts, len(words)])]
        if cuts:
            turns = [[replace(word, speaker=f"Channel {n}") for word in turn] for n, turn in enumerate(turns, 1)]
    else:
        carried = [words[0]]
        for word in words[1:]:  # Podcasts may name a speaker only where the turn changes.
            carried.append(word if word.speaker else replace(word, speaker=carried[-1].speaker))
        turns = [list(turn) for _, turn in groupby(carried, key=lambda word: word.speaker)]
    for turn in turns:
        timed = tuple(Word(word.text, word.start_time, word.end_time) for word in turn)
        text = join_lines([word.text for word in turn])
        if len(turns) == 1 and 0.8 * len(text) < len(whole_text) < 1.3 * len(text):
            text = whole_text
        yield Cue(text, timed[0].start_time, timed[-1].end_time, turn[0].speaker, timed)
