"""Sentences with word times, from cues that their maker cut by width, by time or by sense."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean, median, pstdev

from vidcite.domain.evidence import Cue, Sentence, Word
from vidcite.ingest.sentences.breaks import MAX_SECONDS, MAX_WORDS, best_cuts, find_hidden_pauses
from vidcite.ingest.sentences.parallel_cues import CueRun, separate_voices
from vidcite.ingest.sentences.timing import Spoken, speaking_time, time_words
from vidcite.ingest.sentences.wording import wording_odds
from vidcite.text.segmentation import UNSPACED, WORD, has_stop, sentence_ends

LONG_SILENCE = 3.0  # Seconds. Speakers who stop to draw or think mid-sentence seldom take longer.
_SOUND_WORDS = 6  # "[ soft music fades out ]"
_DECISIVE = 15.0  # Log odds that outweigh any wording or pause.
_TRUE_OPENINGS = 2.0  # Log odds by which true sentence starts are likelier than other gaps; cuts by width give none.
_CAPTION_LINE = 45  # Characters. Style guides allow 42.
_UNEVEN = 0.35  # Spread of lengths, relative to their mean, that cuts by width stay under.
_WORDS_PER_STOP = 60  # Three times an ordinary sentence: with fewer stops than that, speech counts as unpunctuated.


class WholeSentence(Cue):
    """A cue from a transcript that we wrote, whose cuts are kept."""

    __slots__ = ()


def make_sentences(cues: Sequence[Cue], duration: float | None) -> list[Sentence]:
    """In order of start, each with its words, and none past `duration`. Words and punctuation stay as they are."""
    limit = float("inf") if duration is None else duration
    heard = sorted((cue for cue in cues if cue.text.strip() and cue.start_time < limit), key=lambda cue: cue.start_time)
    if all(isinstance(cue, WholeSentence) and _within_limits(cue) for cue in heard):
        return [_sentence(time_words(cue, cue.end_time), cue.speaker, limit) for cue in heard]
    sentences = [sentence for speaker, turns in separate_voices(heard) for sentence in _of_voice(speaker, turns, limit)]
    return sorted(sentences, key=lambda sentence: sentence.start_time)


def _within_limits(cue: Cue) -> bool:
    return cue.end_time - cue.start_time < MAX_SECONDS + 1 and len(WORD.findall(cue.text)) <= MAX_WORDS


def _of_voice(speaker: str | None, turns: Sequence[CueRun], limit: float) -> Iterator[Sentence]:
    cues = [cue for turn in turns for cue in turn]
    timed = [_time_turn(turn) for turn in turns]
    every_cue = [words for turn in timed for words in turn]
    spoken = [word for words in every_cue for word in words]
    texts = [word.text for word in spoken]
    ends = set(sentence_ends(texts))
    punctuated = len(ends) * _WORDS_PER_STOP >= len(texts)
    _note_pauses(spoken, punctuated)
    if not punctuated:
        _note_wording(spoken)
    by_sense = not punctuated and _cut_by_sense(cues, every_cue)
    if not (punctuated or by_sense or any(cue.words for cue in cues)) and len(cues) >= 5:
        find_hidden_pauses(every_cue)

    for run in _runs(timed, ends | set(_around_sounds(every_cue))):
        if by_sense:
            cuts = best_cuts(run, cue_odds=3 * _DECISIVE, eagerness=-_DECISIVE)
        elif not punctuated:
            cuts = best_cuts(run, cue_odds=0, eagerness=0)
        elif len(run) > MAX_WORDS or run[-1].end - run[0].start > MAX_SECONDS:
            # One long sentence is cut as seldom as the limits allow; a stretch that lacks its stops, freely.
            _note_wording(run)
            cuts = best_cuts(run, cue_odds=1, eagerness=0 if len(run) > 2 * MAX_WORDS else -_DECISIVE)
        else:
            cuts = [len(run)]
        for start, end in pairwise([0, *cuts]):
            if run[start].start < limit:
                yield _sentence(run[start:end], speaker, limit)


def _time_turn(turn: CueRun) -> list[list[Spoken]]:
    timed = []
    for cue, following in zip(turn, [*turn[1:], None], strict=True):
        end = cue.end_time
        if following and following.start_time < end and not has_stop(cue.text):
            end = following.start_time
        if end - cue.start_time > MAX_SECONDS:  # Left on show long after it was said.
            end = min(end, cue.start_time + max(MAX_SECONDS - 1, 1.6 * speaking_time(cue.text)))
        timed.append(time_words(cue, end))
    return timed


def _cut_by_sense(cues: Sequence[Cue], timed: Sequence[list[Spoken]]) -> bool:
    """Whether the cues are sentences already. Those cut to fit a screen are alike in length, and start anywhere."""
    lengths = [len(cue.text) for cue in cues]
    if len(cues) < 2 or max(map(len, timed)) > MAX_WORDS:
        return False
    openings = median(words[0].odds for words in timed[1:]) - median(word.odds for words in timed for word in words)
    is_varied = fmean(lengths) > _CAPTION_LINE and pstdev(lengths) > _UNEVEN * fmean(lengths)
    return openings > _TRUE_OPENINGS or (is_varied and openings == 0)  # In other languages the wording says nothing.


def _note_wording(words: Sequence[Spoken]) -> None:
    for word, odds in zip(words, wording_odds([word.text for word in words]), strict=True):
        word.odds = odds


def _note_pauses(words: Sequence[Spoken], punctuated: bool) -> None:
    for before, after in pairwise(words):
        after.pause = max(0, after.start - before.end)
        if after.opens_cue and punctuated and UNSPACED.match(before.text[-1]) and UNSPACED.match(after.text):
            after.spaced = False


def _around_sounds(cues: Sequence[list[Spoken]]) -> Iterator[int]:
    """A cue such as "[Music]" that lasts is a silence with a name, and must not stretch the sentence after it."""
    position = 0
    for words in cues:
        is_sound = words[0].text[0] in "[(♪" and words[-1].text[-1] in "])♪" and len(words) <= _SOUND_WORDS
        if is_sound and words[-1].end - words[0].start >= LONG_SILENCE:
            yield from (position, position + len(words))
        position += len(words)


def _runs(turns: Sequence[Sequence[list[Spoken]]], ends: set[int]) -> Iterator[list[Spoken]]:
    """The stretches between sure cuts: a stop, a long silence, or a change of speaker."""
    position = 0
    for turn in turns:
        run: list[Spoken] = []
        for word in (word for words in turn for word in words):
            if run and (position in ends or word.start - run[-1].end >= LONG_SILENCE or word.text == ">>"):
                yield run
                run = []
            run.append(word)
            position += 1
        yield run


def _sentence(spoken: Sequence[Spoken], speaker: str | None, limit: float) -> Sentence:
    limit = min(limit, round(spoken[-1].start + MAX_SECONDS, 3))
    words, clock = [], 0.0
    for word in spoken:
        clock = min(max(clock, round(word.start, 3)), limit)
        words.append(Word(word.text, clock, min(max(clock, round(word.end, 3)), limit)))
    text = "".join(f" {word.text}" if word.spaced else word.text for word in spoken).lstrip()
    return Sentence(text, words[0].start_time, max(word.end_time for word in words), speaker, tuple(words))
