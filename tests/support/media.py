"""Recordings made to order, and ways to look into one."""

import heapq
from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

SAMPLE = Path(__file__).parents[2] / "samples" / "tides.mp4"
SAMPLE_SCRIPT = SAMPLE.with_name("tides-script.vtt")
RATE = 16_000
_ENCODER_OPTIONS = {
    "libx264": {"preset": "superfast"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none"},
    "libvpx": {"deadline": "realtime", "cpu-used": "8", "b": "1M"},
}


def slide(*lines, size=(640, 360), background="white", ink="black"):
    """A title and the lines under it."""
    picture = Image.new("RGB", size, background)
    unit = min(size[0] / 640, size[1] / 360)
    for number, line in enumerate(lines):
        font = ImageFont.load_default((26 if number else 36) * unit)
        ImageDraw.Draw(picture).text((40 * unit, (44 + 46 * number if number else 24) * unit), line, ink, font)
    return picture


def slideshow(*showings, rate=5):
    """Frames for `write_recording`, from (seconds, picture) pairs."""
    pictures = [picture for seconds, picture in showings for _ in range(round(seconds * rate))]
    return [(number / rate, picture) for number, picture in enumerate(pictures)]


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def tone(seconds, hertz=440):
    return (0.3 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)).astype(np.float32)


def speech(start=0, end=None):
    """Part of the sample's narration. From 8.4 to 11.9 it says: Tides are caused mainly by the gravity of the Moon."""
    return _narration()[round(start * RATE) : None if end is None else round(end * RATE)].copy()


def spanish():
    """Made with `espeak-ng -v es -s 150`: Buenos días a todos. La marea sube y baja dos veces cada día, porque la luna
    atrae el agua del mar."""
    return sound_of(Path(__file__).with_name("spanish.ogg"))


@cache
def _narration():
    return sound_of(SAMPLE)


def sound_of(path):
    """16 kHz mono, as decoded."""
    resampler = av.AudioResampler("flt", "mono", RATE)
    with av.open(path) as container:
        frames = [each for frame in container.decode(audio=0) for each in resampler.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def pictures_of(path):
    """(time, picture) for every frame, as stored."""
    with av.open(path) as container:
        return [(frame.time, frame.to_image()) for frame in container.decode(video=0)]


def write_recording(
    path,
    frames=(),
    sound=None,
    *,
    video_codec="libx264",
    audio_codec="aac",
    rate=5,
    pixels="yuv420p",
    layout="mono",
    more_tracks=(),
    sound_rate=48_000,
    sound_start=0,
    clock_start=0,
    encoder=None,
    muxer=None,
    prepare=None,
):
    """Writes (time, picture) `frames` and 16 kHz `sound` in the container that the path's ending names.

    `sound` may have two rows, for stereo. `more_tracks` are (sound, tags) pairs.
    `prepare(container, video_stream)` may add metadata and streams, and return (time, packet) pairs for them.
    """
    with av.open(str(path), "w", container_options=muxer or {}) as output:
        video, tracks = None, []
        if frames:
            video = output.add_stream(video_codec, rate, {**_ENCODER_OPTIONS.get(video_codec, {}), **(encoder or {})})
            (video.width, video.height), video.pix_fmt = frames[0][1].size, pixels
            # AVI and MPEG-4 count in frames. Elsewhere, milliseconds allow any spacing.
            in_frames = Path(path).suffix == ".avi" or video_codec.startswith("mpeg")
            video.codec_context.time_base = Fraction(1, rate if in_frames else 1000)
            tracks.append(_video_packets(video, frames, clock_start, rate))
        if sound is not None:
            audio = output.add_stream(audio_codec, sound_rate, layout=layout)
            tracks.append(_audio_packets(audio, sound, clock_start + sound_start))
        for samples, tags in more_tracks:
            audio = output.add_stream(audio_codec, sound_rate, layout=layout)
            audio.metadata.update(tags)
            tracks.append(_audio_packets(audio, samples, clock_start))
        tracks.append((prepare and prepare(output, video)) or ())
        for _, packet in heapq.merge(*tracks, key=lambda timed: timed[0]):
            output.mux(packet)
    return path


def _video_packets(stream, frames, offset, rate):
    base, last, frame = stream.codec_context.time_base, None, None
    for time, picture in (*frames, (frames[-1][0], None)):
        if picture is not None:
            if picture is not last:
                last, frame = picture, av.VideoFrame.from_image(picture).reformat(format=stream.pix_fmt)
            frame.pts, frame.time_base = round((time + offset) / base), base
        for packet in stream.encode(None if picture is None else frame):
            packet.duration = round(1 / rate / base)
            yield time + offset, packet


def _audio_packets(stream, sound, offset):
    channels = np.atleast_2d(sound)
    for first in range(0, channels.shape[1], RATE // 2):
        piece = np.ascontiguousarray(channels[:, first : first + RATE // 2])
        frame = av.AudioFrame.from_ndarray(piece, "fltp", "stereo" if len(piece) == 2 else "mono")
        frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), first + round(offset * RATE)
        yield from ((offset + first / RATE, packet) for packet in stream.encode(frame))
    yield from ((offset + channels.shape[1] / RATE, packet) for packet in stream.encode(None))
