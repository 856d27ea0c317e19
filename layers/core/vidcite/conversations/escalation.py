"""Tells a request for a person from a question that only mentions one. English only."""

import re

_PERSON = (
    r"(?:(?:an?|the|some|your) )?(?:(?:real|actual|live|human|support|customer) )*"
    r"(?:human(?: being)?|person|agent|operator|representative|someone|somebody|support|staff)(?: else)?"
)
_WISH = (
    r"(?:(?:can|could|may|how do|how can) i|i(?: really| just)?(?: want| need| would like|['’]d like)(?: to)?|let me)"
)
_REACH = (
    r"(?:(?:talk|speak|chat) (?:to|with)|(?:connect|transfer|put) me (?:through |in touch )?(?:to|with)"
    r"|escalate (?:this )?to|get me|give me|contact|(?:get )?help from)"
)
_REQUESTS = (
    rf"(?:(?:{_WISH}|(?:can|could|would) you)(?: please| just| rather)? )?{_REACH} {_PERSON}",
    rf"{_WISH} (?:get |reach )?{_PERSON}(?: to help(?: me)?)?",
    rf"is there {_PERSON} (?:that )?i can (?:talk|speak) (?:to|with)",
    r"(?:a )?(?:real person|live agent|human help|(?:human|agent|person)(?=,? please))",
)
# The request must be a whole clause, so that "How should I talk to a person who is grieving?" is not one.
_ASKS_FOR_A_PERSON = re.compile(
    rf"(?:^|(?<=[.?!,;]))\s*(?:(?:please|just|no|ok|okay|so|now),? )*(?:{'|'.join(_REQUESTS)})"
    r"(?:,? (?:please|now|instead|right now|here))*(?: about [^.?!]*)?\s*(?:[.?!,]+|$)",
    re.IGNORECASE,
)


def asks_for_a_person(question: str) -> bool:
    return _ASKS_FOR_A_PERSON.search(question) is not None


def without_the_request(question: str) -> str:
    """What is left to put to the sources."""
    return _ASKS_FOR_A_PERSON.sub("", question).strip()
