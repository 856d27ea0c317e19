"""From cues as a screen shows them to cues as they were said: once each, in order, with their speakers."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from vidcite.domain.evidence import Cue, Word
from vidcite.ingest.captions.bilingual import split_languages
from vidcite.ingest.captions.boilerplate import without_credits
from vidcite.ingest.captions.markup import visible
from vidcite.ingest.captions.repeats import ADJACENT, without_repeats
from vidcite.ingest.captions.speakers import split_labels, split_name_lines
from vidcite.ingest.captions.timestamps import checked
from vidcite.ingest.sentences import WholeSentence
from vidcite.text.segmentation import has_stop, join_lines


def tidy(cues: Iterable[Cue]) -> tuple[Cue, ...]:
    """Takes cues whose text still has its line breaks."""
    cues = (replace(cue, text=text) if (text := without_credits(cue.text)) != cue.text else cue for cue in cues)
    shown = sorted((_with_checked_times(cue) for cue in cues if cue.text.strip()), key=lambda cue: cue.start_time)
    said = split_languages(_name_speakers(without_repeats(shown)))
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


def _name_speakers(cues: list[Cue]) -> list[Cue]:
    if not any(cue.speaker for cue in cues):
        texts = [cue.text for cue in cues]
        labels = split_name_lines(texts) or split_labels(texts)
        cues = [
            replace(cue, speaker=name or None, text=said) if name is not None else cue
            for cue, (name, said) in zip(cues, labels, strict=True)
        ]
    for at in range(1, len(cues)):
        before, cue = cues[at - 1], cues[at]
        goes_on = not has_stop(before.text.rstrip()) and 0 <= cue.start_time - before.end_time <= ADJACENT
        if before.speaker and not cue.speaker and goes_on:
            cues[at] = replace(cue, speaker=before.speaker)
    return cues
