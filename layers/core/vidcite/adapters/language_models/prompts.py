"""What every language model is told, whoever serves it."""

import json
import re
from typing import Any

from vidcite.domain.answers import Turn
from vidcite.domain.sources import SourceRecord

DESCRIBE_FRAME = (
    "This is a frame of a video. Say what it shows in one or two plain sentences, with the words that someone "
    "searching for this scene would use. Describe only what is visible, and reply with the description alone."
)
_MARKER = re.compile(r" ?\[\d+\]")


def source_heading(source: SourceRecord) -> str:
    day = source.recorded_at
    return f"{source.title} (recorded {day:%Y-%m-%d})" if day else source.title


def earlier_answer(turn: Turn) -> str:
    """Without its markers, which a model would imitate."""
    return _MARKER.sub("", turn.answer)


def with_schema(task: str, schema: dict[str, Any]) -> str:
    return f"{task}\nReply with one JSON object and nothing else. Its schema: {json.dumps(schema)}"
