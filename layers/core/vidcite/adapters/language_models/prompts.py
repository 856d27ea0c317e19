"""What every language model is told, whoever serves it."""

import json
from typing import Any

DESCRIBE_FRAME = (
    "This is a frame of a video. Say what it shows in one or two plain sentences, with the words that someone "
    "searching for this scene would use. Describe only what is visible, and reply with the description alone."
)


def with_schema(task: str, schema: dict[str, Any]) -> str:
    return f"{task}\nReply with one JSON object and nothing else. Its schema: {json.dumps(schema)}"
