"""Noun-phrase chunking without a tagger, as in RAKE: candidates are runs of content words between stop words."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise

from vidcite.domain.mindmap import MAX_LABEL_WORDS
from vidcite.outline.word_classes import (
    BEFORE_ADJECTIVES,
    BEFORE_NOUNS,
    BEFORE_VERBS,
    BREAKS,
    NOT_ADVERBS,
    NOT_SUPERLATIVES,
    NUMBERS,
    VAGUE_MODIFIERS,
    VAGUE_NOUNS,
    VERB_FORMS,
)
from vidcite.text.terms import fold, terms

Key = tuple[str, ...]
"""A phrase's terms, which its plural and its capitalised form share."""

_HAN = "\u3400-\u9fff"
_UNSPACED = f"{_HAN}\u3005\u3041-\u30fa\u30fc\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3"
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0966-\u0dff])"
_TOKEN = re.compile(rf"{_LETTER}+(?:['’-]{_LETTER}+)*|\S")
# Japanese writes its nouns in kanji and katakana. In Chinese, these characters are particles, pronouns and the like.
_NOUN_RUN = re.compile(
    rf"(?:(?![的了是在和与吗呢吧这那我你他她它们也就都很把被让有不个些来说讲])[{_HAN}\u3005\u30a1-\u30fa\u30fc]){{2,}}"
)
_NO_HEAD = re.compile(r"(?:[^e]ed|['’]s|(?<!vari)(?<=..)[ai]ble|ous|ful|less|ical|ional|(?<=...)est)$")
_SOUNDS = re.compile(r"\[[^\[\]]{0,40}\]")
_ENGLISH_LEADS = frozenset(("the", "of", "and", "this", "with"))
_ENGLISH_SHARE = 0.1  # Text is English if this share of runs follow one of those. In speech, a third do.
_LONGEST_RUN = 3  # Words.
_LONGEST_HAN = 6  # Characters.
_SHORTEST_WORD, _LONGEST_WORD = 3, 30

# The weight of one occurrence, by how strongly its context suggests a noun phrase.
_AFTER_ARTICLE, _BETWEEN_BREAKS, _WITHIN_A_RUN = 1.0, 0.6, 0.25
_BARE_HEAD = 0.3  # The same for a word that ends a run with no article.
_DOUBTFUL = 0.05  # For a word with the ending of an adjective or a possessive.


@dataclass(frozen=True, slots=True)
class _Run:
    """Words between two breaks. `lead` is the token before them; `link` is the "of" that ties them to the last run."""

    words: tuple[str, ...]
    lead: str
    link: str


