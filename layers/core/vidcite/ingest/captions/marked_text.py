"""Plain text with time marks, and telling it from an article or notes that only mention times."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise

from vidcite.domain.evidence import Captions, Cue
from vidcite.ingest.captions.markup import plain, voice_of
from vidcite.ingest.captions.tidying import tidy
from vidcite.ingest.captions.timestamps import seconds_of
from vidcite.ingest.sentences.timing import speaking_time
from vidcite.text.segmentation import has_stop, join_lines

_TIME = r"[0-9]{1,9}:[0-5][0-9](?::[0-5][0-9])?(?:[.,][0-9]{1,9})?"
_RANGE = rf"(?P<start>{_TIME})(?: ?(?:-{{1,2}}>|[-–—~→]|to) ?(?P<end>{_TIME}))?"
_NOT_OF_DAY = r"(?! ?(?:[AaPp]\.?[Mm]\b|o'clock|Uhr\b|UTC\b|GMT\b))"
_BRACKETED = re.compile(rf"(?:[-*•] )?\*{{0,2}}[\[(【<] ?{_RANGE} ?[\])】>](?:\(http\S+\))?(?:\*\*)?:? ?")
_BARE = re.compile(rf"(?:[-*•] )?\*{{0,2}}{_RANGE}{_NOT_OF_DAY}(?:\*\*)?(?:$|:? (?:[-–—|] )?|(?=[^\x00-\u2e7f]))")
# Otter, Teams and Rev put the speaker first: "Ann Lee  0:05" above the words, or "Ann Lee (00:05): words".
_NAME = r"(?P<name>[^\W\d_][\w.'’-]{0,40}(?: [^\Wa-z][\w.'’-]{0,40}){0,3})"
_NAMED = (
    re.compile(rf"{_NAME}(?P<colon>:)? [\[(]{_RANGE}[\])](?(colon) ?|(?:: ?|$))"),
    re.compile(rf"{_NAME} (?:[-|] )?{_RANGE}$"),
)
_WITHIN_LINE = re.compile(rf"(?<!^[-*•]) (?=[\[(]{_TIME}[\])] )")
# YouTube's panel repeats each time in words for screen readers, and copying takes that along.
_READ_ALOUD = r"(?:\d+ (?:hour|minute|second)s?(?:, )?){1,3}"
_RUN_TOGETHER = re.compile(rf"^([0-9]{{1,2}}(?::[0-5][0-9]){{1,2}})\n?{_READ_ALOUD}(?=\S|$)", re.MULTILINE)
_SEPARATOR = re.compile(r"[-–—|] ")
_MARKDOWN = re.compile(r"#{1,6} |```|\|")

# The text between marks could be speech if saying it takes between these shares of the time that they allow.
_SPARSEST, _DENSEST = 0.25, 3.0
_MANY_MARKS = 10  # Within lines. An article cites fewer.
_TITLE_SECONDS = 12.0  # To say thirty words: a title, a link and a date.


@dataclass
class _Entry:
    start: float
    end: float | None = None
    speaker: str | None = None
    bracketed: bool = False
    stands_alone: bool = False
    listed: bool = False
    lines: list[str] = field(default_factory=list)

    @property
    def is_clear(self) -> bool:
        """A time that is only mentioned seldom has brackets or a line to itself."""
        return self.bracketed or self.stands_alone

    @cached_property
    def saying_time(self) -> float:
        return sum(map(speaking_time, self.lines))


def read_marked_text(text: str) -> Captions | None:
    """None if the text is no transcript."""
    opening, *entries = _entries(text)
    if not any(entry.lines for entry in entries) or not _is_transcript(opening, entries):
        return None
    if _is_speech(opening, entries[0].start):
        entries.insert(0, opening)
    _drop_chapter_titles(entries)
    _drop_separators(entries)
    return Captions(tidy(_cues(entries)))


def _entries(text: str) -> list[_Entry]:
    """What stands before the first mark, then what follows each."""
    lines = [" ".join(line.split()) for line in _RUN_TOGETHER.sub(r"\1\n", text).split("\n") if line.strip()]
    if lines and (_BRACKETED.match(lines[0]) or len(_WITHIN_LINE.findall(text)) >= _MANY_MARKS):
        lines = [part for line in lines for part in ([line] if _NAMED[0].match(line) else _WITHIN_LINE.split(line))]
    marks = [_BRACKETED.match(line) or _BARE.match(line) for line in lines]
    # One file has one style. In it, "10:30 is when we start" is something said.
    styles = [
        [mark if mark and mark.re is _BRACKETED else None for mark in marks],
        [mark if mark and mark.end() == len(line) else None for mark, line in zip(marks, lines, strict=True)],
        [_NAMED[0].match(line) or _NAMED[1].match(line) for line in lines],
    ]
    marks = next((style for style in styles if 2 * sum(map(bool, style)) > sum(map(bool, marks))), marks)

    entries = [_Entry(0)]
    for line, mark in zip(lines, marks, strict=True):
        if mark:
            end = seconds_of(mark["end"]) if mark["end"] else None
            style = mark.re is _BRACKETED, mark.end() == len(line), line.startswith(("- ", "* ", "• "))
            entries.append(_Entry(seconds_of(mark["start"]), end, mark.groupdict().get("name"), *style))
            line = line[mark.end() :]
        if line:
            entries[-1].lines.append(line)
    return entries


def _is_transcript(opening: _Entry, entries: Sequence[_Entry]) -> bool:
    lengths = [entry.saying_time for entry in entries]
    is_titled = opening.saying_time <= _TITLE_SECONDS and len(opening.lines) <= 6
    if not (is_titled or (_is_speech(opening, entries[0].start) and 3 * opening.saying_time < sum(lengths))):
        return False
    if sum(b.start < a.start for a, b in pairwise(entries)) > max(len(entries) / 5, entries[0].is_clear):
        return False
    if _is_timetable(entries):
        return False
    around = [line for entry in entries for line in entry.lines[1:]] + (opening.lines if entries[0].listed else [])
    is_notes = any(map(_MARKDOWN.match, around))
    allowed = max(entry.start for entry in entries) - entries[0].start
    if not is_notes and sum(len(entry.lines) for entry in entries) <= 1.2 * len(entries):
        if len(entries) == 1:
            return (entries[0].is_clear and not opening.lines) or entries[0].start < 60
        return entries[0].is_clear or sum(lengths[:-1]) <= 2 * _DENSEST * allowed

    if lengths[-1] > max(3 * max(lengths[:-1], default=0), 60):
        return False
    if not is_notes and entries[0].is_clear and sum(lengths[:-1]) <= _DENSEST * allowed:
        return True
    return len(entries) > 1 and _SPARSEST * allowed <= sum(lengths[:-1]) <= _DENSEST * allowed


def _is_timetable(entries: Sequence[_Entry]) -> bool:
    """Hours and minutes of a day, as in an agenda: round figures, from the morning on."""
    return all(6 * 60 <= entry.start < 24 * 60 and entry.start % 5 == 0 and not entry.bracketed for entry in entries)


def _is_speech(opening: _Entry, first_mark: float) -> bool:
    """Whether the text before the first mark was said before it, rather than being a title."""
    is_long = opening.saying_time > _TITLE_SECONDS / 2 and not any(map(_MARKDOWN.match, opening.lines))
    return is_long and 2 * _SPARSEST * first_mark <= opening.saying_time <= _DENSEST / 2 * first_mark


def _drop_chapter_titles(entries: Sequence[_Entry]) -> None:
    """YouTube's panel has one line under each time, and a chapter's title where one begins."""
    doubles = [entry for entry in entries[:-1] if len(entry.lines) == 2]
    is_panel = all(each.stands_alone and not (each.bracketed or each.speaker or each.end) for each in entries)
    if is_panel and all(len(entry.lines) <= 2 for entry in entries) and 8 * len(doubles) <= len(entries):
        for entry in doubles:
            if not entry.lines[1][0].islower() and not has_stop(entry.lines[1]):
                entry.lines.pop()


def _drop_separators(entries: Sequence[_Entry]) -> None:
    """A dash after every mark belongs to the marks. After only some, it shows a new speaker."""
    if all(entry.lines and _SEPARATOR.match(entry.lines[0]) for entry in entries):
        for entry in entries:
            entry.lines[0] = entry.lines[0][2:]


def _cues(entries: Sequence[_Entry]) -> Iterator[Cue]:
    """A cue lasts until the next mark, unless that is far longer than its words take."""
    spaced: list[tuple[float, _Entry]] = []
    for start, group in groupby(sorted(entries, key=lambda entry: entry.start), key=lambda entry: entry.start):
        same = list(group)  # Marks count whole seconds, so quick sentences share one.
        spaced += [(start + (0 if entry.end else at / len(same)), entry) for at, entry in enumerate(same)]
    for (start, entry), following in zip(spaced, [*(start for start, _ in spaced[1:]), None], strict=True):
        needed = entry.saying_time
        end = start + needed if following is None else min(following, start + 3 * needed + 5)
        said = join_lines(entry.lines)
        yield Cue(plain(said), start, entry.end or end, entry.speaker or voice_of(said))
