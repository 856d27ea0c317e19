"""What `vidcite add` costs for a video: time against bare faster-whisper, and memory for 2 hours against 12 minutes.

Every figure is of a whole process, start-up included. To keep the default run short, the two recordings for the
memory figure are mostly room noise, with 47 s of speech in every 6 minutes, and are heard by Whisper tiny.
`--dense` fills them with speech and uses the default model.
"""

import argparse
import os
import random
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL

import numpy as np
import psutil

from tests.support import media
from vidcite.adapters.speech.whisper import CORES
from vidcite.adapters.speech.whisper_decoding import DECODING
from vidcite.adapters.speech.whisper_model import whisper_folder

TIME_TARGET, MEMORY_TARGET = 1.1, 1.5
BARE = """
from faster_whisper import WhisperModel
model = WhisperModel({folder!r}, "cpu", compute_type="int8", cpu_threads={cores})
list(model.transcribe({audio!r}, vad_filter=True, **{options!r})[0])
"""
WORDS = "tide moon ocean coast current harbour gravity orbit estuary channel season energy marsh basin chart"


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:6.1f} s {self.cpu_seconds:6.1f} CPU s {self.megabytes:5.0f} MB"


def run(code: str, *arguments: str, **settings: str) -> Cost:
    """Memory is sampled, since the system's own peak for a child starts at that of its parent."""
    began, peak, cpu = time.perf_counter(), 0, 0.0
    process = psutil.Popen([sys.executable, "-c", code, *arguments], env=os.environ | settings, stdout=DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak, cpu = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
        time.sleep(0.02)
    if process.returncode:
        sys.exit("The command failed.")
    return Cost(time.perf_counter() - began, cpu, peak / 2**20)


def add(video: Path, model: str) -> Cost:
    with tempfile.TemporaryDirectory() as home:
        code = "from vidcite.cli import main; main()"
        return run(code, "add", str(video), "--json", VIDCITE_HOME=home, VIDCITE_WHISPER_MODEL=model)


def lecture(path: Path, seconds: int, *, talk_every: int, slide_every: int, rate: int, height: int) -> Path:
    """The sample's narration over and over, under slides that all differ."""
    words = random.Random(0)
    size = height * 16 // 9, height
    slides = [
        (slide_every, media.slide(*(" ".join(words.sample(WORDS.split(), 4)) for _ in range(4)), size=size))
        for _ in range(seconds // slide_every)
    ]
    stretch = np.random.default_rng(0).normal(0, 0.001, talk_every * media.RATE).astype(np.float32)
    stretch[: len(media.speech())] += media.speech()[: len(stretch)]
    frames, sound = media.slideshow(*slides, rate=rate), np.resize(stretch, seconds * media.RATE)
    media.write_recording(path, frames, sound, rate=rate, audio_codec="flac", sound_rate=media.RATE)
    return path


def measure_time(video: Path) -> None:
    print(f"Time: {video.name}, Whisper base, {CORES} cores")
    baselines = {"its default decoding": {"word_timestamps": True}, "vidcite's decoding": DECODING}
    ours = add(video, "base")
    print(f"  {'vidcite add':44}{ours}")
    for name, options in baselines.items():
        bare = run(BARE.format(folder=str(whisper_folder("base")), cores=CORES, audio=str(video), options=options))
        ratio = ours.cpu_seconds / bare.cpu_seconds
        print(f"  {'faster-whisper, ' + name:44}{bare}   CPU ratio {ratio:.2f} (at most {TIME_TARGET})")


def measure_memory(folder: Path, dense: bool) -> None:
    model, talk_every, slide_every = ("base", 47, 60) if dense else ("tiny", 360, 180)
    print(f"Memory: Whisper {model}, 47 s of speech in every {talk_every} s, a slide every {slide_every} s")
    peaks = []
    for minutes in (12, 120):
        path = folder / f"{minutes}.mkv"
        cost = add(
            lecture(path, minutes * 60, talk_every=talk_every, slide_every=slide_every, rate=1, height=360), model
        )
        print(f"  {f'{minutes} minutes':44}{cost}")
        peaks.append(cost.megabytes)
    print(f"  ratio {peaks[1] / peaks[0]:.2f} (at most {MEMORY_TARGET})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--video", type=Path, help="a lecture to time, instead of three synthetic minutes of 720p")
    parser.add_argument("--dense", action="store_true")
    parser.add_argument("--only", choices=["time", "memory"])
    options = parser.parse_args()
    for model in ("base", "tiny"):
        whisper_folder(model)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        add(media.SAMPLE, "tiny")  # Downloads the embedding model and warms the disk cache.
        if options.only != "memory":
            measure_time(
                options.video
                or lecture(folder / "lecture.mkv", 180, talk_every=47, slide_every=30, rate=25, height=720)
            )
        if options.only != "time":
            measure_memory(folder, options.dense)


if __name__ == "__main__":
    main()
