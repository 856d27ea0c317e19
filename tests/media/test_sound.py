import numpy as np
import pytest

from tests.support.media import RATE, silence, slide, slideshow, tone, write_recording
from vidcite.media.probe import probe
from vidcite.media.sound import MediaSound

SLIDES = slideshow((6, slide("One", size=(160, 90))))
BEEP = np.concatenate([silence(2), tone(1), silence(1)])


def blocks(path):
    with path.open("rb") as file:
        duration = probe(file).duration
    return list(MediaSound(lambda: path.open("rb"), duration).blocks())


def beeps(path):
    loud = np.flatnonzero(np.abs(np.concatenate(blocks(path))) > 0.1) / RATE
    return [run[0] for run in np.split(loud, np.flatnonzero(np.diff(loud) > 0.5) + 1)]


@pytest.mark.parametrize(
    ("name", "frames", "options", "heard_at"),
    [
        ("a.mp4", SLIDES, {}, 2),
        ("a.mp4", SLIDES, {"sound_start": 1.4}, 3.4),
        ("a.mkv", SLIDES, {"sound_start": 1.4, "audio_codec": "ac3", "layout": "5.1"}, 3.4),
        ("a.ts", SLIDES, {"clock_start": 1.4}, 2),
        ("a.webm", (), {"audio_codec": "libopus", "muxer": {"live": "1"}}, 2),
        ("a.mp3", (), {"audio_codec": "mp3", "sound_rate": 8000}, 2),
        ("a.wav", (), {"audio_codec": "pcm_u8", "layout": "stereo"}, 2),
    ],
)
def test_sound_carries_the_time_that_a_player_shows(tmp_path, name, frames, options, heard_at):
    assert beeps(write_recording(tmp_path / name, frames, BEEP, **options)) == pytest.approx([heard_at], abs=0.05)


def test_a_gap_in_the_sound_stays_a_gap_though_the_format_changes_across_it(tmp_path):
    first = write_recording(tmp_path / "a.ts", (), BEEP, audio_codec="ac3", clock_start=1)
    second = write_recording(tmp_path / "b.ts", (), BEEP, audio_codec="ac3", clock_start=11, layout="5.1")
    first.write_bytes(first.read_bytes() + second.read_bytes())
    assert beeps(first) == pytest.approx([2, 12], abs=0.05)


def test_a_damaged_stretch_costs_only_itself(tmp_path):
    path = write_recording(tmp_path / "a.m4a", (), np.concatenate([tone(2), BEEP]))
    data = bytearray(path.read_bytes())
    data[4000:6000] = bytes(2000)
    path.write_bytes(data)
    assert beeps(path)[-1] == pytest.approx(4, abs=0.05)


def test_sound_comes_a_few_seconds_at_a_time_even_across_a_long_gap(tmp_path):
    lengths = [
        len(block) / RATE for block in blocks(write_recording(tmp_path / "a.mkv", SLIDES, BEEP, sound_start=600))
    ]
    assert sum(lengths) == pytest.approx(604, abs=0.1)
    assert max(lengths) < 10
