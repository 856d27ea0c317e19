"""Two short invented lessons, as caption files and as moments, for tests of answers."""

from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from vidcite import Library
from vidcite.domain.evidence import ChunkModality, Keyframe, Passage, Sentence
from vidcite.domain.moments import Moment
from vidcite.domain.sources import SourceRecord

SECONDS_EACH = 6
PENDULUM = [
    "Welcome to today's lesson on the pendulum.",
    "The pendulum hangs from a steel cable in the ceiling.",
    "The pendulum weighs fifteen kilograms.",
    "It is that heavy because a large mass hardly notices the air.",
    "The cable is five metres long.",
    "A full swing takes about four and a half seconds.",
    "Next we let the ball go from just under my chin.",
    "Energy is conserved, so the ball never comes back higher than it started.",
    "That is why my face is safe.",
]
BREAD = [
    "In this lesson we bake sourdough bread.",
    "Mix 1,000 grams of flour with water and the starter.",
    "Let the dough rise overnight in the fridge.",
    "The cold slows the yeast, which gives the loaf more flavour.",
    "Then heat the oven to 230 degrees.",
    "Bake the loaf for forty minutes, until the crust is dark.",
]


def write_captions(path, lines, start=0):
    def clock(seconds):
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.000"

    times = range(start, start + SECONDS_EACH * len(lines), SECONDS_EACH)
    cues = (f"{clock(at)} --> {clock(at + SECONDS_EACH - 1)}\n{line}\n" for at, line in zip(times, lines, strict=True))
    path.write_text("WEBVTT\n\n" + "\n".join(cues), encoding="utf-8")
    return path


def add_lessons(home, library="default"):
    """Gives the sources `pendulum` and `bread`."""
    folder = Path(f"{home}-files")
    folder.mkdir(exist_ok=True)
    files = write_captions(folder / "pendulum.vtt", PENDULUM), write_captions(folder / "bread.vtt", BREAD)
    added = {source.title: source for source in Library(library, home=home).add(*files)}
    return added["pendulum"], added["bread"]


def source(title="pendulum", **fields):
    now = datetime.now(UTC)
    known = {"kind": "video", "status": "ready", "version": "1-1", "library": "default", "origin": "file:x"}
    return SourceRecord(id=uuid4(), title=title, added_at=now, updated_at=now, **known | fields)


def moment(pieces, key=(0,), relevance=0.9, of=None, start=0):
    """Strings become sentences, one after another from `start`."""
    pieces = tuple(
        Sentence(piece, start + at * SECONDS_EACH, start + (at + 1) * SECONDS_EACH - 1)
        if isinstance(piece, str)
        else piece
        for at, piece in enumerate(pieces)
    )
    modality = {Keyframe: ChunkModality.FRAME, Passage: ChunkModality.DOCUMENT}.get(
        type(pieces[0]), ChunkModality.TRANSCRIPT
    )
    return Moment(of or source(), modality, pieces, tuple(uuid4() for _ in pieces), tuple(key), relevance)
