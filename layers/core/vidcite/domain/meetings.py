"""Grouping sources into meetings. A meeting that was recorded in parts is several sources, and counts as one."""

import re
from collections.abc import Iterable
from datetime import timedelta
from typing import TypeVar

from vidcite.domain.sources import Source

S = TypeVar("S", bound=Source)

_NUMBER = r"(?:[0-9]{1,2}|[ivx]{1,4}|one|two|three|four|five|(?<= )[a-e])\b"
# Each mark ends the meeting's name. A bare number is none: "Lecture 2" is another lecture, also on the same day.
_PART = re.compile(
    rf"\b(?:(?:part|pt|teil|partie|parte|deel|segment|side|tape|disc|cd) ?{_NUMBER}|[0-9]{{1,2}} ?of ?[0-9]{{1,2}}\b"
    r"|(?:first|second) half\b|(?:continued|cont d|contd|morning|afternoon|chat)(?: session)?$)"
    r"|(?:(?<=[0-9]{2} [0-9]{2})|(?<=[0-9]{4})|(?<=recording)) [0-9a-e]$"
)
_COPY = re.compile(r" ?\([0-9]\)$")
# A recording that was stopped for a coffee break, or by a lost connection, is started again within this time.
_LONGEST_BREAK = timedelta(minutes=20)


def group_meetings(sources: Iterable[S]) -> list[list[S]]:
    """The meetings, oldest first, each as its parts in order. A source with no other part is a meeting by itself."""
    meetings: list[list[S]] = []
    by_name: dict[object, list[S]] = {}
    latest_by_words: dict[str, list[S]] = {}
    for source in sorted(
        sources, key=lambda each: (each.recorded_at or each.added_at, _title(each), each.title, each.id)
    ):
        title = _title(source)
        # Sources that merely share a title and a day, such as two of "Standup", are parts only if one says so.
        name, words = _PART.split(title)[0].strip(), re.sub("[0-9 ]+", " ", title)
        meeting = by_name.get((source.day, name))
        if meeting and not any(_is_marked(each) for each in (source, meeting[0])):
            meeting = None
        if not meeting and (before := latest_by_words.get(words)) and _resumes(source, before[-1]):
            meeting = before
        if not meeting:
            meetings.append(meeting := [])
        meeting.append(source)
        by_name[source.day, name] = latest_by_words[words] = meeting
    return meetings


def _title(source: Source) -> str:
    return " ".join(re.findall(r"[^\W_]+", _COPY.sub("", source.title).casefold()))


def _is_marked(source: Source) -> bool:
    """Unrelated files of one name also get "(2)", so that counts only with a date of recording."""
    return bool(_PART.search(_title(source)) or (source.recorded_at and _COPY.search(source.title)))


def _resumes(source: Source, before: Source) -> bool:
    """Whether it starts about when the other ends, as a camera's next file does, or a restarted call."""
    if not (source.recorded_at and before.recorded_at and before.duration):
        return False
    since, length = source.recorded_at - before.recorded_at, timedelta(seconds=before.duration)
    return length / 2 < since <= length + _LONGEST_BREAK
