from datetime import UTC, date, datetime
from uuid import uuid4

import pytest

from vidcite.domain.sources import SourceRecord
from vidcite.retrieval.dates import find_dates

TODAY = date(2025, 10, 6)


def source(title, day, kind="audio", added="2025-10-05"):
    added = datetime.fromisoformat(added).replace(tzinfo=UTC)
    recorded = day and datetime.fromisoformat(day).replace(tzinfo=UTC)
    known = {"status": "ready", "library": "default", "origin": title, "added_at": added, "updated_at": added}
    return SourceRecord(id=uuid4(), title=title, kind=kind, recorded_at=recorded, **known)


def asked_date(question):
    return find_dates(question)[0][0]


SOURCES = [
    source("october", "2025-10-02"),
    source("old", "2024-03-12"),
    source("board", "2025-03-04"),
    source("late", "2025-03-25"),
    source("july", "2025-07-16"),
    source("minutes", "2025-10-05", "document"),
    source("undated", None),
]


@pytest.mark.parametrize(
    ("when", "titles"),
    [
        ("in the last meeting", "october"),
        ("in our last two calls", "july october"),
        ("in the first episode", "old"),
        ("in the latest board meeting", "board"),
        ("in the most recent document", "minutes"),
        ("at the last meeting of March", "late"),
        ("in March", "board late"),
        ("back in march 2024", "old"),
        ("in 2024", "old"),
        ("in the July 16 call", "july"),
        ("in the call on the 16th of July", "july"),
        ("on Jul. 16, 2025", "july"),
        ("on 2025-07-16", "july"),
        ("in last week's meeting", "october"),
        ("in Wednesday's call", "july"),
        ("yesterday", "minutes"),
        ("last year", "old"),
        ("in the July 16 planning call", "july"),
        ("in the July 17 call", ""),
        ("on February 31", ""),
        ("in the last system call", ""),
    ],
)
def test_a_date_chooses_sources_and_leaves_the_question(when, titles):
    (asked,), rest = find_dates(f"What did the tents cost {when}?")
    assert [each.title for each in asked.choose(SOURCES, TODAY)] == titles.split()
    assert rest == "What did the tents cost?"


@pytest.mark.parametrize(
    "question",
    [
        "What may the meeting decide?",
        "What happens in the first call to malloc?",
        "What is the last step?",
        "What did they think of the previous meetings?",
        "How do markets work in marginal cases?",
        "What is on Mars?",
        "What is in 20000 leagues?",
    ],
)
def test_other_words_are_no_date(question):
    assert find_dates(question) == ([], question)


@pytest.mark.parametrize(
    ("question", "names", "rest"),
    [
        ("What was decided in March about calls?", ["March"], "What was decided about calls?"),
        ("Who chaired the last meeting?", ["the last meeting"], "Who chaired this meeting?"),
        ("What did it cost in March and in July?", ["March", "July"], "What did it cost?"),
        ("What did it cost in the March 4 and July 16 calls?", ["March 4", "July 16"], "What did it cost?"),
        ("Between March and July, what changed?", ["March", "July"], "what changed?"),
    ],
)
def test_every_date_is_found_and_the_other_words_stay(question, names, rest):
    dates, left = find_dates(question)
    assert ([each.name for each in dates], left) == (names, rest)


def test_a_source_is_dated_where_it_was_recorded():
    evening = source("late", None).model_copy(update={"recorded_at": datetime.fromisoformat("2025-03-04T19:00-08:00")})
    assert asked_date("the March 4 meeting").choose([evening], TODAY) == [evening]


def test_the_last_meeting_is_all_its_parts():
    parts = [source("board part 1", "2025-10-03"), source("board part 2", "2025-10-03")]
    assert asked_date("the last meeting").choose([*SOURCES, *parts], TODAY) == parts


def test_a_tag_tells_the_podcasts_from_the_meetings():
    podcast = source("show", None).model_copy(update={"tags": ("Podcasts",)})
    meeting, untagged = SOURCES[1].model_copy(update={"tags": ("meetings",)}), SOURCES[0]
    assert asked_date("Summarise the last podcast").choose([meeting, podcast], TODAY) == [podcast]
    assert asked_date("Summarise the last meeting").choose([meeting, podcast, untagged], TODAY) == [untagged]


def test_the_latest_episode_is_a_feeds():
    episode = source("show", "2025-01-01").model_copy(update={"origin": "feed:https://example.org/rss#1"})
    meeting = SOURCES[0].model_copy(update={"tags": ("Meetings",)})
    assert asked_date("Summarise the latest episode").choose([meeting, episode], TODAY) == [episode]


def test_where_no_source_has_a_date_the_last_is_the_one_added_last():
    undated = [source("b", None, added="2025-02-01"), source("a", None, added="2025-01-01")]
    assert asked_date("Sum up the last lecture").choose(undated, TODAY) == undated[:1]
    assert asked_date("What was said in January?").choose(undated, TODAY) == []
