import base64
import io
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from tests.support.media import RATE, pictures_of, silence, sound_of, tone, write_recording
from tests.web.browser import launch
from vidcite.domain.errors import InvalidInputError, LimitExceededError
from vidcite.media.clips import cut
from vidcite.media.probe import probe

# The picture's grey tells the time, and there is a beep from 16 s to 17 s.
LEVELS_PER_SECOND = 10
SOUND = np.concatenate([silence(16), tone(1), silence(5)])
EVERY_TEN_SECONDS = {"g": "100", "sc_threshold": "0"}


def clock(size=(96, 64), times=None):
    times = [n / 10 for n in range(220)] if times is None else times
    return [(time, Image.new("RGB", size, (round(time * LEVELS_PER_SECOND),) * 3)) for time in times]


def time_shown(picture):
    return np.asarray(picture.convert("L")).mean() / LEVELS_PER_SECOND


def rotated(_, video):
    video.set_display_rotation(-90)


def anamorphic(_, video):
    video.codec_context.sample_aspect_ratio = Fraction(2)


INPUTS = {
    "sparse-keyframes.mp4": {"encoder": EVERY_TEN_SECONDS},
    "surround-ac3.mkv": {"audio_codec": "ac3", "layout": "5.1(side)"},
    "mpeg4.avi": {"video_codec": "mpeg4", "audio_codec": "mp3", "encoder": {"bf": "2", "qmax": "2"}},
    "h264.avi": {"audio_codec": "pcm_s16le"},
    "hevc-10-bit.mp4": {"video_codec": "libx265", "pixels": "yuv420p10le"},
    "odd-size.mkv": {"frames": clock((97, 65)), "pixels": "yuv444p"},
    "full-range.mov": {"video_codec": "mjpeg", "pixels": "yuvj422p", "sound_rate": 8000},
    "rgb.mov": {"video_codec": "png", "pixels": "rgb24"},
    "rotated.mov": {"prepare": rotated},
    "late-start.ts": {"clock_start": 1.4, "encoder": EVERY_TEN_SECONDS},
    "browser-recorded.webm": {"video_codec": "libvpx", "audio_codec": "libopus", "muxer": {"live": "1"}},
    "no-sound.mp4": {"sound": None},
}


@pytest.fixture(scope="module", params=INPUTS)
def recording(request, tmp_path_factory):
    options = {"frames": clock(), "sound": SOUND, "rate": 10, **INPUTS[request.param]}
    return write_recording(tmp_path_factory.mktemp("clips") / request.param, **options)


@pytest.fixture(scope="module")
def pages():
    with sync_playwright() as playwright, launch(playwright, "chromium") as one, launch(playwright, "firefox") as other:
        yield {"chromium": one.new_page(), "firefox": other.new_page()}


def clip(path, kind, start=15, end=19):
    target = path.with_name(f"{kind}-clip")
    with path.open("rb") as file:
        cut(file, kind, start, end, target)
    return target


def beep_span(path):
    loud = np.flatnonzero(np.abs(sound_of(path)) > 0.05) / RATE
    return loud[0], loud[-1]


def test_clips_hold_the_span_asked_for(recording):
    video = clip(recording, "video")
    info = probe(io.BytesIO(video.read_bytes()))
    assert (info.duration, info.playable) == (pytest.approx(4, abs=0.05), True)
    assert all(time_shown(picture) == pytest.approx(15 + time, abs=0.2) for time, picture in pictures_of(video))
    with Image.open(clip(recording, "frame")) as frame:
        assert (frame.format, time_shown(frame)) == ("JPEG", pytest.approx(15, abs=0.2))
    if "no-sound" not in recording.name:
        audio = clip(recording, "audio")
        assert beep_span(video) == pytest.approx((1, 2), abs=0.06)
        assert beep_span(audio) == pytest.approx((1, 2), abs=0.06)
        assert len(sound_of(audio)) / RATE == pytest.approx(4, abs=0.05)


