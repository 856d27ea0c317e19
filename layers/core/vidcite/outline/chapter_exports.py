"""Chapters as a WebVTT track, and as the list in a YouTube description."""

import html
from collections.abc import Sequence

from vidcite.domain.controls import one_line
from vidcite.domain.errors import InvalidInputError
from vidcite.domain.evidence import Chapter
from vidcite.domain.formats import ChapterTextFormat
from vidcite.domain.time import format_clock, format_cue_timing

_YOUTUBE_SHORTEST = 10  # Seconds. One shorter chapter makes YouTube ignore the whole list.
_BANNED_BY_YOUTUBE = str.maketrans("<>", "‹›")


def export_chapters(chapters: Sequence[Chapter], format: ChapterTextFormat) -> str:
    if any(chapter.page for chapter in chapters):
        raise InvalidInputError("A document's chapters have pages, not times. Ask for them as JSON.")
    chapters = [each.model_copy(update={"title": one_line(each.title)}) for each in chapters]
    return _to_webvtt(chapters) if format == "vtt" else _to_youtube(chapters)


def _to_webvtt(chapters: Sequence[Chapter]) -> str:
    cues = (
        f"\n{number}\n{format_cue_timing(each.start_time, each.end_time)}\n{html.escape(each.title, quote=False)}\n"
        for number, each in enumerate(chapters, 1)
    )
    return "WEBVTT\n" + "".join(cues)


def _to_youtube(chapters: Sequence[Chapter]) -> str:
    """Merges a chapter that is too short for YouTube into the one before it, or if it is the first, into the next."""
    kept: list[Chapter] = []
    for each in reversed(chapters):
        end = kept[-1].start_time if kept else chapters[-1].end_time
        if int(end) - int(each.start_time) >= _YOUTUBE_SHORTEST:
            kept.append(each)
    return "".join(
        f"{format_clock(each.start_time if number else 0)} {each.title.translate(_BANNED_BY_YOUTUBE)}\n"
        for number, each in enumerate(kept[::-1] or chapters[:1])
    )
