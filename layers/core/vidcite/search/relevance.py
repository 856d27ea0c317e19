"""What a relevance means: when to decline, and the bands of confidence."""

from typing import Literal

ANSWERABLE = 0.3
_MEDIUM = 0.5
_HIGH = 0.7


def band(confidence: float) -> Literal["high", "medium", "low"]:
    return "high" if confidence >= _HIGH else "medium" if confidence >= _MEDIUM else "low"
