"""Ten times the usual caption file or PDF should take at most twelve times as long to add.

python -m benchmarks.formats
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from reportlab.lib.pagesizes import LETTER
from reportlab.lib.utils import simpleSplit
from reportlab.pdfgen.canvas import Canvas

from vidcite import Library

TARGET = 12
USUAL_MINUTES = 45
USUAL_PAGES = 15
WORDS_PER_SECOND = 2.5

OPENINGS = ["So", "Now", "Next", "And then", "But", "This means that", "You can see that"]
THINGS = "moon tide harbour current gauge estuary channel buoy chart anchor ferry lighthouse sandbank wind".split()
DEEDS = "lifts follows measures crosses shelters marks slows feeds".split()


def sentences() -> Iterator[str]:
    """Made-up sentences of about 17 words, hardly any two alike."""
    choose = random.Random(1).choice
    while True:
        clauses = (f"the {choose(THINGS)} {choose(DEEDS)} the {choose(THINGS)} near {choose(range(900))}" for _ in "ab")
        yield f"{choose(OPENINGS)} {' while '.join(clauses)}."


def write_captions(path: Path, scale: int, punctuated: bool) -> None:
    def clock(word: int) -> str:
        minutes, seconds = divmod(word / WORDS_PER_SECOND, 60)
        return f"{int(minutes // 60):02}:{int(minutes % 60):02}:{seconds:06.3f}"

    words = (word if punctuated else word.lower().rstrip(".") for sentence in sentences() for word in sentence.split())
    starts = range(0, int(scale * USUAL_MINUTES * 60 * WORDS_PER_SECOND), 7)
    cues = (f"{clock(at)} --> {clock(at + 7)}\n{' '.join(next(words) for _ in range(7))}\n\n" for at in starts)
    path.write_text("WEBVTT\n\n" + "".join(cues), encoding="utf-8")


def write_pdf(path: Path, scale: int) -> None:
    canvas, text = Canvas(str(path), pagesize=LETTER), sentences()
    for page in range(1, scale * USUAL_PAGES + 1):
        canvas.setFont("Times-Roman", 11)
        for left in (72, 316):
            for row, line in enumerate(simpleSplit(" ".join(next(text) for _ in range(16)), "Times-Roman", 11, 224)):
                canvas.drawString(left, 700 - 14 * row, line)
        canvas.drawString(300, 40, str(page))
        canvas.showPage()
    canvas.save()


KINDS: dict[str, tuple[str, Callable[[Path, int], None]]] = {
    f"captions, {USUAL_MINUTES} minutes": ("vtt", lambda path, scale: write_captions(path, scale, punctuated=True)),
    "the same, unpunctuated": ("vtt", lambda path, scale: write_captions(path, scale, punctuated=False)),
    f"PDF, {USUAL_PAGES} pages in two columns": ("pdf", write_pdf),
}


def seconds_to_add(path: Path) -> tuple[float, float]:
    """Elapsed and CPU time, in a new library whose model is already loaded."""
    with tempfile.TemporaryDirectory() as home:
        warm_up = Path(home) / "warm-up.srt"
        warm_up.write_text("1\n00:00:01,000 --> 00:00:02,000\nHello.\n", encoding="utf-8")
        library = Library(home=Path(home) / "library")
        library.add(warm_up)
        elapsed, cpu = time.perf_counter(), time.process_time()
        library.add(path)
        return time.perf_counter() - elapsed, time.process_time() - cpu


def main() -> None:
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        for name, (extension, write) in KINDS.items():
            usual, large = (Path(folder) / f"{size}.{extension}" for size in ("usual", "large"))
            write(usual, 1)
            write(large, 10)
            # The usual file is added three times, and the middle run counts: the first also pays for imports.
            short, short_cpu = sorted(seconds_to_add(usual) for _ in range(3))[1]
            long, long_cpu = seconds_to_add(large)
            ratios.append(long / short)
            print(
                f"{name}: {short:.1f} s; ten times as much: {long:.1f} s; "
                f"ratio {long / short:.1f} (CPU {long_cpu / short_cpu:.1f}), target {TARGET}",
                flush=True,
            )
    sys.exit(max(ratios) > TARGET)


if __name__ == "__main__":
    main()
