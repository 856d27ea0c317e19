"""Tells a request for a person from a question that only mentions one. English only."""

import re

HANDED_OVER = "This conversation is now marked as needing a person, and the library's admins can see it."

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
# A whole clause, which "How should I talk to a person who is grieving?" doesn't have.
_ASKS_FOR_A_PERSON = re.compile(
    rf"(?:^|(?<=[.?!,;]))\s*(?:(?:please|just|no|ok|okay|so|now),? )*(?:{'|'.join(_REQUESTS)})"
    r"(?:,? (?:please|now|instead|right now|here))*(?: about [^.?!]*)?\s*(?:[.?!,]+|$)",
    re.IGNORECASE,
)


def without_request_for_a_person(question: str) -> str:
    return _ASKS_FOR_A_PERSON.sub("", question)
