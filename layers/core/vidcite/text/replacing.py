"""Find and replace in a sentence, by whole tokens."""

import re
from functools import lru_cache

from vidcite.domain.edits import Replacement
from vidcite.text.segmentation import UNSPACED
from vidcite.text.stop_words import STOP_WORDS

# `\w` leaves out accents and Indic vowel signs.
_LETTER = rf"(?:(?!{UNSPACED.pattern})[\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
# What joins two parts of one token, after Unicode's word boundaries (UAX 29): we're, re-run, 3.15; 15,000, 9:15, 1/15.
_JOINT = rf"(?:(?<={_LETTER})['’.\-‐]{_LETTER}|(?<=\d)[,:/]\d)"
_AFTER_JOINT = rf"(?:(?<={_LETTER}['’.\-‐])|(?<=\d[,:/])(?=\d))"


def may_replace(text: str, edit: Replacement) -> bool:
    return _pattern(edit.find, edit.replace, edit.whole_tokens).search(text) is not None


def replaced(text: str, edit: Replacement) -> tuple[str, int]:
    """The text after the replacement, and in how many places it changed. It is never left without a word."""
    find, new, count = edit.find, edit.replace, 0

    def substitute(match: re.Match[str]) -> str:
        nonlocal count
        opens_sentence = match.start() == 0 and match[0][0].isupper() and find.islower() and new.islower()
        written = new[0].upper() + new[1:] if opens_sentence else new
        count += written != match[0]
        return written

    result = _pattern(find, new, edit.whole_tokens).sub(substitute, text)
    if count and not new:
        result = re.sub(r" (?=[.?!,])", "", " ".join(result.split())).lstrip(", ")
    return (result, count) if any(map(str.isalnum, result)) else (text, 0)


@lru_cache(maxsize=1024)
def _pattern(find: str, new: str, whole_tokens: bool) -> re.Pattern[str]:
    """Where "Tim" becomes "Tim Beiko", the full name is matched first, or it would gain a second surname."""
    whole = _bounded(find, whole_tokens)
    if not new:
        whole += ",?"
    elif re.search(whole, new, re.IGNORECASE):
        whole = f"{_bounded(new.lower(), whole_tokens)}|{whole}"
    return re.compile(whole, re.IGNORECASE)


def _bounded(phrase: str, whole_tokens: bool) -> str:
    """A capital matches only a capital. A name may take "'s", but "it" is no part of "it's"."""
    before, after = f"(?<!{_LETTER})", rf"(?!{_LETTER}|['’]t\b)"
    if whole_tokens:
        possessive = "" if phrase.split()[-1].casefold() in STOP_WORDS else r"(?!['’]s\b)"
        before, after = f"{before}(?!{_AFTER_JOINT})", f"(?!{_LETTER}|{possessive}{_JOINT})"
    characters = (
        "['’]" if each in "'’" else f"(?-i:{each})" if whole_tokens and each.isupper() else re.escape(each)
        for each in phrase
    )
    opens, ends = re.match(_LETTER, phrase[0]), re.match(_LETTER, phrase[-1])
    return (before if opens else "") + "".join(characters) + (after if ends else "")
