"""Claude's description of a picture that holds no text, so that search can find it."""

import base64

from vidcite.adapters.language_models.claude import Claude, require_finished
from vidcite.adapters.language_models.prompts import DESCRIBE_FRAME

_MAX_TOKENS = 1024  # Thinking counts too.


class ClaudeDescriber:
    def __init__(self, claude: Claude) -> None:
        self._claude = claude

    def describe(self, picture: bytes) -> str:
        data = base64.b64encode(picture).decode()
        with self._claude.calling() as client:
            message = client.messages.create(
                model=self._claude.model,
                max_tokens=_MAX_TOKENS,
                output_config=self._claude.low_effort,
                messages=[
                    {
                        "role": "user",
                        "content": [
                            {"type": "image", "source": {"type": "base64", "media_type": "image/jpeg", "data": data}},
                            {"type": "text", "text": DESCRIBE_FRAME},
                        ],
                    }
                ],
            )
            require_finished(message.stop_reason)
            return " ".join("".join(block.text for block in message.content if block.type == "text").split())
