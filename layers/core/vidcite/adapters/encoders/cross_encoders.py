"""The models that take two texts together: the reranker, the reader and the entailment model."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np

from vidcite.adapters.encoders.encoder import Encoder
from vidcite.domain.errors import UnavailableError
from vidcite.ports import AnswerSpan, Reading

_MAX_TOKENS = 384  # What the reader was trained on. An ordinary passage has 130.
_LONGEST_ANSWER = 40  # Tokens.


@cache
def _workers(process: int) -> ThreadPoolExecutor:
    """One passage runs on each core, and all questions share this queue. A forked process makes its own."""
    cores = len(os.sched_getaffinity(process)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return ThreadPoolExecutor(cores, "models")


class OnnxReranker:
    def __init__(self, locate: Callable[[], Path]) -> None:
        self._encoder = Encoder(locate, _MAX_TOKENS, threads=1)

    def score(self, question: str, passages: Sequence[str]) -> list[float]:
        self._encoder.load()
        return list(_workers(os.getpid()).map(partial(self._score, question), passages))

    def knows(self, word: str) -> bool:
        return len(self._encoder.tokenizer.encode(f" {word}", add_special_tokens=False).ids) == 1

    def _score(self, question: str, passage: str) -> float:
        pair = self._encoder.tokenizer.encode(question, passage)
        return float(self._encoder.run([pair.ids], [pair.type_ids])[0, 0])


class OnnxReader:
    """A model trained on SQuAD 2.0, which points at its first token when a passage has no answer."""

    def __init__(self, locate: Callable[[], Path]) -> None:
        self._encoder = Encoder(locate, _MAX_TOKENS, threads=1)

    def read(self, question: str, passages: Sequence[str]) -> list[Reading]:
        self._encoder.load()
        return list(_workers(os.getpid()).map(partial(self._read, question), passages))

    def _read(self, question: str, passage: str) -> Reading:
        pair = self._encoder.tokenizer.encode(question, passage)
        logits = self._encoder.run([pair.ids], [pair.type_ids])[0].astype(np.float64)
        tokens = [at for at, text in enumerate(pair.sequence_ids) if text == 1]
        starts, ends = logits[tokens].T
        odds = np.tril(np.triu(np.exp(np.add.outer(starts, ends))), _LONGEST_ANSWER - 1)
        offsets = np.array(pair.offsets)[tokens].tolist()
        spans = (
            AnswerSpan(offsets[first][0], offsets[row.argmax()][1], math.log(row.sum()))
            for first, row in enumerate(odds)
        )
        return Reading(tuple(spans), float(logits[0].sum()))


class OnnxEntailment:
    """A model whose three labels are contradiction, entailment and neutral, in that order."""

    def __init__(self, name: str, locate: Callable[[], Path]) -> None:
        self.name = name
        self._encoder = Encoder(locate, _MAX_TOKENS, threads=1)

    def infer(self, premise: str, hypothesis: str) -> tuple[float, float]:
        pair = self._encoder.tokenizer.encode(premise, hypothesis)
        logits = _workers(os.getpid()).submit(self._encoder.run, [pair.ids], [pair.type_ids]).result()[0]
        if logits.shape != (3,):
            raise UnavailableError(f"{self.name} is no entailment model. Set VIDCITE_ENTAILMENT_MODEL to one.")
        contradiction, entailment, neutral = logits
        return (
            float(entailment - np.logaddexp(contradiction, neutral)),
            float(contradiction - np.logaddexp(entailment, neutral)),
        )
