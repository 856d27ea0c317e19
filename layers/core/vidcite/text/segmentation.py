"""Written language, for captions and documents alike: its words, and where its sentences end."""

import re
from collections.abc import Iterator, Sequence

_IDEOGRAPHS = "\u3041-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002ffff"
_WIDE_OPENERS = "「『（《〈【"
_WIDE_CLOSERS = "。！？，、；：」』）》〉】．｡"
_CLOSERS = "\"'”’»›«“)]}*_」』）》〉】"
_OPENERS = "\"'“‘„«‹([{¿¡*_-–—"
# Latin; CJK; Arabic and Urdu; Devanagari; Armenian; Ethiopic; Burmese; Khmer; Tibetan; Greek.
_STOPS = "!?‼⁉" + "。！？．｡" + "؟۔" + "।॥" + "։" + "።፧" + "။" + "។" + "།" + "\u037e"

UNSPACED = re.compile(f"[{_IDEOGRAPHS}{_WIDE_OPENERS}{_WIDE_CLOSERS}]")
"""A character of the scripts that put no space between words."""

# An ideograph counts as a word, since only a dictionary could tell more. The bounds keep any word quotable.
WORD = re.compile(
    rf"[{_WIDE_OPENERS}“‘]{{0,4}}[{_IDEOGRAPHS}][{_WIDE_CLOSERS}”’…!?,.]{{0,8}}"
    rf"|[^\s{_IDEOGRAPHS}。！？]{{1,200}}[。！？]{{0,8}}[」』）”]{{0,4}}|\S"
)

_NEVER_LAST = frozenset(
    "mr mrs ms dr prof st mt sr sra dra mme mlle hr fr rev gen sen gov lt col sgt capt messrs "
    "vs cf e.g i.e viz approx z.b bzw d.h ggf vgl ca p.ej т.е".split()
)
_BEFORE_NUMBER = frozenset(
    "no nos nr fig figs eq eqs sec ch vol p pp art tab ref al jan feb mar apr jun jul aug sep sept oct nov dec".split()
)
_SELDOM_LAST = frozenset("etc inc ltd co corp jr al dept est ph.d usw".split())
_INITIALS = re.compile(r"(?:[^\W\d_]\.)*[^\W\d_]")
_USUALLY_FIRST = frozenset(
    "The This That These Those There It We You They He She I So And But Now Then If In What How When Our".split()
)
_ORDINAL_BEFORE = frozenset(
    "Januar Februar März April Mai Juni Juli August September Oktober November Dezember Jahrhundert".split()
)


def join_lines(lines: Sequence[str]) -> str:
    """One line with single spaces. A break between two ideographs leaves none."""
    parts: list[str] = []
    for line in filter(None, (" ".join(line.split()) for line in lines)):
        if parts and not (UNSPACED.match(parts[-1][-1]) and UNSPACED.match(line)):
            parts.append(" ")
        parts.append(line)
    return "".join(parts)


def has_stop(word: str) -> bool:
    """Whether it ends in a mark that can end a sentence."""
    return word.rstrip(_CLOSERS).endswith((".", "…", *_STOPS))


def sentence_ends(words: Sequence[str]) -> Iterator[int]:
    """The position after each word whose punctuation ends a sentence."""
    # In text that is all in lower case, a small letter after a stop says nothing.
    cased = any(word[0].isupper() for word in words)
    start = 0
    for at, word in enumerate(words):
        if word[-1].isalnum() or at < start or not has_stop(word):
            continue
        end = at + 1
        while end < len(words) and not words[end].strip("»”’)]!?."):  # French sets these off with spaces.
            end += 1
        if end == len(words) or ends_sentence(word, words[end], cased, is_first=at == start):
            yield (start := end)


def ends_sentence(word: str, following: str, cased: bool, is_first: bool) -> bool:
    bare = word.rstrip(_CLOSERS)
    following = following.lstrip(_OPENERS) or "A"
    runs_on = cased and following[0].islower()
    if bare.endswith(("..", "…")):
        return following[0].isupper() and following != "I"
    if not bare.endswith("."):
        return not (bare != word and (runs_on or following[0] in "とっ"))  # "Why?" she asked.
    stem = bare[:-1].lstrip(_OPENERS)
    folded = stem.casefold()
    if folded in _NEVER_LAST or (folded in _BEFORE_NUMBER and following[0].isdigit()):
        return False
    if stem.isdigit() and len(stem) <= 2 and (is_first or following.rstrip(".,") in _ORDINAL_BEFORE):
        return False
    if folded in _SELDOM_LAST or ("." in stem and _INITIALS.fullmatch(stem)) or (len(stem) == 1 and stem.isupper()):
        return following.partition("'")[0].rstrip(",") in _USUALLY_FIRST
    return not (runs_on and len(stem) <= 3 and folded not in ("it", "so", "ok", "up", "you", "yes", "no"))
