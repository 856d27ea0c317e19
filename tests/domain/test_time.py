import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidcite import InvalidInputError, TimestampRange
from vidcite.domain.time import format_clock, parse_clock


@given(st.floats(0, 100 * 3600))
def test_a_clock_reads_back_as_its_whole_seconds(seconds):
    assert parse_clock(format_clock(seconds)) == int(seconds)


@pytest.mark.parametrize(
    ("text", "seconds"), [("125", 125), ("2:05.5", 125.5), ("1:01:01,25", 3661.25), ("90:00", 5400)]
)
def test_times_are_read_as_people_type_them(text, seconds):
    assert parse_clock(text) == seconds


@pytest.mark.parametrize("text", ["", "-1", "nan", "1:2:3:4", "soon"])
def test_what_is_no_time_is_refused(text):
    with pytest.raises(InvalidInputError):
        parse_clock(text)


def test_a_range_shows_itself():
    span = TimestampRange(start_time=30.9, end_time=3661)
    assert (span.format_display(), span.to_youtube_url_param()) == ("00:30 - 1:01:01", "t=30")
    assert span.duration_seconds() == pytest.approx(3630.1)


@pytest.mark.parametrize(("start", "end"), [(-1, 2), (3, 2), (0, float("inf")), (float("nan"), 1)])
def test_an_impossible_range_is_refused(start, end):
    with pytest.raises(ValueError, match="validation error"):
        TimestampRange(start_time=start, end_time=end)
