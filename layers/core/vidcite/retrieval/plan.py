"""Reading a question: what it is about, apart from how it is asked."""

import re
from dataclasses import dataclass

from vidcite.text.terms import runs, terms, words

SOURCE_NOUN = (
    r"(?:videos?|recordings?|lectures?|talks?|meetings?|tutorials?|podcasts?|episodes?|clips?|documents?|papers?|"
    r"presentations?|lessons?|transcripts?|sources?|audio|calls?|pdfs?|files?|library|slides?)"
)
_SAYING = (
    r"(?:say|said|think|talk|discuss|mention|explain|recommend|suggest|propose|decide|conclude|agree|disagree|tell us)"
)
# "What did Ada say about": the name may be a speaker's, and is no part of the subject.
_ATTRIBUTION = re.compile(
    rf"^\W*(?:what|why|how|where|when) (?:did|does|do) (?P<who>(?:(?!(?:i|you|we)\b)\S+ ){{1,7}}?)"
    rf"{_SAYING}\b(?: (?:about|of|on|with|that)\b)?",
    re.IGNORECASE,
)
_FRAMING = re.compile(
    r"^\W*\d+[.)] |\b(?:summari[sz]e|(?:can|could) you (?:please )?(?:tell me|explain|show me)|tell me|^explain|"
    r"(?:the )?(?:discussions?|presentations?|conclusions?|opinions?|summary|part) (?:about|on|of)|"
    r"(?:when|while) (?:discussing|talking about|presenting)|(?:is|was) (?:said|mentioned|discussed) about|"
    rf"(?:in|according to) (?:the|this|these|my) {SOURCE_NOUN}(?=\s*[,?.]|$)|is it possible to|is there a way to)\b",
    re.IGNORECASE,
)
_NOBODY = frozenset(terms("group team members speaker presenter lecturer narrator author people video lecture"))
_ASKS = re.compile(r"[?？؟]|\b(?:how|what|why|where|which|when|who|can|is it|is there|does|do i)\b", re.IGNORECASE)
_SUMMARY = re.compile(r"\b(?:summari[sz]e|summary|overview)\b", re.IGNORECASE)
_WANTS_NUMBER = re.compile(
    r"\bhow (?:many|much|long|heavy|old|far|big|large|tall|high|deep|fast|often|hot|cold|wide)\b|"
    r"\b(?:what|which) (?:year|time|date|day|temperature|percent\w*)\b|\b(?:price|cost|weigh|weight|mass|budget)\b",
    re.IGNORECASE,
)
_HEADING_WORDS = 8  # A query this short that asks nothing is a topic's name.


@dataclass(frozen=True, slots=True)
class Question:
    subject: str
    """The question without its framing. This is what is embedded."""
    terms: tuple[str, ...]
    """Of the subject, each once."""
    pairs: tuple[str, ...]
    words: tuple[str, ...]
    """Of the whole question, as typed."""
    attributed: tuple[str, ...]
    """The terms of whoever is said to have spoken."""
    broad: bool
    """It names a topic or asks for a summary, and so wants all that is said on it."""
    wants_number: bool


def read_question(text: str) -> Question:
    text = " ".join(text.split())
    attribution = _ATTRIBUTION.match(text)
    subject = " ".join(_FRAMING.sub(" ", text[attribution.end() :] if attribution else text).split())
    if not terms(subject):
        subject, attribution = text, None
    its_terms, its_words = terms(subject), words(text)
    return Question(
        subject=subject,
        terms=tuple(dict.fromkeys(its_terms)),
        pairs=tuple(dict.fromkeys(runs(its_terms, 2))),
        words=tuple(its_words),
        attributed=tuple(term for term in terms(attribution["who"]) if term not in _NOBODY) if attribution else (),
        broad=bool(_SUMMARY.search(text)) or (len(its_words) <= _HEADING_WORDS and not _ASKS.search(text)),
        wants_number=bool(_WANTS_NUMBER.search(text)),
    )
