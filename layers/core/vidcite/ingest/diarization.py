"""Telling voices apart, a sentence at a time: online clustering by pairwise comparisons, then a round of merging."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations, groupby, product
from statistics import fmean

import numpy as np

from vidcite.domain.edits import SpeakerTurn
from vidcite.domain.evidence import Sentence
from vidcite.ports import Progress, Samples, Sound, Voices

STAGE = "Telling voices apart"
_RATE = 16_000
_CLIP = int(3.5 * _RATE)  # From the middle of a sentence. The model's time grows with it.
_SHORTEST_CLIP = int(0.3 * _RATE)
_SHORTEST_EXAMPLE = int(2.5 * _RATE)
_EXAMPLES = 4
_MOST_VOICES = 12
# Likeness is near 1 or near 0 for most pairs, and on the wrong side for about one in ten, so doubt is settled by
# comparing with more examples.
_SURE, _TYPICAL, _LIKELY, _POSSIBLE = 0.9, 0.7, 0.5, 0.3
_MERGING_PAIRS = 6
_AHEAD = 2  # Clips. The model runs on one thread, and a guess further ahead is more often wasted.


@dataclass(eq=False)
class _Voice:
    examples: list[Samples]
    positions: list[int] = field(default_factory=list)


def diarize(sound: Sound, sentences: Sequence[Sentence], model: Voices, progress: Progress) -> tuple[SpeakerTurn, ...]:
    """Who speaks when. A recording with one voice has no turns."""
    voices = _merged(_clustered(_clips(sound, sentences, progress), model), model)
    if len(voices) < 2:
        return ()
    voices.sort(key=lambda voice: min(voice.positions))
    names = {at: f"Speaker {number}" for number, voice in enumerate(voices, 1) for at in voice.positions}
    turns = (next(run) for _, run in groupby(sorted(names), names.__getitem__))
    return tuple(SpeakerTurn(start_time=sentences[at].start_time, speaker=names[at]) for at in turns)


def _clips(sound: Sound, sentences: Sequence[Sentence], progress: Progress) -> Iterator[Samples]:
    """One for each sentence. Only the sound since the sentence's start is held."""
    blocks, held, offset = sound.blocks(), np.zeros(0, np.float32), 0
    for sentence in sentences:
        progress(STAGE, min(sentence.start_time / sound.duration, 1))
        start, end = max(int(sentence.start_time * _RATE), offset), int(sentence.end_time * _RATE)
        first = start + max(end - start - _CLIP, 0) // 2
        stop = min(end, first + _CLIP)
        while offset + len(held) < stop and (block := next(blocks, None)) is not None:
            passed = min(start - offset, len(held))
            held, offset = np.concatenate([held[passed:], block]), offset + passed
        yield held[first - offset : max(stop - offset, 0)].copy()


def _clustered(clips: Iterator[Samples], model: Voices) -> list[_Voice]:
    """The voices are kept in order of when they last spoke. What is too short to tell stays with the last."""
    voices: list[_Voice] = []
    for position, (clip, likeness_to) in enumerate(_compared_ahead(clips, voices, model)):
        is_example = len(clip) >= _SHORTEST_EXAMPLE
        if len(clip) < _SHORTEST_CLIP or not (voices or is_example):
            continue
        voice, likeness = _likest(voices, likeness_to) if voices else (None, 0.0)
        if voice is None or (is_example and likeness < _LIKELY and len(voices) < _MOST_VOICES):
            voice = _Voice([clip])
        else:
            voices.remove(voice)
            if is_example and likeness >= _TYPICAL and len(voice.examples) < _EXAMPLES:
                voice.examples.append(clip)
        voice.positions.append(position)
        voices.insert(0, voice)
    return voices


def _compared_ahead(
    clips: Iterator[Samples], voices: Sequence[_Voice], model: Voices
) -> Iterator[tuple[Samples, Callable[[Samples], float]]]:
    """Each clip, with a function that gives its likeness to an example.

    It is first compared with whoever spoke last, so that comparison is begun on another core, a few clips early.
    """

    def likeness(clip: Samples, likely: "Samples | None", early: Future[float] | None, example: Samples) -> float:
        return early.result() if early and example is likely else model.likeness(example, clip)

    waiting: deque[tuple[Samples, Callable[[Samples], float]]] = deque()
    with ThreadPoolExecutor(_AHEAD) as pool:
        for clip in clips:
            likely = voices[0].examples[0] if voices and len(clip) >= _SHORTEST_CLIP else None
            early = None if likely is None else pool.submit(model.likeness, likely, clip)
            waiting.append((clip, partial(likeness, clip, likely, early)))
            if len(waiting) > _AHEAD:
                yield waiting.popleft()
        yield from waiting


def _likest(voices: Sequence[_Voice], likeness_to: Callable[[Samples], float]) -> tuple[_Voice, float]:
    """Successive halving: each voice gets one comparison, and while there is doubt the best get more."""
    scores: dict[_Voice, list[float]] = {voice: [] for voice in voices}
    ranked = list(voices)
    for example, kept in enumerate((3, 2, 1)):
        for voice in ranked:
            scores[voice] += map(likeness_to, voice.examples[example : example + 1])
            if voice is voices[0] and min(scores[voice]) >= _SURE:  # Most sentences go on from the one before.
                return voice, fmean(scores[voice])
        ranked = sorted(ranked, key=lambda voice: -fmean(scores[voice]))[:kept]
        if fmean(scores[ranked[0]]) >= _SURE and all(fmean(scores[other]) < _POSSIBLE for other in ranked[1:]):
            break
    return ranked[0], fmean(scores[ranked[0]])


def _merged(voices: list[_Voice], model: Voices) -> list[_Voice]:
    """A shout or a laugh can start a second voice for one person. One that never came back is merged more readily."""

    def likeness(one: _Voice, other: _Voice) -> float:
        pairs = sorted(product(range(len(one.examples)), range(len(other.examples))), key=lambda p: abs(p[0] - p[1]))
        return fmean(model.likeness(one.examples[a], other.examples[b]) for a, b in pairs[:_MERGING_PAIRS])

    scores = {pair: likeness(*pair) for pair in combinations(sorted(voices, key=lambda v: -len(v.positions)), 2)}
    for major, minor in sorted(scores, key=scores.__getitem__, reverse=True):
        enough = _LIKELY if len(minor.examples) > 1 else _POSSIBLE
        if major in voices and minor in voices and scores[major, minor] > enough:
            major.positions += minor.positions
            voices.remove(minor)
    return voices
