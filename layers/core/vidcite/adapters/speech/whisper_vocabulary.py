"""Prompting Whisper. With a prompt it can drop whole sentences, so only spellings or marks are taken from that."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate

import numpy as np

from vidcite.domain.evidence import Word
from vidcite.text.terms import terms, words

_PROMPT_CHARS = 300  # About 120 tokens. They count towards the decoder's 448, and quick speech needs most of those.
_LONGEST_CHANGE = 4  # Words. One name may be heard as three.


def prompt_for(vocabulary: Sequence[str]) -> str | None:
    """Whisper takes it for what was said before, and copies that style, so it ends with a stop."""
    lengths = accumulate(len(each) + 2 for each in vocabulary)
    fitting = [each for each, length in zip(vocabulary, lengths, strict=True) if length <= _PROMPT_CHARS]
    return f"{', '.join(fitting)}." if fitting else None


def respelled(plain: Sequence[Word], prompted: Sequence[Word], prompt: str) -> Iterator[Word]:
    """The plain decoding, but for the few words in whose place the prompted one has a term of the prompt."""
    wanted = set(terms(prompt))
    for tag, first, stop, new_first, new_stop in _compared(plain, prompted).get_opcodes():
        texts = [word.text for word in prompted[new_first:new_stop]]
        is_short = max(stop - first, len(texts)) <= _LONGEST_CHANGE
        if tag == "replace" and is_short and wanted.intersection(terms("".join(texts))):
            edges = np.linspace(plain[first].start_time, plain[stop - 1].end_time, len(texts) + 1).tolist()
            yield from map(Word, texts, edges, edges[1:])
        else:
            yield from plain[first:stop]


def with_punctuation(plain: Sequence[Word], prompted: Sequence[Word]) -> list[Word]:
    """The plain decoding, with the capitals and marks of the prompted one wherever the two have the same word."""
    marked = list(plain)
    for first, new_first, count in _compared(plain, prompted).get_matching_blocks():
        for at in range(count):
            marked[first + at] = replace(plain[first + at], text=prompted[new_first + at].text)
    return marked


def _compared(plain: Sequence[Word], prompted: Sequence[Word]) -> "SequenceMatcher[str]":
    old, new = ([" ".join(words(word.text)) for word in each] for each in (plain, prompted))
    return SequenceMatcher(None, old, new, False)