PLAY = """async data => {
  const bytes = Uint8Array.from(atob(data), letter => letter.charCodeAt(0));
  const src = URL.createObjectURL(new Blob([bytes]));
  const video = Object.assign(document.createElement("video"), {muted: true, src});
  const until = event => new Promise((done, fail) => {
    video.addEventListener(event, done);
    video.onerror = () => fail(video.error.message);
  });
  const pixel = () => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    canvas.drawImage(video, 0, 0, 1, 1);
    return canvas.getImageData(0, 0, 1, 1).data;
  };
  await until("canplaythrough");
  video.currentTime = 0.001;
  await until("seeked");
  // Chromium can report the seek before it has the frame to draw, which leaves the canvas transparent.
  for (let tries = 0; video.videoWidth && !pixel()[3] && tries < 500; tries++)
    await new Promise(done => setTimeout(done, 20));
  const first = pixel()[1];
  video.currentTime = video.duration - 0.2;
  await Promise.all([until("ended"), video.play()]);
  const heard = video.mozHasAudio ?? video.webkitAudioDecodedByteCount > 0;
  return {duration: video.duration, first, last: pixel()[1], heard};
}"""


@pytest.mark.parametrize("engine", ["chromium", "firefox"])
def test_clips_play_in_a_browser_from_the_first_frame_to_the_last(recording, pages, engine):
    def play(kind):
        return pages[engine].evaluate(PLAY, base64.b64encode(clip(recording, kind).read_bytes()).decode())

    played = play("video")
    assert played["duration"] == pytest.approx(4, abs=0.1)
    assert played["first"] / LEVELS_PER_SECOND == pytest.approx(15, abs=0.21)
    assert played["last"] / LEVELS_PER_SECOND == pytest.approx(18.9, abs=0.21)
    assert played["heard"] == ("no-sound" not in recording.name)
    if played["heard"]:
        assert play("audio")["duration"] == pytest.approx(4, abs=0.1)


def test_a_rotated_video_gives_upright_clips_and_frames(tmp_path):
    picture = Image.new("RGB", (96, 64), "black")
    picture.paste("white", (0, 0, 48, 32))
    path = write_recording(tmp_path / "a.mov", [(0, picture), (1, picture)], prepare=rotated)
    with Image.open(clip(path, "frame", 0, 0)) as frame:
        for shown in (frame, pictures_of(clip(path, "video", 0, 1))[0][1]):
            assert shown.size == (64, 96)
            assert np.asarray(shown.convert("L"))[:40, 40:].min() > 200  # A quarter turn clockwise.


@pytest.mark.parametrize("options", [{}, INPUTS["rgb.mov"], INPUTS["full-range.mov"], {"prepare": rotated}])
def test_colours_survive(tmp_path, options):
    orange = 230, 120, 30
    path = write_recording(tmp_path / "a.mov", [(0, Image.new("RGB", (96, 64), orange))], **options)
    with Image.open(clip(path, "frame", 0, 0)) as frame:
        for shown in (frame, pictures_of(clip(path, "video", 0, 0.2))[0][1]):
            assert shown.getpixel((20, 20)) == pytest.approx(orange, abs=6)


def test_non_square_pixels_are_made_square(tmp_path):
    path = write_recording(tmp_path / "a.mp4", clock(), prepare=anamorphic)
    with Image.open(clip(path, "frame")) as frame:
        assert frame.size == pictures_of(clip(path, "video"))[0][1].size == (192, 64)


def test_a_frame_that_stays_for_long_fills_the_clip_and_so_does_sound_that_has_ended(tmp_path):
    video = clip(write_recording(tmp_path / "a.mp4", clock(times=[0, 5, 21]), tone(16)), "video")
    pictures = pictures_of(video)
    assert {round(time_shown(picture)) for _, picture in pictures} == {5}
    assert (pictures[-1][0], len(sound_of(video)) / RATE) == pytest.approx((3.9, 4), abs=0.1)


def test_a_video_clip_of_sound_alone_is_an_mp4_of_that_sound(tmp_path):
    video = clip(write_recording(tmp_path / "a.flac", (), SOUND, audio_codec="flac"), "video")
    assert beep_span(video) == pytest.approx((1, 2), abs=0.05)


@pytest.mark.parametrize(
    ("contents", "kind", "span", "error", "cause"),
    [
        ({"frames": clock()}, "audio", (0, 1), InvalidInputError, "no sound"),
        ({"sound": SOUND}, "frame", (0, 1), InvalidInputError, "no picture"),
        ({"sound": SOUND}, "audio", (2, 2), InvalidInputError, "end after"),
        ({"sound": SOUND}, "audio", (0, 1201), LimitExceededError, "20 minutes"),
    ],
)
def test_a_clip_that_cannot_be_made_says_why(tmp_path, contents, kind, span, error, cause):
    with pytest.raises(error, match=cause):
        clip(write_recording(tmp_path / "a.mp4", **contents), kind, *span)
