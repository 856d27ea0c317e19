"""Speakers that are written into the text, as in Zoom's "Name: words", or on a line above it."""

import re
from collections.abc import Sequence

from vidcite.ingest.captions.markup import escape
from vidcite.text.segmentation import has_stop

_LABEL = re.compile(
    r"(?:>> ?|- )?(?:\[([^\W\d_][^\]:\n\u2060]{0,59})\]:\s|\*\*([^*:\n\u2060]{1,60})(?::\*\*|\*\*:)\s"
    r"|([^\W_][^:：!?\n\u2060]{0,59})(?::\s|：))"
)
# A recogniser's label for a voice, such as whisper.cpp's "(speaker 0)". Nobody says that, so it needs no other sign.
_VOICE_LABEL = re.compile(r"(?:>> ?|- )?[\[(](speaker[ _]?(?:[0-9]{1,3}|[A-Z]|\?))[\])]:?\s*", re.IGNORECASE)
_WORD_JOINER = "&#8288;"  # Before a colon, it shows that the words there are no name.
_NAME_WORDS = 6  # "Dr. Maria de Souza (Acme Labs)"
_NAME_CHARS = 60


def split_labels(texts: Sequence[str]) -> list[tuple[str | None, str]]:
    """Each text's speaker and words. A colon makes a name only where the file as a whole names its speakers."""
    labels = [label_of(text.lstrip()) for text in texts]
    names = [label[0] for label in labels if label]
    throughout = 2 * len(names) > len(texts) and (len(names) > 1 or _is_capitalised(names[0]))
    # Films and edited transcripts name a speaker only where the turn changes.
    proper = [name for name in names if _is_capitalised(name)]
    by_turns = bool(labels and labels[0]) and 1 < len(set(proper)) < len(proper)

    return [
        label
        if label and (throughout or _VOICE_LABEL.match(text.lstrip()) or (by_turns and _is_capitalised(label[0])))
        else (None, text)
        for text, label in zip(texts, labels, strict=True)
    ]


def split_name_lines(texts: Sequence[str]) -> list[tuple[str | None, str]] | None:
    """Each text's speaker and words, if nearly all open with a name on a line of its own, as in Teams and Premiere."""
    parts = [text.strip().partition("\n") for text in texts]
    named = [bool(words.strip()) and is_name(name) for name, _, words in parts]
    names = [name.strip() for (name, _, _), has_name in zip(parts, named, strict=True) if has_name]
    if len(names) < max(2, 0.8 * len(texts)) or not are_speakers(names):
        return None
    return [
        (name.strip().rstrip(":"), words) if has_name else (None, text)
        for (name, _, words), has_name, text in zip(parts, named, texts, strict=True)
    ]


def is_name(line: str) -> bool:
    """Whether it could be a display name: "Ann Lee", "Lee, Ann (Acme)", "Speaker 2", "bo"."""
    words = line.split()
    return (
        0 < len(words) <= _NAME_WORDS
        and len(line) <= _NAME_CHARS
        and (words[0][0].isalpha() or words[0][0] == "+")
        and ": " not in line
        and (len(words) <= 2 or 2 * sum(word.islower() for word in words) <= len(words))
        and not (words[-1].endswith(",") or (has_stop(words[-1]) and (len(words[-1]) > 3 or len(words) == 1)))
    )


def are_speakers(names: Sequence[str]) -> bool:
    """Speakers come back, where the first lines of wrapped captions and the titles of chapters don't."""
    distinct = set(names)
    return len(distinct) < len(names) and len(distinct) <= 3 + len(names) / 2 and any(map(is_proper, distinct))


def is_proper(name: str) -> bool:
    """A surname has a capital, where a phrase such as "Meeting started" has none."""
    return " " not in name or not name.split()[-1].islower()


def join_labels(said: Sequence[tuple[str | None, str]]) -> list[str]:
    """Escaped lines that are read back as these: `Name: words` if that is unambiguous, else `<v Name>words`."""
    lines = [f"{name}: {words}" if name else words for name, words in said]
    if split_labels(lines) == list(said) and not any(name and escape(name) != name for name, _ in said):
        return list(map(escape, lines))
    if any(name for name, _ in said):
        return [f"<v {_in_tag(name)}>{escape(words)}" if name else escape(words) for name, words in said]
    return [re.sub("(?=[:：])", _WORD_JOINER, escape(line), count=1) for line in lines]


def label_of(text: str) -> tuple[str, str] | None:
    """The name and the words. The name is empty where a recogniser could not tell the voice."""
    if voice := _VOICE_LABEL.match(text):
        return "" if voice[1].endswith("?") else f"S{voice[1][1:]}", text[voice.end() :]
    match = _LABEL.match(text)
    if not match or not text[match.end() :].strip():
        return None
    name = (match[1] or match[2] or match[3]).strip()
    words = name.split()
    is_phrase = len(words) > 3 and sum(word.islower() for word in words) * 2 > len(words)
    return None if len(words) > _NAME_WORDS or is_phrase or name.isdigit() else (name, text[match.end() :])


def _is_capitalised(name: str) -> bool:
    return not any(word[0].islower() for word in name.split())


def _in_tag(name: str) -> str:
    return escape(name).replace("<", "&lt;").replace(">", "&gt;")
