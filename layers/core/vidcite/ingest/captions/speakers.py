"""Speakers that are written into the text, as in Zoom's "Name: words"."""

import re
from collections.abc import Sequence

from vidcite.ingest.captions.markup import GUARD

_SURE_LABEL = f"{GUARD}: "
"""Ends a name that would not be recognised as one."""

_LABEL = re.compile(
    r"(?:>> ?|- )?(?:\[(SPEAKER[ _]\w{1,4})\]:?\s|\*\*([^*:\n]{1,60})(?::\*\*|\*\*:)\s"
    r"|([^\W_][^:：!?\n]{0,59})(?::\s|：))",
    re.IGNORECASE,
)
_NAME_WORDS = 6  # "Dr. Maria de Souza (Acme Labs)"


def split_labels(texts: Sequence[str]) -> list[tuple[str | None, str]]:
    """Each text's speaker and words. A colon makes a name only where the file as a whole names its speakers."""
    labels = [_label(text.lstrip()) for text in texts]
    names = [label[0] for label in labels if label]
    throughout = 2 * len(names) > len(texts) and (len(names) > 1 or _is_capitalised(names[0]))
    # Films and edited transcripts name a speaker only where the turn changes.
    proper = [name for name in names if _is_capitalised(name)]
    by_turns = bool(labels and labels[0]) and 1 < len(set(proper)) < len(proper)

    split: list[tuple[str | None, str]] = []
    for text, label in zip(texts, labels, strict=True):
        name, sure, said = text.partition(_SURE_LABEL)
        if sure:
            split.append((name, said))
        elif label and (throughout or (by_turns and _is_capitalised(label[0]))):
            split.append(label)
        else:
            split.append((None, text))
    return split


def join_labels(said: Sequence[tuple[str | None, str]]) -> list[str]:
    """The texts that `split_labels` reads back as these: plain `Name: words` if that is enough."""
    texts = [f"{name}: {words}" if name else words for name, words in said]
    if split_labels(texts) == list(said):
        return texts
    return [f"{name}{_SURE_LABEL}{words}" if name else f"{GUARD}{words}" for name, words in said]


def _label(text: str) -> tuple[str, str] | None:
    match = _LABEL.match(text)
    if not match or not text[match.end() :].strip():
        return None
    name = (match[1] or match[2] or match[3]).strip()
    words = name.split()
    is_phrase = len(words) > 3 and sum(word.islower() for word in words) * 2 > len(words)
    return None if len(words) > _NAME_WORDS or is_phrase or name.isdigit() else (name, text[match.end() :])


def _is_capitalised(name: str) -> bool:
    return not any(word[0].islower() for word in name.split())
