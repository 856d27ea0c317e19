import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidcite.domain.evidence import Captions, Cue, Word
from vidcite.ingest.captions.timelines import on_recording_clock


def placed(starts, duration):
    cues = tuple(Cue("Tide.", start, start + 1, None, (Word("Tide.", start, start + 1),)) for start in starts)
    captions = on_recording_clock(Captions(cues), duration)
    assert all(cue.words[0].start_time == cue.start_time for cue in captions.cues)
    return [cue.start_time for cue in captions.cues], len(captions.notices)


@pytest.mark.parametrize(
    ("starts", "duration", "expected", "notices"),
    [
        ([3603, 3610], 20, [3, 10], 1),
        ([3603, 8000], 5400, [3, 4400], 1),
        ([3603, 3700], 5400, [3, 100], 1),
        ([35990, 36005], 60, [0, 5], 1),
        ([3603, 3700], None, [3, 100], 1),
        ([36200], None, [200], 1),
        ([3661], None, [3661], 0),
        ([4000, 4100], 5400, [4000, 4100], 0),
        ([3, 3603], 3700, [3, 3603], 0),
        ([3, 30, 40], 20, [3], 1),
        ([2000], 20, [], 1),
    ],
)
def test_a_timecodes_hours_are_taken_off_and_what_is_changed_has_a_notice(starts, duration, expected, notices):
    assert placed(starts, duration) == (expected, notices)


@given(st.integers(1, 23), st.lists(st.integers(0, 3000), min_size=1, unique=True).map(sorted))
def test_captions_land_on_the_same_seconds_whatever_hour_they_count_from(hour, starts):
    assert placed([hour * 3600 + start for start in starts], starts[-1] + 5)[0] == starts
