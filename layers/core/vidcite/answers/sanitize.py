"""Keeps the words of a caption or a model from posing as a marker, a link or a picture in an answer.

Only the answer's text is changed. A citation's quote stays verbatim.
"""

import re

LINK_REMOVED = "(link removed)"

# Control characters, lone surrogates, and characters that hide text or reverse its direction.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f]"
)
_OPEN, _CLOSE = r"[\[［【]", r"[\]］】]"
_IN_MARKER = r"[\d\s,;^#–\-\u200c-\u200f]"
_MARKER = re.compile(rf"{_OPEN}((?={_IN_MARKER}*?\d){_IN_MARKER}+){_CLOSE}")
_LINK_START = r"(?:(?:https?|ftp)?://|(?<![a-z])(?:www\.|mailto:))"
_IN_LINK = r"[^\s<>\"()\[\]\u3000-\u303f\uff00-\uffef]"
_LINK = re.compile(rf"{_LINK_START}{_IN_LINK}*(?![.,;:!?']){_IN_LINK}", re.IGNORECASE)
_STARTS_BEGUN = "|".join(
    re.escape(start[:length]) for start in ("http:/", "https:/", "ftp:/", "www", "mailto") for length in range(1, 8)
)
# An ending that more text could turn into one of the above, or a line break, which a marker has to stand before.
_UNSETTLED = re.compile(
    rf"(?:{_OPEN}{_IN_MARKER}*|{_LINK_START}{_IN_LINK}*|(?<![a-z])(?:{_STARTS_BEGUN})|:/?|\n\s*)\Z", re.IGNORECASE
)
# `](` makes a Markdown link of what is before it, `]:` a link's definition, and `![` a picture.
_MARKDOWN_JOINT = re.compile(r"(?<=\])(?=[(:])|(?<=!)(?=\[)")


class Sanitizer:
    """Passes text on as it comes, holding back only an ending that the next piece could make harmful."""

    def __init__(self) -> None:
        self._held = ""
        self._last = ""

    @property
    def held(self) -> str:
        """What is held back, as it will read if nothing follows."""
        return _defused(self._held)

    def feed(self, text: str) -> str:
        text = self._held + _UNSEEN.sub("", text)
        unsettled = _UNSETTLED.search(text)
        cut = unsettled.start() if unsettled else len(text)
        self._held = text[cut:]
        return self.insert(_defused(text[:cut]))

    def flush(self) -> str:
        """The words held back. Only for the end, or before an insertion, which keeps them from what follows."""
        words = self._held.rstrip()
        self._held = self._held[len(words) :]
        return self.insert(_defused(words))

    def insert(self, text: str) -> str:
        """Passes on text that is known to be harmless, such as a real marker."""
        parted = _MARKDOWN_JOINT.sub(" ", self._last + text)[len(self._last) :]
        self._last = parted[-1:] or self._last
        return parted


def _defused(text: str) -> str:
    return _LINK.sub(LINK_REMOVED, _MARKER.sub(r"(\1)", text))
