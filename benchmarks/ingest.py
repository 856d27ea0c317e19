"""What `vidcite add` costs: time against faster-whisper's batched pipeline, and memory for 2 hours against 12 minutes.

Every figure is of a whole process, start-up included, with one model, the same beams and word times on both sides.
To keep the default run short, the two recordings for the memory figure are mostly room noise, with 47 s of speech in
every 6 minutes, and are heard by Whisper tiny. `--dense` fills them with speech and uses the chosen model.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from tests.support import media
from vidcite.adapters.speech.whisper import CORES
from vidcite.adapters.speech.whisper_decoding import DECODING
from vidcite.adapters.speech.whisper_model import whisper_folder
from vidcite.media.probe import probe

SLIDES_TARGET, SOUND_TARGET, MEMORY_TARGET = 1.2, 1.1, 1.5
VIDCITE = "from vidcite.cli import main; main()"
BARE = """
import sys
from faster_whisper import BatchedInferencePipeline, WhisperModel
folder, cores, beams, audio = sys.argv[1:]
pipeline = BatchedInferencePipeline(WhisperModel(folder, "cpu", compute_type="int8", cpu_threads=int(cores)))
segments, _ = pipeline.transcribe(audio, batch_size=8, beam_size=int(beams), word_timestamps=True)
print(sum(len(segment.text.split()) for segment in segments))
"""
WORDS = "tide moon ocean coast current harbour gravity orbit estuary channel season energy marsh basin chart"


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:6.1f} s {self.cpu_seconds:6.1f} CPU s {self.megabytes:5.0f} MB"


def run(code: str, *arguments: object, **settings: str) -> Cost:
    """Memory is sampled, since the system's own peak for a child starts at that of its parent."""
    began, peak, cpu = time.perf_counter(), 0, 0.0
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        command = [sys.executable, "-c", code, *map(str, arguments)]
        process = psutil.Popen(command, env=os.environ | settings, stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak, cpu = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
            time.sleep(0.02)
        if process.returncode:
            sys.exit("The command failed.")
        output.seek(0)
        return Cost(time.perf_counter() - began, cpu, peak / 2**20, output.read())


def add(recording: Path, model: str) -> tuple[Cost, int]:
    """Also the number of words in the transcript."""
    with tempfile.TemporaryDirectory() as home:
        cost = run(VIDCITE, "add", recording, VIDCITE_HOME=home, VIDCITE_WHISPER_MODEL=model)
        written = run(VIDCITE, "transcript", recording.stem, "--format", "json", VIDCITE_HOME=home).output
    return cost, sum(len(sentence["text"].split()) for sentence in json.loads(written)["sentences"])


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


def measure_time(recording: Path, model: str) -> None:
    with recording.open("rb") as file:
        info = probe(file)
    print(f"Time: {recording.name}, {info.duration:.0f} s, Whisper {model}, {CORES} cores")
    ours, words = add(recording, model)
    bare = run(BARE, whisper_folder(model), CORES, DECODING["beam_size"], recording)
    print(f"  {'vidcite add':24}{ours} {words:5} words\n  {'the batched pipeline':24}{bare} {int(bare.output):5} words")
    print(
        f"  clock ratio {ours.seconds / bare.seconds:.2f} (at most {SLIDES_TARGET if info.has_video else SOUND_TARGET})"
        f", CPU ratio {ours.cpu_seconds / bare.cpu_seconds:.2f}"
    )


def measure_memory(folder: Path, model: str, dense: bool) -> None:
    model, talk_every, slide_every = (model, 47, 60) if dense else ("tiny", 360, 180)
    print(f"Memory: Whisper {model}, 47 s of speech in every {talk_every} s, a slide every {slide_every} s")
    peaks = []
    for minutes in (12, 120):
        path = folder / f"{minutes} minutes.mkv"
        lecture(path, minutes * 60, talk_every=talk_every, slide_every=slide_every, rate=1, height=360)
        cost, _ = add(path, model)
        print(f"  {path.stem:24}{cost}")
        peaks.append(cost.megabytes)
    print(f"  ratio {peaks[1] / peaks[0]:.2f} (at most {MEMORY_TARGET})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="*", type=Path, help="to time, instead of three synthetic minutes of 720p")
    parser.add_argument("--model", default="base")
    parser.add_argument("--dense", action="store_true")
    parser.add_argument("--only", choices=["time", "memory"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Downloads the models, and warms the disk's cache and Python's.
        whisper_folder(options.model)
        add(lecture(folder / "warm-up.mkv", 8, talk_every=8, slide_every=8, rate=1, height=360), "tiny")
        if options.only != "memory":
            for recording in options.recordings or [
                lecture(folder / "lecture.mkv", 180, talk_every=47, slide_every=30, rate=25, height=720)
            ]:
                measure_time(recording, options.model)
        if options.only != "time":
            measure_memory(folder, options.model, options.dense)


if __name__ == "__main__":
    main()