class Phrases:
    def __init__(self, texts: Sequence[str]) -> None:
        texts = [_SOUNDS.sub(",", text) for text in texts]
        tokens = [_TOKEN.findall(text) for text in texts]
        verbs = VERB_FORMS - _used_as_nouns(tokens)
        runs = [list(_runs(each, verbs)) for each in tokens]
        leads = [run.lead for each in runs for run in each]
        self.english = sum(map(_ENGLISH_LEADS.__contains__, leads)) > _ENGLISH_SHARE * len(leads)
        self._nouns = _noun_shares([run for each in runs for run in each])
        self._spellings: defaultdict[Key, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
        # Captions in English and Chinese at once are titled in one of them.
        self.uses = [
            self._count([*self._spaced(each), *(() if self.english else _unspaced(text))])
            for each, text in zip(runs, texts, strict=True)
        ]
        """For each text, its candidate phrases with their weights."""
        self.totals: defaultdict[Key, float] = defaultdict(float)
        for uses in self.uses:
            for key, weight in uses.items():
                self.totals[key] += weight

    def spelling(self, key: Key) -> str:
        """The commonest spelling. Lower case is favoured, since a capital may only mark a sentence's start."""
        spellings = self._spellings[key]
        return max(spellings, key=lambda each: spellings[each] * (1.5 if each.islower() else 1))

    def _count(self, found: Sequence[tuple[str, float]]) -> dict[Key, float]:
        uses: dict[Key, float] = {}
        for phrase, weight in found:
            if key := _key(phrase):
                self._spellings[key][phrase] += weight
                uses[key] = max(uses.get(key, 0), weight)
        return uses

    def _spaced(self, runs: Sequence[_Run]) -> Iterator[tuple[str, float]]:
        # "Fan" and "fan of the law" are only the start of "fan of the law of gravity".
        goes_on = [*(bool(run.link) for run in runs[1:]), False]
        for run, unfinished in zip(runs, goes_on, strict=False):
            sure = _AFTER_ARTICLE if run.lead in BEFORE_NOUNS else _BETWEEN_BREAKS
            measure = run.lead in NUMBERS or run.lead.isdigit()  # As in "one meter height".
            if len(run.words) > 1 and (measure or unfinished):
                sure = _WITHIN_A_RUN
            for stop in range(1, len(run.words) + 1):
                for first in range(max(run.lead in BEFORE_VERBS, stop - _LONGEST_RUN), stop):
                    words = run.words[first:stop]
                    if not all(map(_is_vague, words)):
                        weight = sure if len(words) == len(run.words) else _WITHIN_A_RUN
                        yield " ".join(words), weight * self._nouns[words[-1].lower()]
        for (before, run), unfinished in zip(pairwise(runs), goes_on[1:], strict=True):
            words = (*before.words, *run.link.split(), *run.words)
            if (
                run.link
                and not unfinished
                and len(words) <= MAX_LABEL_WORDS
                and not (_is_vague(before.words[-1]) or _is_vague(run.words[-1]))
            ):
                yield " ".join(words), self._nouns[words[-1].lower()] * (before.lead not in BEFORE_VERBS)


@lru_cache(maxsize=20_000)
def _key(phrase: str) -> Key:
    return tuple(terms(phrase))


def _is_vague(word: str) -> bool:
    return word.lower() in VAGUE_NOUNS or word.lower().removesuffix("s") in VAGUE_NOUNS


@lru_cache(maxsize=20_000)
def _is_content(token: str) -> bool:
    word = fold(token).replace("’", "'")
    stem, _, ending = word.partition("'")
    if stem in BREAKS or word in VAGUE_MODIFIERS or ending not in ("", "s") or len(word) > _LONGEST_WORD:
        return False
    if word.endswith("ly") and word not in NOT_ADVERBS:
        return False
    letters = sum(map(str.isalpha, stem))
    return letters >= (_SHORTEST_WORD if stem.isascii() and not token.isupper() else 2) and bool(_key(token))


def _used_as_nouns(tokens: Sequence[Sequence[str]]) -> set[str]:
    """The verb forms that recur where a noun would stand, more often than where a verb would."""
    balance: Counter[str] = Counter()
    for each in tokens:
        for before, word in pairwise(token.lower() for token in each):
            if word in VERB_FORMS:
                modified = word.endswith("ing") and _is_content(before) and before not in VERB_FORMS
                as_noun = modified or before in ("a", "an", "the") or (before == "of" and not word.endswith("ing"))
                balance[word] += 1 if as_noun else -1
    return {word for word, count in balance.items() if count > 1}


def _runs(tokens: Sequence[str], verbs: Collection[str]) -> Iterator[_Run]:
    between: list[str] = ["."]
    for content, group in groupby(tokens, lambda token: _is_content(token) and token.lower() not in verbs):
        if content:
            link = " ".join(between)
            lead = next((word for word in reversed(between) if word not in VAGUE_MODIFIERS), "")
            yield _Run(
                tuple(word for word, _ in groupby(group)), lead, link if link in ("of", "of a", "of the") else ""
            )
        else:
            between = [token.lower().replace("’", "'") for token in group]


def _noun_shares(runs: Sequence[_Run]) -> dict[str, float]:
    """Estimates how likely each word is a noun: nouns end runs that follow an article, and verbs follow subjects."""
    seen: Counter[str] = Counter()
    heads: defaultdict[str, float] = defaultdict(float)
    as_noun: Counter[Key] = Counter()
    as_verb: Counter[Key] = Counter()
    for run in runs:
        words = [word.lower() for word in run.words]
        seen.update(words)
        if run.lead in BEFORE_NOUNS:
            heads[words[-1]] += 1
            as_noun[_key(words[0])] += 1
        elif len(words) > 1 or run.lead not in BEFORE_VERBS | BEFORE_ADJECTIVES:
            heads[words[-1]] += _BARE_HEAD
        as_verb[_key(words[0])] += run.lead in BEFORE_VERBS
    shares = {}
    for word, count in seen.items():
        nouns = as_noun[_key(word)] + heads[word] / 2 + 0.5
        share = min(1, 2 * (heads[word] + 0.1) / (count + 1)) * nouns / (nouns + as_verb[_key(word)])
        shares[word] = share * _DOUBTFUL if _NO_HEAD.search(word) and word not in NOT_SUPERLATIVES else share
    return shares


def _unspaced(text: str) -> Iterator[tuple[str, float]]:
    """Character n-grams, for scripts without spaces. Real words recur, and so gain weight."""
    for run in _NOUN_RUN.findall(text):
        if len(run) <= 2 * _LONGEST_HAN:
            yield run, _BETWEEN_BREAKS if len(run) <= _LONGEST_HAN or not re.search(f"[{_HAN}]", run) else _WITHIN_A_RUN
        for size in range(2, min(len(run), _LONGEST_HAN + 1)):
            yield from ((run[at : at + size], _WITHIN_A_RUN) for at in range(len(run) - size + 1))
