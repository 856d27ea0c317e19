"""Applying edits to sentences. No sentence is added, dropped or moved in time."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import lru_cache

from vidcite.domain.edits import Attribution, Edit, Renaming, Replacement
from vidcite.domain.evidence import Sentence, Word
from vidcite.text.segmentation import UNSPACED, WORD

_LETTER = r"[\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff]"  # `\w` leaves out accents and Indic vowel signs.
_SAME_START_SECONDS = 1.0  # A later release may time the same sentence a little differently.


def apply_edits(sentences: Sequence[Sentence], edits: Sequence[Edit]) -> tuple[tuple[Sentence, ...], list[Edit]]:
    """The sentences after each edit in turn, and those of the edits that changed something."""
    texts, speakers, effective = [s.text for s in sentences], [s.speaker for s in sentences], []
    for edit in edits:
        before = texts, speakers
        if isinstance(edit, Replacement):
            if _pattern(edit.find, edit.replace).search("\n".join(texts)):
                texts = [replaced(text, edit.find, edit.replace)[0] for text in texts]
        elif isinstance(edit, Attribution):
            speakers = speakers if any(speakers) else [_speaker_of(each, edit) for each in sentences]
        elif isinstance(edit, Renaming):
            speakers = [edit.speakers.get(speaker, speaker) if speaker else None for speaker in speakers]
        else:
            alike = [
                (abs(s.start_time - edit.start_time), at) for at, s in enumerate(sentences) if s.text == edit.original
            ]
            if alike and min(alike)[0] <= _SAME_START_SECONDS:
                at = min(alike)[1]
                texts = [*texts[:at], edit.text, *texts[at + 1 :]]
        if (texts, speakers) != before:
            effective.append(edit)
    return tuple(map(_edited, sentences, texts, speakers)), effective


def replaced(text: str, find: str, new: str) -> tuple[str, int]:
    """The text with whole words replaced, and in how many places it changed. It is never left without a word."""
    count = 0

    def substitute(match: re.Match[str]) -> str:
        nonlocal count
        opens_sentence = match.start() == 0 and match[0][0].isupper() and find.islower() and new.islower()
        written = new[0].upper() + new[1:] if opens_sentence else new
        count += written != match[0]
        return written

    result = _pattern(find, new).sub(substitute, text)
    if count and not new:
        result = re.sub(r" (?=[.?!,])", "", " ".join(result.split())).lstrip(", ")
    return (result, count) if any(map(str.isalnum, result)) else (text, 0)


@lru_cache(maxsize=1024)
def _pattern(find: str, new: str) -> re.Pattern[str]:
    """Where "Tim" becomes "Tim Beiko", the full name is matched first, or it would gain a second surname."""
    whole = _whole_words(find)
    if not new:
        whole += ",?"
    elif re.search(whole, new, re.IGNORECASE):
        whole = f"{_whole_words(new)}|{whole}"
    return re.compile(whole, re.IGNORECASE)


def _whole_words(phrase: str) -> str:
    """A name may take "'s", but "Don" is no part of "don't"."""

    def joins(character: str) -> bool:
        return bool(re.match(_LETTER, character)) and not UNSPACED.match(character)

    spaced_letter = f"(?!{UNSPACED.pattern}){_LETTER}"
    before = f"(?<!{spaced_letter})" if joins(phrase[0]) else ""
    after = rf"(?!{spaced_letter}|['’]t\b)" if joins(phrase[-1]) else ""
    return before + re.sub("['’]", "['’]", re.escape(phrase)) + after


def _speaker_of(sentence: Sentence, heard: Attribution) -> str:
    turn = bisect_right(heard.turns, (sentence.start_time + sentence.end_time) / 2, key=lambda each: each.start_time)
    return heard.turns[max(turn - 1, 0)].speaker


def _edited(sentence: Sentence, text: str, speaker: str | None) -> Sentence:
    if text != sentence.text:
        sentence = replace(sentence, text=text, words=tuple(_timed(sentence.words, text)), original=sentence.text)
    return sentence if speaker == sentence.speaker else replace(sentence, speaker=speaker)


def _timed(old: Sequence[Word], text: str) -> Iterator[Word]:
    """Aligns the two wordings with a diff. New words share the time of those that they replace."""
    new = WORD.findall(text) if old else []
    for tag, first, stop, new_first, new_stop in SequenceMatcher(None, [w.text for w in old], new, False).get_opcodes():
        if tag == "equal":
            yield from old[first:stop]
        elif stop - first == new_stop - new_first:
            yield from (replace(w, text=t) for w, t in zip(old[first:stop], new[new_first:new_stop], strict=True))
        elif words := new[new_first:new_stop]:
            start = old[first].start_time if first < len(old) else old[-1].end_time
            step = ((old[stop - 1].end_time if stop > first else start) - start) / len(words)
            for at, word in enumerate(words):
                yield Word(word, round(start + at * step, 3), round(start + (at + 1) * step, 3))
