"""Files that repeat another beside them: Zoom's other views of a meeting, and Whisper's other formats."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress

from vidcite.domain.errors import InvalidInputError
from vidcite.domain.limits import MAX_CAPTION_BYTES
from vidcite.ingest.sources import names

_ZOOM = re.compile(r"GMT[0-9]{8}-[0-9]{6}[^/]*$")
_SAME_WORDS = 0.9  # The rest allows for speakers' labels, which only some formats have.


def copies_among(files: Iterable[str], read: Callable[[str, int], bytes]) -> dict[str, str]:
    """Each file that is no source of its own, and the one that stands for it."""
    views: dict[str, list[str]] = defaultdict(list)
    texts: dict[str, list[str]] = defaultdict(list)
    for name in sorted(files):
        if names.extension(name) in names.RECORDINGS and _ZOOM.search(name):
            views[names.meeting_of(names.stem(name))].append(name)
        elif names.extension(name) in names.CAPTIONS | names.MAYBE_CAPTIONS:
            texts[names.stem(name)].append(name)
    copies: dict[str, str] = {}
    for group in views.values():  # The main view, with the shared screen, has no word for it in its name.
        main = min(group, key=lambda name: (names.extension(name) not in names.VIDEO, len(re.sub(r"\d", "", name))))
        copies |= {name: main for name in group if name != main}
    for group in (group for group in texts.values() if len(group) > 1):
        group.sort(key=lambda name: names.extension(name) not in names.CAPTIONS)
        contents = {name: _words(read(name, MAX_CAPTION_BYTES + 1)) for name in group}
        if best := next((name for name, (_, is_timed) in contents.items() if is_timed), None):
            copies |= {name: best for name in group if name != best and _alike(contents[name][0], contents[best][0])}
    return copies


def _words(data: bytes) -> tuple[Counter[str], bool]:
    """The words, and whether they have times. None if the file can't be read."""
    from vidcite.ingest.captions import NotCaptionsError, read_captions
    from vidcite.ingest.decoding import decode
    from vidcite.text.segmentation import WORD

    with suppress(InvalidInputError):
        try:
            return Counter(word for cue in read_captions(data).cues for word in WORD.findall(cue.text)), True
        except NotCaptionsError:
            return Counter(WORD.findall(re.sub(r"\[SPEAKER_\d+\]:", "", decode(data)))), False
    return Counter(), False


def _alike(one: Counter[str], other: Counter[str]) -> bool:
    return (one & other).total() >= _SAME_WORDS * max(one.total(), other.total(), 1)
