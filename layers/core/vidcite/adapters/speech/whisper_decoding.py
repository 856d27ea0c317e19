"""Hearing one window: its words in the language that is spoken, with their times fitted to the voice."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from vidcite.adapters.speech.notices import LanguageSpan
from vidcite.adapters.speech.whisper_languages import LanguageRun, split_by_language
from vidcite.adapters.speech.whisper_vocabulary import respelled, with_punctuation
from vidcite.adapters.speech.whisper_windows import Window
from vidcite.domain.evidence import Cue, Word

DECODING = {
    "beam_size": 2,  # Five beams take a fifth longer, for the same words in English and slightly better ones in French.
    "temperature": (0.0, 0.4, 0.8),
    "best_of": 2,
    "no_speech_threshold": 0.4,  # "Thank you" over silence scores 0.4 to 0.6. Confident text is kept at any score.
    "word_timestamps": True,
    "without_timestamps": True,
    "condition_on_previous_text": False,  # With it, a window's error spreads, and whole sentences are dropped.
}
# Voice without words is reported from this length on. A laugh or a cough is shorter.
_MISSED_SECONDS = 3
# Whisper's last word ends up to this long before the voice does. More voice than that is worth another pass,
# since Whisper may stop early, and fast speech outside the Latin script fills its 224 tokens before the window ends.
_TAIL_SECONDS = 0.7
# Whisper's word times are off by up to this much beside a pause.
_EDGE_SECONDS = 0.35
_CUE_PAUSE_SECONDS = 0.5
# Whisper sometimes writes a whole window without a mark. It copies the style of a prompt, at no second encoder pass.
_PUNCTUATED_WORDS, _PUNCTUATED_PROMPT = 15, "Okay, so, hello. Ready?"
_UNSPACED_LANGUAGES = {"zh", "yue", "ja", "th", "lo", "my"}
_CLAUSE_END = re.compile(r"[.,;:?!…。，？！、]\W*$")


@dataclass(frozen=True)
class HeardRun:
    cues: list[Cue]
    span: LanguageSpan
    missed: list[tuple[float, float]]
    """Stretches of voice that gave no words."""


@dataclass(frozen=True)
class HeardWindow:
    language: str
    """Of the window as a whole, which the next window leans towards."""
    runs: list[HeardRun]


def hear(model: Any, whole: LanguageRun, language: str | None, hotwords: str | None) -> HeardWindow:
    """With no `language`, each stretch is decoded in its own."""
    cues, word_scores = _decode(model, whole.window, language or whole.language, hotwords)
    runs = split_by_language(model, whole, word_scores)
    if [run.language for run in runs] == [whole.language]:
        return HeardWindow(whole.language, [_heard(whole, cues)])
    again = [_heard(run, _decode(model, run.window, language or run.language, hotwords)[0]) for run in runs]
    return HeardWindow(whole.language, again)


def _heard(run: LanguageRun, cues: list[Cue]) -> HeardRun:
    window = run.window
    phrases = [(window.real_time(start), window.real_time(end)) for start, end in window.phrases]
    middles = [(word.start_time + word.end_time) / 2 for cue in cues for word in cue.words]
    missed = []
    for has_words, group in groupby(phrases, lambda phrase: any(phrase[0] <= time <= phrase[1] for time in middles)):
        voice = list(group)
        if not has_words and sum(end - start for start, end in voice) >= _MISSED_SECONDS:
            missed.append((voice[0][0], voice[-1][1]))
    return HeardRun(cues, LanguageSpan(run.language, phrases[0][0], phrases[-1][1], run.guessed), missed)


def _decode(
    model: Any, window: Window, language: str, hotwords: str | None
) -> tuple[list[Cue], list[tuple[float, float]]]:
    """The cues, and each word's time in the window with its probability."""
    words, scores = _words(model, window, language, None)
    if len(words) >= _PUNCTUATED_WORDS and not any(_CLAUSE_END.search(word.text) for word in words):
        words = with_punctuation(words, _words(model, window, language, _PUNCTUATED_PROMPT)[0])
    if hotwords and words:
        words = list(respelled(words, _words(model, window, language, hotwords)[0], hotwords))
    timed = [
        Word(word.text, round(window.real_time(word.start_time), 3), round(window.real_time(word.end_time), 3))
        for word in _snapped(words, window.phrases)
    ]
    return [cue for cue in _cues(timed) if any(letter.isalnum() for letter in cue.text)], scores


def _words(
    model: Any, window: Window, language: str, hotwords: str | None
) -> tuple[list[Word], list[tuple[float, float]]]:
    words: list[Word] = []  # They keep their leading space until they are joined, since only some scripts have one.
    scores = []
    for segment in model.transcribe(window.samples, language=language, hotwords=hotwords, **DECODING)[0]:
        for word in segment.words:
            start, end = float(word.start), float(word.end)
            scores.append(((start + end) / 2, float(word.probability)))
            # "1,000" and "well-known" arrive in pieces.
            if words and not word.word.startswith(" ") and language not in _UNSPACED_LANGUAGES:
                words[-1] = Word(words[-1].text + word.word, words[-1].start_time, end)
            elif word.word.strip():
                words.append(Word(word.word, start, end))
        # faster-whisper would spend a whole pass on what follows the last word, and hear "Thank you" in a breath.
        if words and window.voice_after(words[-1].end_time) < _TAIL_SECONDS:
            break
    return words, scores


def _snapped(words: Sequence[Word], phrases: Sequence[tuple[float, float]]) -> Iterator[Word]:
    """Snaps word times to the detected voice: each word lies in one phrase, and the outer ones reach its ends."""
    for number, placed in groupby(_placed(words, phrases), key=lambda pair: pair[0]):
        onset, offset = phrases[number]
        run = [word for _, word in placed]
        edges = np.clip([(word.start_time, word.end_time) for word in run], onset, offset).reshape(-1)
        edges[0] = onset if edges[0] < onset + _EDGE_SECONDS else edges[0]
        edges[-1] = offset if edges[-1] > offset - _EDGE_SECONDS else edges[-1]
        for word, (start, end) in zip(run, np.maximum.accumulate(edges).reshape(-1, 2).tolist(), strict=True):
            yield Word(word.text, start, end)


def _placed(words: Sequence[Word], phrases: Sequence[tuple[float, float]]) -> Iterator[tuple[int, Word]]:
    """Each word with the number of its phrase."""
    current = 0
    for word in words:
        overlaps = {
            number: min(word.end_time, end) - max(word.start_time, start)
            for number, (start, end) in enumerate(phrases[current:], current)
        }
        current = max(overlaps, key=overlaps.__getitem__)
        # Whisper stretches the word that follows a pause back over that pause.
        if not _CLAUSE_END.search(word.text):
            current = max((number for number, overlap in overlaps.items() if overlap > 0), default=current)
        yield current, word


def _cues(words: Sequence[Word]) -> Iterator[Cue]:
    starts = [i for i in range(len(words)) if not i or words[i].start_time - words[i - 1].end_time > _CUE_PAUSE_SECONDS]
    for first, stop in zip(starts, [*starts[1:], len(words)], strict=False):
        run = words[first:stop]
        stripped = tuple(Word(word.text.strip(), word.start_time, word.end_time) for word in run)
        yield Cue("".join(word.text for word in run).strip(), run[0].start_time, run[-1].end_time, words=stripped)
