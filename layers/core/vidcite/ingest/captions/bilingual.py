"""Bilingual captions, which show each line with its translation. Each language gets cues, so sentences keep to one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from vidcite.domain.evidence import Cue
from vidcite.ingest.sentences.parallel_cues import is_latin
from vidcite.text.languages import language_scores

# The upper and the lower lines must each be in a language that the others are not in. Wrapped captions in a language
# with close relatives, such as Croatian, divide their scores alike.
_SURE, _RULED_OUT = 0.5, 0.05
_FEWEST_CHARS = 30


def split_languages(cues: list[Cue]) -> list[Cue]:
    """Takes cues whose text still has its line breaks."""
    wrapped = [lines for lines in map(_lines, cues) if len(lines) > 1]
    if 2 * len(wrapped) <= len(cues):
        return cues
    if 2 * sum(len(set(map(is_latin, lines))) == 2 for lines in wrapped) > len(cues):
        return [part for cue in cues for part in _by_script(cue)]
    if languages := _two_languages(" ".join(each[0] for each in wrapped), " ".join(each[-1] for each in wrapped)):
        return [part for cue in cues for part in _by_language(cue, *languages)]
    return cues


def _lines(cue: Cue) -> list[str]:
    return [line for line in cue.text.split("\n") if line.strip()]


def _by_script(cue: Cue) -> Iterator[Cue]:
    scripts: dict[bool, list[str]] = {}
    for line in _lines(cue):
        scripts.setdefault(is_latin(line), []).append(line)
    return (replace(cue, text="\n".join(lines)) for lines in scripts.values())


def _two_languages(upper: str, lower: str) -> tuple[str, str] | None:
    if min(len(upper), len(lower)) < _FEWEST_CHARS:
        return None
    above, below = language_scores(upper), language_scores(lower)
    first, second = max(above, key=above.__getitem__), max(below, key=below.__getitem__)
    differ = min(above[first], below[second]) >= _SURE and max(above.get(second, 0), below.get(first, 0)) < _RULED_OUT
    return (first, second) if differ else None


def _by_language(cue: Cue, upper: str, lower: str) -> Sequence[Cue]:
    if len(lines := _lines(cue)) < 2:
        return [cue]
    middle = map(language_scores, lines[1:-1])
    cut = 1 + sum(scores.get(upper, 0) > scores.get(lower, 0) for scores in middle)
    return [replace(cue, text="\n".join(part)) for part in (lines[:cut], lines[cut:])]
