"""The form that an answer has to take: a date for "when", a length for "how long", a definition for "what is"."""

import re

from vidcite.retrieval.plan import Question

_COUNT = (
    r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|"
    r"nine)ty|hundred|thousand|million|billion|half|twice|dozen)\b"
)
_PERIOD = r"(?:second|minute|hour|day|night|week|month|year|decade|centur(?:y|ie))s?\b"
_NUMBER = re.compile(_COUNT, re.IGNORECASE)
_LENGTH = re.compile(
    rf"(?:{_COUNT}|\b(?:an?|one|few|several)\b)[ -]?(?:{_PERIOD}|(?:\w*met(?:er|re)|mile|inche?|page|word|bit)s?\b|"
    r"f(?:oo|ee)t\b|[kcm]?m\b)|\bovernight\b",
    re.IGNORECASE,
)
_DATE = re.compile(
    rf"\b(?:1\d|20)\d\ds?\b|\d:\d\d|\d ?[ap]\.?m\b|\b(?:next|last|this) {_PERIOD}|\b(?:ago|tomorrow|yesterday|noon|"
    r"o'clock|(?:mon|tues|wednes|thurs|fri|satur|sun)days?|january|february|(?-i:March|May)|april|june|july|august|"
    rf"september|october|november|december)\b|\b(?:at|after|every) (?:{_COUNT})",
    re.IGNORECASE,
)
_ASKS_DATE = re.compile(r"^\W*when\b|\b(?:what|which) (?:year|date|day)\b", re.IGNORECASE)
_ASKS_LENGTH = re.compile(r"\bhow long\b", re.IGNORECASE)
_ASKS_MEANING = re.compile(r"what(?: is| are|['’]s) (?:an? )?(?!the\b)((?:[\w-]+ ){0,2}[\w-]+)\W*", re.IGNORECASE)


def number_form(question: Question) -> re.Pattern[str] | None:
    """Finds the kind of number that the question asks for, if it asks for one."""
    if _ASKS_DATE.search(question.subject):
        return _DATE
    if _ASKS_LENGTH.search(question.subject):
        return _LENGTH
    return _NUMBER if question.wants_number else None


def definition_form(question: Question) -> re.Pattern[str] | None:
    """For "What are tides?": finds "Tides are" at the start of a clause, and "is called a tide"."""
    if not (asked := _ASKS_MEANING.fullmatch(question.subject)):
        return None
    name = rf"(?:an? |the )?{re.escape(asked[1].removesuffix('s'))}s?"
    return re.compile(
        rf"(?:^|[:,] ){name} (?:is|are|means|refers to)\b|\b(?:called|known as) {name}(?:[.,;]|$)", re.IGNORECASE
    )
