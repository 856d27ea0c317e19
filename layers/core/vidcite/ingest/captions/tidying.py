"""From cues as a screen shows them to cues as they were said: once each, in order, with their speakers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from vidcite.domain.evidence import Cue, Word
from vidcite.ingest.captions.boilerplate import without_credits
from vidcite.ingest.captions.markup import visible
from vidcite.ingest.captions.speakers import split_labels, split_name_lines
from vidcite.ingest.captions.timestamps import checked
from vidcite.ingest.sentences import WholeSentence
from vidcite.ingest.sentences.parallel_cues import is_latin
from vidcite.text.segmentation import has_stop, join_lines

_BLINK = 0.05  # Seconds. YouTube holds a finished line for 10 ms before it rolls up.
_ADJACENT = 1.0  # Seconds between cues that follow on from each other.
_MAX_ROWS = 4  # Broadcast captions roll up through at most four rows.


def tidy(cues: Iterable[Cue]) -> tuple[Cue, ...]:
    """Takes cues whose text still has its line breaks."""
    cues = (replace(cue, text=text) if (text := without_credits(cue.text)) != cue.text else cue for cue in cues)
    shown = sorted((_with_checked_times(cue) for cue in cues if cue.text.strip()), key=lambda cue: cue.start_time)
    said = _split_languages(_name_speakers(_unroll(shown)))
    if _overlap_throughout(said):
        said = trim_overlaps(said)
    return as_written(said)


def as_sentences(cues: Iterable[Cue]) -> tuple[Cue, ...]:
    return tuple(WholeSentence(c.text, c.start_time, c.end_time, c.speaker, c.words) for c in as_written(cues))


def as_written(cues: Iterable[Cue]) -> tuple[Cue, ...]:
    """Only checks the times and makes each text one clean line."""
    cleaned = (_on_one_line(_with_checked_times(cue)) for cue in cues)
    return tuple(sorted((cue for cue in cleaned if cue.text), key=lambda cue: cue.start_time))


def trim_overlaps(cues: Sequence[Cue]) -> list[Cue]:
    """YouTube gives the time for which a line is on show, which lasts through the line after it."""
    said = sorted((_with_checked_times(cue) for cue in cues if cue.text.strip()), key=lambda cue: cue.start_time)
    trimmed = [
        _ending_at(cue, after.start_time) if cue.start_time < after.start_time < cue.end_time else cue
        for cue, after in pairwise(said)
    ]
    return trimmed + said[-1:]


def _ending_at(cue: Cue, end: float) -> Cue:
    words = tuple(Word(word.text, min(word.start_time, end), min(word.end_time, end)) for word in cue.words)
    return Cue(cue.text, cue.start_time, end, cue.speaker, words)


def _overlap_throughout(cues: Sequence[Cue]) -> bool:
    overlaps = sum(
        a.speaker == b.speaker and a.start_time < b.start_time < a.end_time < b.end_time for a, b in pairwise(cues)
    )
    return 2 * overlaps >= len(cues)


def _with_checked_times(cue: Cue) -> Cue:
    start, end = checked(cue.start_time), checked(cue.end_time)
    if (start, end) == (cue.start_time, cue.end_time) and start <= end:
        return cue
    return replace(cue, start_time=start, end_time=max(start, end))


def _on_one_line(cue: Cue) -> Cue:
    def clean(text: str) -> str:
        return join_lines(visible(text).split("\n"))

    words = tuple(Word(clean(word.text), checked(word.start_time), checked(word.end_time)) for word in cue.words)
    return Cue(clean(cue.text), cue.start_time, cue.end_time, clean(cue.speaker or "") or None, words)


def _unroll(cues: Sequence[Cue]) -> list[Cue]:
    """Drops the lines that rolling captions carry over. In any other file, a repeat was really said twice."""
    carried = [0, *(_carried_lines(before, cue) for before, cue in pairwise(cues))][: len(cues)]
    blinks = any(count and _is_blink(cue) for cue, count in zip(cues, carried, strict=True))
    if not blinks and 3 * sum(map(bool, carried)) < len(cues):
        return list(cues)
    fresh = (
        replace(cue, text=cue.text.lstrip().split("\n", count)[count] if count <= cue.text.lstrip().count("\n") else "")
        for cue, count in zip(cues, carried, strict=True)
    )
    return [cue for cue in fresh if cue.text.strip()]


def _carried_lines(before: Cue, cue: Cue) -> int:
    if cue.speaker != before.speaker or not ("\n" in cue.text or _is_blink(cue)):
        return 0
    if cue.start_time - before.end_time > _ADJACENT and not _is_blink(before):
        return 0
    old = [line.split() for line in before.text.strip().split("\n")]
    new = [line.split() for line in cue.text.lstrip().split("\n")]
    most = min(len(old), _MAX_ROWS, len(new) if _is_blink(cue) and not _is_blink(before) else len(new) - 1)
    return next((count for count in range(most, 0, -1) if old[-count:] == new[:count]), 0)


def _is_blink(cue: Cue) -> bool:
    return cue.end_time - cue.start_time <= _BLINK


def _name_speakers(cues: list[Cue]) -> list[Cue]:
    if not any(cue.speaker for cue in cues):
        texts = [cue.text for cue in cues]
        labels = split_name_lines(texts) or split_labels(texts)
        cues = [
            replace(cue, speaker=name, text=said) if name else cue
            for cue, (name, said) in zip(cues, labels, strict=True)
        ]
    for at in range(1, len(cues)):
        before, cue = cues[at - 1], cues[at]
        goes_on = not has_stop(before.text.rstrip()) and 0 <= cue.start_time - before.end_time <= _ADJACENT
        if before.speaker and not cue.speaker and goes_on:
            cues[at] = replace(cue, speaker=before.speaker)
    return cues


def _split_languages(cues: list[Cue]) -> list[Cue]:
    """Bilingual captions have a line in each script. Each becomes a cue, so that sentences keep to one language."""
    mixed = sum("\n" in cue.text and len(list(_by_script(cue))) == 2 for cue in cues)
    return [part for cue in cues for part in _by_script(cue)] if 2 * mixed > len(cues) else cues


def _by_script(cue: Cue) -> Iterator[Cue]:
    scripts: dict[bool, list[str]] = {}
    for line in filter(str.strip, cue.text.split("\n")):
        scripts.setdefault(is_latin(line), []).append(line)
    for lines in scripts.values():
        yield Cue("\n".join(lines), cue.start_time, cue.end_time, cue.speaker, cue.words)
