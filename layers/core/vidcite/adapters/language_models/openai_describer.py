"""A description of a picture that holds no text, by a model on an OpenAI-compatible server."""

import base64
from typing import TYPE_CHECKING

from vidcite.adapters.language_models.openai_server import OpenAiServer
from vidcite.adapters.language_models.prompts import DESCRIBE_FRAME
from vidcite.adapters.language_models.thinking import whole_reply
from vidcite.domain.errors import UnavailableError

if TYPE_CHECKING:
    from openai.types.chat import ChatCompletionUserMessageParam

_BLIND = "NO PICTURE"  # Some servers drop a picture silently, and the model would then make one up.


class OpenAiDescriber:
    def __init__(self, server: OpenAiServer) -> None:
        self._server = server

    def describe(self, picture: bytes) -> str:
        from vidcite.adapters.language_models.openai_failures import CANNOT_SEE

        url = f"data:image/jpeg;base64,{base64.b64encode(picture).decode()}"
        asking: ChatCompletionUserMessageParam = {
            "role": "user",
            "content": [
                {
                    "type": "image_url",
                    "image_url": {"url": url},
                },
                {"type": "text", "text": f"{DESCRIBE_FRAME} If you were given no picture, reply: {_BLIND}"},
            ],
        }
        description = " ".join(whole_reply(self._server.write([asking])).split())
        if _BLIND in description:
            raise UnavailableError(CANNOT_SEE)
        if not description:
            raise UnavailableError("The model's reply was empty.")
        return description
