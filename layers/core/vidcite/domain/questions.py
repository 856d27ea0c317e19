"""What counts as a question."""

import re
from typing import Annotated

from pydantic import Field

from vidcite.domain.errors import InvalidInputError, LimitExceededError
from vidcite.domain.limits import MAX_QUESTION_CHARS

QuestionText = Annotated[str, Field(max_length=MAX_QUESTION_CHARS)]
_NOT_TEXT = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufeff\u200b]")


def check_question(question: str) -> str:
    """The question as it is searched and stored."""
    if len(question) > MAX_QUESTION_CHARS:
        raise LimitExceededError(f"The question has {len(question):,} characters. Keep it to {MAX_QUESTION_CHARS:,}.")
    if not (checked := _NOT_TEXT.sub("", question).strip()):
        raise InvalidInputError("The question is empty. Write what you want to know.")
    return checked
