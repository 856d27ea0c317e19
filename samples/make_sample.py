# /// script
# requires-python = ">=3.11"
# dependencies = ["av", "huggingface-hub", "numpy", "pillow>=10.1", "piper-tts"]
# ///
"""Makes tides.mp4, a synthetic lecture, and tides-script.vtt, the true times of its sentences.

Run it with `uv run samples/make_sample.py`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from piper import PiperVoice, SynthesisConfig

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
RATE, FRAME_RATE = 22_050, 15
SIZE = 1280, 720
OVERSAMPLING = 2  # Pillow draws shapes with hard edges, so draw large and shrink.
SENTENCE_PAUSE, SLIDE_PAUSE = 0.6, 0.6
NIGHT, DEEP, SEA, FOAM, MIST, SAND = "#0c2238", "#14466b", "#2b8cbe", "#f2f7fa", "#b5d3e3", "#f4c95d"


class Canvas:
    def __init__(self) -> None:
        self.image = Image.new("RGB", (SIZE[0] * OVERSAMPLING, SIZE[1] * OVERSAMPLING), NIGHT)
        self._draw = ImageDraw.Draw(self.image)

    def text(self, x: int, y: int, text: str, size: int, colour: str) -> None:
        font = ImageFont.load_default(size * OVERSAMPLING)
        self._draw.text((x * OVERSAMPLING, y * OVERSAMPLING), text, colour, font)

    def oval(self, x: int, y: int, across: int, down: int, colour: str) -> None:
        self._draw.ellipse([each * OVERSAMPLING for each in (x - across, y - down, x + across, y + down)], colour)

    def box(self, left: int, top: int, right: int, bottom: int, colour: str) -> None:
        self._draw.rounded_rectangle([each * OVERSAMPLING for each in (left, top, right, bottom)], 8, colour)

    def wave(self, level: int, height: int, phase: float, colour: str) -> None:
        crest = [(x, level + height * math.sin(x / 95 + phase)) for x in range(0, SIZE[0] + 1, 4)]
        self._draw.polygon([(x * OVERSAMPLING, y * OVERSAMPLING) for x, y in [*crest, SIZE, (0, SIZE[1])]], colour)


def title_picture(canvas: Canvas) -> None:
    canvas.oval(1040, 190, 85, 85, SAND)
    canvas.oval(1005, 168, 78, 78, NIGHT)
    canvas.wave(540, 22, 0, DEEP)
    canvas.wave(610, 18, 2, SEA)


def bulges_picture(canvas: Canvas) -> None:
    canvas.oval(500, 570, 190, 100, SEA)
    canvas.oval(500, 570, 88, 88, "#3f9b6d")
    canvas.oval(1010, 570, 34, 34, MIST)


def line_up_picture(canvas: Canvas) -> None:
    canvas.oval(220, 570, 105, 105, SAND)
    canvas.oval(690, 570, 24, 24, MIST)
    canvas.oval(980, 570, 150, 68, SEA)
    canvas.oval(980, 570, 60, 60, "#3f9b6d")


def range_picture(canvas: Canvas) -> None:
    canvas.wave(500, 14, 1, DEEP)
    canvas.wave(660, 10, 3, SEA)
    canvas.box(1080, 430, 1100, 720, FOAM)
    for top in range(450, 700, 40):
        canvas.box(1100, top, 1135, top + 8, SAND)


@dataclass(frozen=True)
class Slide:
    title: str
    lines: tuple[str, ...]
    picture: Callable[[Canvas], None]
    narration: tuple[str, ...]

    def draw(self) -> Image.Image:
        canvas = Canvas()
        self.picture(canvas)
        canvas.text(100, 80, self.title, 68, FOAM)
        canvas.box(100, 178, 220, 185, SAND)
        for number, line in enumerate(self.lines):
            canvas.text(100, 230 + 66 * number, line, 40, MIST)
        return canvas.image.resize(SIZE, Image.Resampling.LANCZOS)


SLIDES = (
    Slide(
        "How Tides Work",
        ("Coastal Science, lesson 4", "Field trip: Saturday at Heron Point"),
        title_picture,
        ("Welcome to this short lesson about the ocean.", "Today we will learn why the sea rises and falls every day."),
    ),
    Slide(
        "Two Bulges of Water",
        ("One faces the Moon, one faces away", "Lunar day: 24 hours 50 minutes"),
        bulges_picture,
        (
            "Tides are caused mainly by the gravity of the Moon.",
            "It stretches the ocean, so that water piles up on both sides of the Earth.",
            "As the planet turns, most beaches get a high tide twice each day.",
        ),
    ),
    Slide(
        "Spring and Neap Tides",
        ("Syzygy: three bodies in a row", "Quadrature: a right angle"),
        line_up_picture,
        (
            "Spring tides happen when the Sun and the Moon line up and pull together.",
            "One week later they pull in different directions, and the tides are much weaker.",
        ),
    ),
    Slide(
        "The Record Holder",
        ("Bay of Fundy, Nova Scotia", "Measured at Burntcoat Head"),
        range_picture,
        (
            "The highest tides in the world are found in Canada.",
            "There the water can rise by 16 meters in about six hours.",
            "Always check the tide table before you walk along the shore.",
        ),
    ),
)


def speak(voice: PiperVoice, sentence: str) -> NDArray[np.float32]:
    """With no silence around it, so that its length gives the true times."""
    chunks = voice.synthesize(sentence, SynthesisConfig(length_scale=1.05))
    samples = np.concatenate([chunk.audio_float_array for chunk in chunks])
    loud = np.flatnonzero(np.abs(samples) > 0.02)
    return np.asarray(0.8 * samples[loud[0] : loud[-1]], np.float32)


def write_video(path: Path, sound: NDArray[np.float32], slide_ends: list[int]) -> None:
    with av.open(path, "w", container_options={"movflags": "+faststart"}) as output:
        video = output.add_stream("libx264", FRAME_RATE, {"crf": "24", "tune": "stillimage"})
        video.width, video.height = SIZE
        audio = output.add_stream("aac", RATE, layout="mono")
        audio.bit_rate = 48_000
        second = 0
        for slide, end in zip(SLIDES, slide_ends, strict=True):
            picture = av.VideoFrame.from_ndarray(np.asarray(slide.draw())).reformat(format="yuv420p")
            while second < end:
                for number in range(second * FRAME_RATE, (second + 1) * FRAME_RATE):
                    picture.pts, picture.time_base = number, Fraction(1, FRAME_RATE)
                    output.mux(video.encode(picture))
                frame = av.AudioFrame.from_ndarray(sound[None, second * RATE : (second + 1) * RATE], "fltp", "mono")
                frame.sample_rate, frame.pts = RATE, second * RATE
                output.mux(audio.encode(frame))
                second += 1
        output.mux(video.encode(None))
        output.mux(audio.encode(None))


def main() -> None:
    hf_hub_download("rhasspy/piper-voices", f"{VOICE}.json")
    voice = PiperVoice.load(hf_hub_download("rhasspy/piper-voices", VOICE))
    sound = np.zeros(90 * RATE, np.float32)
    now, slide_ends, cues = 0.0, [], ["WEBVTT"]
    for slide in SLIDES:
        cues.append(f'NOTE The slide "{slide.title}" appears at {now:.0f} s.')
        now += SLIDE_PAUSE
        for sentence in slide.narration:
            samples = speak(voice, sentence)
            sound[round(now * RATE) :][: len(samples)] = samples
            end = now + len(samples) / RATE
            cues.append(f"00:{now:06.3f} --> 00:{end:06.3f}\n{sentence}")
            now = end + SENTENCE_PAUSE
        now = math.ceil(now)
        slide_ends.append(now)
    folder = Path(__file__).parent
    write_video(folder / "tides.mp4", sound, slide_ends)
    (folder / "tides-script.vtt").write_text("\n\n".join(cues) + "\n")


if __name__ == "__main__":
    main()
