import numpy as np
import pytest

from tests.support.media import RATE, silence, slide, slideshow, sound_of, speech, tone, write_recording
from vidcite.media.clips import cut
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


def listened(path):
    with path.open("rb") as file:
        sound = MediaSound(lambda: path.open("rb"), probe(file).duration)
    return np.concatenate(list(sound.blocks())), " ".join(sound.notices)


def clip_of(path, start, end):
    with path.open("rb") as file:
        cut(file, "audio", start, end, path.with_name("clip.mp3"))
    return sound_of(path.with_name("clip.mp3"))


def level(samples):
    return np.sqrt(np.square(samples).mean())


def test_speech_on_a_later_and_longer_track_is_heard_and_played(tmp_path):
    tracks = [(silence(1), {}), (np.concatenate([silence(4), BEEP]), {"title": "Mic"})]
    path = write_recording(tmp_path / "obs.mp4", (), BEEP, more_tracks=tracks)
    assert beeps(path) == pytest.approx([2, 6], abs=0.05)
    assert "3 audio tracks" in listened(path)[1]
    assert level(clip_of(path, 6.1, 6.9)) > 0.1
    with path.open("rb") as file:
        assert not probe(file).playable


def test_tracks_that_repeat_each_other_count_once(tmp_path):
    samples, notices = listened(write_recording(tmp_path / "a.mkv", (), BEEP, more_tracks=[(BEEP, {})] * 3))
    assert (np.abs(samples).max(), notices) == (pytest.approx(0.3, abs=0.06), "")


def test_steady_sound_on_one_track_does_not_mask_a_quiet_voice_on_another(tmp_path):
    voice = speech(8.4, 11.9) / 30
    samples, _ = listened(
        write_recording(tmp_path / "a.mkv", (), tone(3.5), audio_codec="flac", more_tracks=[(voice, {})])
    )
    assert np.corrcoef(samples[: 3 * RATE], voice[: 3 * RATE])[0, 1] > 0.8


@pytest.mark.parametrize("tags", [{"language": "fra"}, {"title": "Director's commentary"}])
def test_a_dub_or_a_commentary_is_left_out_and_named(tmp_path, tags):
    def in_english(output, _):
        output.streams.audio[0].metadata["language"] = "eng"

    path = write_recording(tmp_path / "a.mkv", (), BEEP, more_tracks=[(tone(1), tags)], prepare=in_english)
    assert beeps(path) == pytest.approx([2], abs=0.05)
    assert "not transcribed, as they seem to be dubs or commentaries: 2" in listened(path)[1]


@pytest.mark.parametrize("right", [-1, -0.8, 0, 1])
def test_stereo_channels_never_cancel(tmp_path, right):
    path = write_recording(tmp_path / "a.m4a", (), np.stack([BEEP, right * BEEP]), layout="stereo")
    assert beeps(path) == pytest.approx([2], abs=0.05)
    assert ("out of phase" in listened(path)[1]) == (right < 0)
    assert level(clip_of(path, 2.1, 2.9)) > 0.1


def test_a_quiet_speaker_is_amplified_and_a_normal_one_and_hiss_are_not(tmp_path):
    voice, hiss = speech(8.4, 11.9), np.random.default_rng(0).normal(0, 0.001, 9 * RATE).astype(np.float32)
    path = write_recording(tmp_path / "a.flac", (), np.concatenate([voice, voice / 50, hiss]), audio_codec="flac")
    samples, _ = listened(path)
    assert level(samples[: len(voice)]) == pytest.approx(level(voice), rel=0.05)
    assert level(samples[len(voice) : 2 * len(voice)]) > 3 * level(voice / 50)
    assert level(samples[-4 * RATE :]) == pytest.approx(0.001, rel=0.2)
