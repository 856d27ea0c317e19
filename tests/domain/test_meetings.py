from datetime import UTC, date, datetime
from uuid import uuid4

import pytest

from vidcite.domain.meetings import group_meetings
from vidcite.domain.sources import Details, Scope, Source


def source(title, when="2026-06-10", minutes=40):
    known = {"kind": "audio", "status": "ready", "added_at": datetime(2026, 9, 1, tzinfo=UTC)}
    recorded_at = Details(recorded_at=when).recorded_at
    return Source(id=uuid4(), title=title, recorded_at=recorded_at, duration=minutes * 60, **known)


def titles(*sources):
    return [[each.title for each in meeting] for meeting in group_meetings(sources[::-1])]


@pytest.mark.parametrize(
    "parts",
    [
        ["Board 2026-06-10 part 1", "Board 2026-06-10 part 2 - after lunch"],
        ["Board_2026-06-10_pt1", "Board_2026-06-10_pt2"],
        ["Board (1 of 2)", "Board (2 of 2)"],
        ["Vorstand, Teil I", "Vorstand, Teil II"],
        ["Board 2026-06-10_1", "Board 2026-06-10_2"],
        ["Board 20260610 a", "Board 20260610 b"],
        ["Sync-20260610_140000-Meeting Recording", "Sync-20260610_140000-Meeting Recording 1"],
        ["Board", "Board (chat)", "Board, continued"],
    ],
)
def test_parts_of_one_day_are_one_meeting(parts):
    earlier = source(parts[0], "2026-05-06")
    assert titles(earlier, *map(source, parts)) == [parts[:1], parts]


@pytest.mark.parametrize(
    "names", [["Lecture 1", "Lecture 2"], ["Board part 1", "Staff part 2"], ["Standup", "Standup"], ["Part", "Party"]]
)
def test_other_sources_of_one_day_stay_apart(names):
    assert titles(*map(source, names)) == [[name] for name in names]


def test_a_numbered_copy_of_a_title_is_a_part_only_if_both_are_dated():
    assert titles(source("Call"), source("Call (2)")) == [["Call", "Call (2)"]]
    assert len(titles(source("Call", None), source("Call (2)", None))) == 2


def test_a_recording_that_starts_as_another_of_its_name_ends_goes_on_with_it_also_past_midnight():
    starts = {"Call 2330": "2026-06-10T23:30", "Call 0015": "2026-06-11T00:15", "Call 0900": "2026-06-11T09:00"}
    other = source("Interview", "2026-06-11T09:45")
    assert titles(*(source(*each) for each in starts.items()), other) == [
        ["Call 2330", "Call 0015"],
        ["Call 0900"],
        ["Interview"],
    ]


def test_a_source_has_the_day_of_its_own_time_zone():
    evening = source("Call", "2026-03-04T18:30:00-08:00")
    assert Source.model_validate_json(evening.model_dump_json()).day == date(2026, 3, 4)
    assert Scope(recorded_to=date(2026, 3, 4)).admits(evening)
    assert not Scope(recorded_from=date(2026, 3, 5)).admits(evening)
