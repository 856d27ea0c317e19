"""Language identification within a window, so that each stretch is decoded in the language that is spoken.

Whisper decodes a window in one language, and translates or drops speech in any other.
"""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from vidcite.adapters.speech.whisper_windows import Window

# Speech in another language is dropped, or decoded with words that are less probable than this on average.
_CONFIDENT, _WORDS_PER_SECOND = 0.8, 1
# A segment is encoded with a second of padding instead of the usual 30 s, at a tenth of the cost.
_PADDING = (0, 0), (0, 100)
# The cost of a change of language, against log probabilities summed over seconds. With the floor, which caps what one
# second can count, it takes about three clear seconds to pay for a change and the change back.
_SWITCH_COST, _PROBABILITY_FLOOR = 6, 0.01
# People change language in a pause, so a pause this long halves the cost.
_PAUSE_SECONDS = 0.6
# A change stands if the stretch, encoded by itself, rules out the old language and is sure of the new. This keeps an
# accent, or a close relative such as Hindi and Urdu, from flipping the language back and forth.
_RULED_OUT, _SURE = 0.1, 0.6
# A segment that gives the window's language more than this is no reason to look for a change.
_POSSIBLE = 0.25
# Less voice than this, such as "OK" or a name, is too little to change the language on.
_SHORTEST_SECONDS = 1.5

_Probabilities = dict[str, float]


@dataclass(frozen=True)
class LanguageRun:
    window: Window
    language: str
    guessed: bool = False


def caching_whisper(*arguments: Any, **options: Any) -> Any:
    """A WhisperModel that keeps each thread's last encoder output, so that identifying a language costs no pass."""
    from faster_whisper import WhisperModel

    model = WhisperModel(*arguments, **options)
    encode, last = model.encode, threading.local()

    def cached(features: Any, keep: bool = True) -> Any:
        if not keep:
            return encode(features)
        if not np.array_equal(features, getattr(last, "features", ())):
            last.output, last.features = encode(features), features
        return last.output

    model.encode = cached
    return model


def window_language(model: Any, window: Window, language_before: Callable[[], str | None]) -> LanguageRun:
    """The language of the window as a whole."""
    if not model.model.is_multilingual:
        return LanguageRun(window, "en")
    found = _identify(model, _encode(model, window))
    return LanguageRun(window, *_confirm(found, window, language_before()))


def split_by_language(model: Any, run: LanguageRun, word_scores: Sequence[tuple[float, float]]) -> list[LanguageRun]:
    """Identifies each segment's language, smooths them with Viterbi decoding, and confirms every change.

    That adds a sixth to the time, so it is done only if a segment that decoded badly is in another language.
    `word_scores` are the time and probability of each word that was decoded.
    """
    window, segments = run.window, run.window.segments()

    @cache
    def identify(segment: tuple[float, float]) -> _Probabilities:
        features = model.feature_extractor(window.between(*segment).samples)
        return _identify(model, model.encode(np.pad(features, _PADDING), keep=False))

    doubtful = (each for each in segments if _decoded_badly(each, word_scores))
    if not model.model.is_multilingual or all(identify(each).get(run.language, 0) > _POSSIBLE for each in doubtful):
        return [run]
    path = _viterbi(segments, list(map(identify, segments)))
    changes = [(segments[n - 1][1] + segments[n][0]) / 2 for n in range(1, len(path)) if path[n] != path[n - 1]]
    if not changes:
        return [run]
    runs: list[tuple[str, float, float, bool]] = []
    for start, end in pairwise([0, *changes, window.seconds]):
        part = window.between(start, end)
        language, guessed = _confirm(_identify(model, _encode(model, part)), part, run.language)
        runs.append((language, start, end, guessed))
    joined = [list(group) for _, group in groupby(runs, key=lambda part: part[0])]
    return [
        LanguageRun(window.between(same[0][1], same[-1][2]), same[0][0], all(part[3] for part in same))
        for same in joined
    ]


def _decoded_badly(segment: tuple[float, float], word_scores: Sequence[tuple[float, float]]) -> bool:
    start, end = segment
    scores = [score for time, score in word_scores if start <= time <= end]
    return end - start >= _SHORTEST_SECONDS and sum(scores) < _CONFIDENT * max(
        len(scores), _WORDS_PER_SECOND * (end - start)
    )


def _confirm(found: _Probabilities, part: Window, before: str | None) -> tuple[str, bool]:
    """The language to decode in, and whether it is a guess."""
    best = _likeliest(found)
    if before is None:
        return best, found[best] < _SURE
    if found.get(before, 0) >= _RULED_OUT or sum(end - start for start, end in part.phrases) < _SHORTEST_SECONDS:
        return before, False
    return (best, False) if found[best] >= _SURE else (before, True)


def _viterbi(segments: Sequence[tuple[float, float]], found: Sequence[_Probabilities]) -> list[str]:
    """The likeliest language of each segment, where every change has a cost."""
    languages = sorted({_likeliest(each) for each in found})
    paths: dict[str, tuple[float, list[str]]] = {language: (0, []) for language in languages}
    last_end = segments[0][0]
    for (start, end), probabilities in zip(segments, found, strict=True):
        best_score, best_path = max(paths.values())
        switched = best_score - _SWITCH_COST * (1 - min((start - last_end) / _PAUSE_SECONDS, 1) / 2), best_path
        for language in languages:
            score, path = max(paths[language], switched)
            evidence = (end - start) * math.log(probabilities.get(language, 0) + _PROBABILITY_FLOOR)
            paths[language] = score + evidence, [*path, language]
        last_end = end
    return max(paths.values())[1]


def _likeliest(found: _Probabilities) -> str:
    return max(found, key=found.__getitem__)


def _encode(model: Any, window: Window) -> Any:
    from faster_whisper.audio import pad_or_trim

    # Without the last frame, as `transcribe` has them, so that it finds them in the cache.
    return model.encode(pad_or_trim(model.feature_extractor(window.samples)[:, :-1]))


def _identify(model: Any, encoded: Any) -> _Probabilities:
    return {token[2:-2]: probability for token, probability in model.model.detect_language(encoded)[0]}
