"""A three-way merge of words: what changed between two wordings, carried over to a third."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from vidcite.text.segmentation import UNSPACED

_TOKEN = re.compile(rf"(?:(?:(?!{UNSPACED.pattern})\w)+|\S)\s*")  # A word or a mark, with the space after it.
_LEAST_SHARE = 0.7  # Of the old wording's words. Two hearings of one sentence differ in about a fifth.


def merge(before: str, after: str, texts: Sequence[str]) -> list[str] | None:
    """The consecutive `texts`, which may be cut or spelled otherwise, changed as `before` was into `after`.

    None if they don't hold `before`, or not the very words of it that were changed.
    """
    owners = [at for at, text in enumerate(texts) for _ in _tokens(text)]
    old, new, slots = _tokens(before), _tokens(after), [token for text in texts for token in _tokens(text)]
    places, settled = _aligned(old, slots), _aligned(new, slots)
    words = [at for at, token in enumerate(old) if _is_word(token)]
    if sum(at in places for at in words) < _LEAST_SHARE * len(words):
        return None
    merged = list(slots)
    diff = SequenceMatcher(None, [t.strip() for t in old], [t.strip() for t in new], False)
    for tag, first, stop, new_first, new_stop in diff.get_opcodes():
        if tag == "equal":
            continue
        changed, written = [at for at in words if first <= at < stop], "".join(new[new_first:new_stop])
        added = [at for at in range(new_first, new_stop) if _is_word(new[at])]
        is_there = bool(added) and all(at in settled and settled[at] not in places.values() for at in added)
        span = [places[at] for at in range(first, stop) if at in places]
        if changed and all(at in places for at in changed):
            if sum(map(_is_word, slots[span[0] : span[-1] + 1])) > len(changed):
                return None
            merged[span[0] : span[-1] + 1] = [written, *[""] * (span[-1] - span[0])]
        elif is_there or not (changed or added):  # They have this change already, or it is only of punctuation.
            continue
        elif not changed and stop in places:
            merged[places[stop]] = written + merged[places[stop]]
        elif not changed and first - 1 in places:
            merged[places[first - 1]] = f"{merged[places[first - 1]].rstrip()} {written}"
        else:
            return None
    return [
        text if own == _tokens(text) else _joined(own)
        for at, text in enumerate(texts)
        for own in [[token for token, owner in zip(merged, owners, strict=True) if owner == at]]
    ]


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(f"{text} ")


def _is_word(token: str) -> bool:
    return token[0].isalnum()


def _aligned(tokens: Sequence[str], others: Sequence[str]) -> dict[int, int]:
    first, second = ([token.strip().casefold() for token in each] for each in (tokens, others))
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
    return {block.a + step: block.b + step for block in blocks for step in range(block.size)}


def _joined(tokens: Sequence[str]) -> str:
    """A new word keeps apart from the next one, whatever followed it where it was typed."""
    text = ""
    for token in filter(None, tokens):
        runs_on = text[-1:].isalnum() and _is_word(token) and not UNSPACED.search(text[-1] + token[0])
        text += f" {token}" if runs_on else token
    text = re.sub(r" (?=[.?!,](?: |$))", "", text).strip()
    return text if any(map(str.isalnum, text)) else "…"
