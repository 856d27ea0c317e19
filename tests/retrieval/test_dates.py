from datetime import UTC, date, datetime
from uuid import uuid4

import pytest

from vidcite.domain.sources import SourceRecord
from vidcite.retrieval.dates import asked_date

TODAY = date(2025, 10, 6)


def source(title, day, kind="audio", added="2025-10-05"):
    added = datetime.fromisoformat(added).replace(tzinfo=UTC)
    recorded = day and datetime.fromisoformat(day).replace(tzinfo=UTC)
    known = {"status": "ready", "library": "default", "origin": title, "added_at": added, "updated_at": added}
    return SourceRecord(id=uuid4(), title=title, kind=kind, recorded_at=recorded, **known)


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
    asked = asked_date(f"What did the tents cost {when}?")
    assert [each.title for each in asked.choose(SOURCES, TODAY)] == titles.split()
    assert asked.rest(several=False) == "What did the tents cost?"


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
    assert asked_date(question) is None


def test_words_after_a_date_stay_in_the_question():
    assert asked_date("What was decided in March about calls?").without == "What was decided about calls?"


def test_an_overview_keeps_something_to_sum_up():
    assert asked_date("Summarise the last meeting").rest(several=False) == "Summarise this source"
    assert asked_date("What was discussed in March?").rest(several=True) == "What was discussed in these sources?"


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
