"""Speech as machine captions give it: no case, punctuation or speakers, and seven words a cue."""

import re
from collections.abc import Sequence

from vidcite.domain.evidence import Cue

_WORDS_PER_CUE = 7


def as_machine_captions(cues: Sequence[Cue]) -> list[Cue]:
    words = []
    for cue in cues:
        said = re.findall(r"[\w']+", cue.text.lower())
        step = (cue.end_time - cue.start_time) / max(len(said), 1)
        words += [(cue.start_time + at * step, cue.start_time + (at + 1) * step, word) for at, word in enumerate(said)]
    words.sort()
    groups = (words[at : at + _WORDS_PER_CUE] for at in range(0, len(words), _WORDS_PER_CUE))
    return [Cue(" ".join(word for *_, word in group), group[0][0], group[-1][1]) for group in groups]
