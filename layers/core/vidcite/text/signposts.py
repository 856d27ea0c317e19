"""Signposts: the words with which an English speaker turns to a new topic, or carries on with the old one."""

import re

_NOT_A_WORD = re.compile(r"[^\w']+")
_FILLER = re.compile(r"\b(?:um|uh|er|erm|mm|hmm) ")
_OPENING_WORDS = 16  # A signpost further into a sentence is seldom about the talk itself.

_LET_US = r"(?:let's|let us|let me|(?:i|we)(?:'d like to| would like to| want to|'ll| will|'re going to|'m going to))"
_ORDINAL = r"(?:next|last|final|second|third|fourth|fifth|another|one more)"
_PART = (
    r"(?:topic|thing|point|part|section|item|step|example|question|idea|note|piece|type|kind|way|case|problem|"
    r"subject|chapter|tip|trick|reason|method|approach|technique|feature|issue|slide|presentation)"
)

# Each group counts once. The weights order them by how seldom they occur inside a topic.
_SIGNPOSTS = [
    (
        1.0,
        rf"\b(?:(?:move|moving|moves) on|(?:brings|leads|takes) (?:us|me|you) to|(?:switch|shift|change)\w* gears|"
        rf"turn(?:ing)? (?:back |now |our attention )?to|(?:step|zoom\w*) (?:back|out)|back up|"
        rf"to (?:sum|wrap|finish|close|conclude|recap|summari[sz]e|start|begin|kick)|in (?:summary|conclusion|closing)|"
        rf"before (?:we|i|that|moving|going|getting|diving)|now that (?:we|you)|first things first|next up|"
        rf"with (?:all )?(?:of )?(?:that|this) (?:said|in mind|out of|as|we|let's|in place)|armed with|by the way|"
        rf"(?:next|this) (?:video|lecture|lesson|time|week)|thanks? (?:you )?(?:for|to)|(?:that|this) concludes|"
        rf"{_ORDINAL} (?:\w+ )?{_PART}|on the (?:topic|subject) of|speaking of|so far|at this point)\b",
    ),
    (
        0.8,
        rf"\b{_LET_US} (?:\w+ ){{0,2}}(?:talk|look|take|start|begin|turn|go|get|dive|dig|jump|discuss|show|try|"
        rf"consider|introduce|tackle|cover|see|think|switch|explain|walk)\b",
    ),
    (0.7, r"^(?:(?:and|so|but|oh) )?(?:now|okay|ok|alright|all right|anyway|next|finally|lastly|first|second|third)\b"),
    (0.3, r"^(?:so|but|to|the|as|for|with|let's|what|why|how)\b"),
    (
        -0.6,
        r"^(?:and )?(?:because|which|or|that|that's|it|it's|they|then|also|since|otherwise|i mean|in other words)\b",
    ),
]
_PATTERNS = [(weight, re.compile(pattern)) for weight, pattern in _SIGNPOSTS]


def signpost_strength(text: str) -> float:
    """About 1 for a clear turn, 0 for no sign, and less for words that lean on the sentence before."""
    words = _FILLER.sub("", _NOT_A_WORD.sub(" ", text[:300].lower().replace("’", "'"))).split()
    opening = " ".join(words[:_OPENING_WORDS])
    return sum(weight for weight, pattern in _PATTERNS if pattern.search(opening))
