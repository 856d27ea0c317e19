"""SRT, SBV and SubStation (ASS, SSA), which pysubs2 reads, and Scenarist (SCC), which pycaption reads."""

import re
from collections.abc import Iterator
from itertools import groupby, islice

from vidcite.domain.errors import InvalidInputError
from vidcite.domain.evidence import Captions, Cue
from vidcite.domain.time import format_cue_time
from vidcite.ingest.captions.markup import decode_entities, strip_overrides, strip_tags, voice_of
from vidcite.ingest.captions.tidying import tidy
from vidcite.ingest.captions.timestamps import checked, seconds_of

SUBSTATION = re.compile(r"(?:\s*;.*\n){0,20}\s*\[(?:Script Info|V4\+? Styles|Events)\]", re.IGNORECASE)
SCENARIST = re.compile(r"\s*Scenarist_SCC V1\.0")

_TIME = r"-?[0-9]{1,20}(?::[0-9]{1,2}){1,2}(?:[.,:][0-9]{1,9})?"
_TIMING = re.compile(rf"({_TIME})(?: ?(?:-{{1,3}} ?>|[–—]>|→) ?|,)({_TIME})(?: [A-Za-z]\w*:\S+)*")
_WHOLE_SECONDS = re.compile(r"\d\d:\d\d:\d\d --> \d\d:\d\d:\d\d")
_DAMAGED_TIMING = re.compile(r"\S{0,12}:\S{0,12} ?-->|--> ?\S{0,12}:\S{0,12}$")
_CUT_OFF = re.compile(r"\n\n[0-9]+(?:\n[0-9:,. >-]*)?\Z")
_BRACES = re.compile(r"\{[^{}]*\}")
_DRAWING = re.compile(r"\\p[1-9]")
_FIELDS = "layer start end style name marginl marginr marginv effect text".split()


def is_subrip(text: str) -> bool:
    """True if timings open the file or fill it, but not for an article that shows a few."""
    lines = list(islice(filter(None, map(_squeeze, text[:20_000].split("\n"))), 200))
    timings = [at for at, line in enumerate(lines) if _TIMING.fullmatch(line)]
    if len(lines) > 1 and lines[0].isdigit() and "-->" in lines[1] and not lines[1].startswith("["):
        return True
    if timings and _WHOLE_SECONDS.fullmatch(lines[timings[0]]) and not lines[timings[0] - 1].isdigit():
        return False  # Zoom's saved transcript, whose times are times of day.
    if not timings or any(line.startswith("```") for line in lines[: timings[0]]):
        return False
    return timings[0] <= 1 or (len(timings) > 1 and 6 * len(timings) >= len(lines) and timings[0] <= 8)


def read_subrip(text: str) -> Captions:
    """SRT, and SBV, which differs only in its timing line."""
    import pysubs2

    # pysubs2 takes a timing that it doesn't know for speech and wraps hours at 100, so each is checked and respelt.
    lines = [""]
    for number, line in enumerate(map(_squeeze, text.split("\n")), 1):
        if timing := _TIMING.fullmatch(line):
            lines.append(" --> ".join(map(_respell, timing.groups())))
        elif "-->" in line and (_DAMAGED_TIMING.match(line) or (lines[-1].isdigit() and not lines[-2])):
            raise InvalidInputError(
                f"Line {number} has a time that can't be read: {line[:60]!r}. "
                "Write it like 00:01:02,500 --> 00:01:05,000."
            )
        elif line or lines[-1]:
            lines.append(line)
    # It also drops a number that ends a cue, as the next cue's. The last cue is given one to lose.
    respelt = _CUT_OFF.sub("", "\n".join(lines).rstrip()) + "\n\n0"
    cues = []
    for event in pysubs2.SSAFile.from_string(respelt, "srt", keep_html_tags=True):
        said = decode_entities(strip_tags(strip_overrides(event.text.replace("[br]", "\n"))))
        cues.append(Cue(said, event.start / 1000, event.end / 1000, voice_of(event.text)))
    return Captions(tidy(cues))


def read_substation(text: str) -> Captions:
    import pysubs2

    events = pysubs2.SSAFile.from_string("\n".join(_dialogue(text)), "ass")
    cues = (
        Cue(_spoken(event.text), event.start / 1000, event.end / 1000, event.name.strip() or None)
        for event in events
        if not _DRAWING.search(event.text)
    )
    return Captions(tidy(dict.fromkeys(cues)))  # Outlines and shadows are drawn by repeating a line in layers.


def read_scenarist(text: str) -> Captions:
    from pycaption import SCCReader
    from pycaption.exceptions import CaptionReadError

    class Reader(SCCReader):  # type: ignore[misc]
        def _validate_captions(self, *_: object) -> None:
            """A row that is too long or too brief to broadcast still has words to read."""

    try:
        captions = Reader().read(text.lstrip(), lang="und").get_captions("und")
    except CaptionReadError as error:
        raise InvalidInputError(f"The SCC file is damaged ({_squeeze(str(error))[:100]}). Export it again.") from None
    # Rows in different places on the screen come as captions of their own, with the same times.
    screens = groupby(captions, key=lambda caption: (caption.start / 1e6, caption.end / 1e6))
    return Captions(tidy(Cue("\n".join(row.get_text() for row in rows), *times) for times, rows in screens))


def _dialogue(text: str) -> Iterator[str]:
    """The spoken lines in the standard order of fields, since pysubs2 ignores the file's own `Format`."""
    names = _FIELDS
    for kind, _, rest in (line.strip().partition(":") for line in text.split("\n")):
        if kind == "Format" and rest.lower().endswith("text"):
            names = rest.lower().replace("actor", "name").replace(",", " ").split()
        elif kind == "Dialogue":
            field = dict(zip(names, rest.split(",", len(names) - 1), strict=False))
            start, end = (_respell(field[name].strip()).replace(",", ".") for name in ("start", "end"))
            yield f"Dialogue: 0,{start},{end},,{field.get('name', '')},0,0,0,,{field['text']}"


def _spoken(text: str) -> str:
    return decode_entities(strip_tags(strip_overrides(_BRACES.sub("", text)).replace("\\n", "\n"), known_only=True))


def _squeeze(line: str) -> str:
    return " ".join(line.split())


def _respell(time: str) -> str:
    if time.count(":") == 3 and len(time.rpartition(":")[2]) != 2:  # Two digits there count frames.
        time = ".".join(time.rsplit(":", 1))
    seconds = checked(-seconds_of(time[1:]) if time.startswith("-") else seconds_of(time))
    return format_cue_time(seconds, ",")
