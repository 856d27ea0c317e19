"""The English rules for reading a question. They tell what kind of thing is asked; the models find the answer."""

import re

from vidcite.text.terms import terms, words


def _terms(listed: str) -> frozenset[str]:
    return frozenset(terms(listed))


RECORDING_NOUNS = _terms("video recording lecture talk meeting podcast episode clip audio call speaker tutorial")
DOCUMENT_NOUNS = _terms("document paper pdf")
SOURCE_NOUNS = (
    RECORDING_NOUNS | DOCUMENT_NOUNS | _terms("presentation lesson transcript source file library slide content")
)
DETERMINERS = frozenset("the this that these those my our all each".split())
"""With one of these, "files" means the sources. Without, it is a subject like any other."""

EVERYTHING = frozenset("all everything library".split())

GIST = _terms(
    "summary summarise summarize sum overview rundown gist recap outline tl dr tldr takeaway topic subject "
    "point idea theme message"
)
TELLING = _terms("cover discuss say said happen teach taught show contain describe explain tell mention")
SEEING = _terms("show shown see screen slide written")
FILLER = _terms(
    "main mainly key short brief briefly quick whole entire everything mostly give write provide list want need up "
    "few one two three four five word sentence bullet go mark"
)
PROMPTS = _terms(
    "continue detail elaborate exactly example expand explain further go happen important mean more next one "
    "reason say simply sure tell true"
)
"""They ask for more, without saying of what."""

PLEASANTRIES = _terms("thanks thank hello hi hey bye goodbye cheers great cool nice perfect OK")

ASKING_WORDS = frozenset("how what why where which when who whom whose".split())
AUXILIARIES = frozenset("am is are was were do does did can could should would will has have".split())
PAST = frozenset("did was were had".split())
PRONOUNS = frozenset("it its they them their he him his she her those these that this ones".split())

# "whats" and "doesnt" would pass for terms that no source has.
LACKS_APOSTROPHE = re.compile(
    r"\b(?:(?:what|when|where|who|why|how|that|there)(?=s\b)|(?:do|does|did|is|are|was|were|has|have|ca|wo)n(?=t\b))",
    re.IGNORECASE,
)

# "What did Ada say about": the name may be a speaker's, and is no part of the subject.
ATTRIBUTION = re.compile(
    r"^\W*(?:what|why|how|where|when) (?:did|does|do) (?P<who>(?:(?!(?:i|you|we)\b)\S+ ){1,7}?)"
    r"(?:say|said|think|talk|discuss|mention|explain|recommend|suggest|propose|decide|conclude|agree|disagree|tell us)"
    r"\b(?: (?:about|of|on|with|that)\b)?",
    re.IGNORECASE,
)
SAID_ABOUT = re.compile(r"^\W*what (?P<who>)(?:is|was) (?:said|mentioned|discussed) about\b", re.IGNORECASE)
NOBODY = SOURCE_NOUNS | _terms(
    "group team members presenter lecturer narrator author people guest host anyone anybody someone"
)
FRAMING = re.compile(
    r"^\W*\d+[.)] |\b(?:summari[sz]e|(?:can|could) you (?:please )?(?:tell me|explain|show me)|tell me|^explain|"
    r"(?:the )?(?:discussions?|presentations?|conclusions?|opinions?|summary|part) (?:about|on|of)|"
    r"(?:when|while) (?:discussing|talking about|presenting)|"
    r"(?:in|according to) (?:this|these|my) \w+(?=\s*[,?.]|$)|is it possible to|is there a way to)\b",
    re.IGNORECASE,
)
_ASKS = r"(?:where|when|how often|how many times|in (?:which|what) \w+)(?: else)?"
_PLACE = r"(?: anywhere| at all)?(?: (?:in|across) (?:all )?(?:the|this|these|my|our) \w+)?[\s?.!]*"
MENTIONS = [
    re.compile(rf"(?:please |can you )*{form}{_PLACE}", re.IGNORECASE)
    for form in (
        rf"(?:{_ASKS} )?(?:is|are|was|were) (?P<term>.+?) (?:ever )?(?:mentioned|said|named|brought up|referred to)",
        rf"(?:{_ASKS} )?(?:does|do|did) (?P<term>.+?) (?:ever )?(?:come up|get mentioned)",
        rf"(?:{_ASKS} )?(?:does|do|did) (?P<who>(?:\S+ ){{1,3}}?)(?:ever )?(?:mention|bring up) (?P<term>.+?)",
        r"(?:who|(?:which|what) \w+) mention(?:s|ed)? (?P<term>.+?)",
        r"(?:(?:find|list|show|give|count)(?: me)? )?(?:every |each |any |all )?(?:the )?"
        r"(?:mentions? of|occurrences? of|references? to) (?P<term>.+?)",
    )
]
"""Whole questions that ask where some words come up."""

WANTS_NUMBER = re.compile(
    r"\bhow (?:many|much|long|old|big|far|fast|often)\b|\bwhat (?:percent\w*|share|year|age)\b", re.IGNORECASE
)
TIME = re.compile(
    r"\b(?:at|around|near|from) (?:about |around |the )?(?:(?:minute )?(?P<clock>\d{1,3}(?::[0-5]\d){1,2})|"
    r"(?P<seconds>\d{1,5})[ -]seconds?|(?P<minutes>\d{1,3})[ -]min(?:ute)?s?|minute (?P<minute>\d{1,3}))\b",
    re.IGNORECASE,
)

# They ask for a part of a source's notes.
ACTION_ITEMS = re.compile(r"\b(?:action[ -](?:items?|points?)|to-?dos|to-?do list)\b", re.IGNORECASE)
DECISIONS = re.compile(r"\b(?:decisions|decided?)\b", re.IGNORECASE)
SUMMARY = re.compile(r"\b(?:summar\w+|recap|tl;?dr|takeaways|(?:key|main) points)\b", re.IGNORECASE)
AROUND_NOTES = _terms("agree assign came come made make owner own reach take taken show")

LEANS_BACK = re.compile(
    r"\W*(?:(?:and|so|but|well),? )?(?:it|its|they|their|he|she|that|this|these|those|which|because)\b", re.IGNORECASE
)
"""Starts a sentence that needs the one before it."""


def is_question(sentence: str) -> bool:
    """It asks something. "It weighs fifteen kilos, right?" doesn't."""
    return sentence.endswith("?") and not (ASKING_WORDS | AUXILIARIES).isdisjoint(words(sentence)[:3])
