"""Claude as the JsonModel: structured output over material that is sent with prompt caching."""

from typing import TYPE_CHECKING, Any

from vidcite.adapters.language_models.claude import Claude, require_finished
from vidcite.adapters.language_models.prompts import with_schema
from vidcite.ports import Capacity

if TYPE_CHECKING:
    from anthropic.types import OutputConfigParam

_MAX_TOKENS = 32_000  # Thinking included.
_MATERIAL_BYTES = 240_000  # Four hours of English, and under 100,000 tokens in any script.
_CALLS_AT_ONCE = 6  # The longest document's parts then fit one Lambda call.


class ClaudeJson:
    def __init__(self, claude: Claude) -> None:
        self._claude = claude
        self.model = claude.model
        self.capacity = Capacity(_MATERIAL_BYTES, _CALLS_AT_ONCE, claude.timeout)

    def write_json(
        self, instructions: str, material: str, task: str, schema: dict[str, Any], timeout_factor: float
    ) -> str:
        from anthropic import BadRequestError, transform_schema

        with self._claude.calling(timeout_factor) as client:

            def write(task: str, output: "OutputConfigParam") -> str:
                with client.messages.stream(
                    model=self._claude.model,
                    max_tokens=_MAX_TOKENS,
                    system=instructions,
                    messages=[
                        {
                            "role": "user",
                            "content": [
                                {"type": "text", "text": material, "cache_control": {"type": "ephemeral"}},
                                {"type": "text", "text": task},
                            ],
                        }
                    ],
                    output_config=self._claude.low_effort | output,
                ) as stream:
                    message = stream.get_final_message()
                require_finished(message.stop_reason)
                return "".join(each.text for each in message.content if each.type == "text")

            try:  # Claude takes no bounds in a schema, so the SDK moves them into descriptions.
                return write(task, {"format": {"type": "json_schema", "schema": transform_schema(schema)}})
            except BadRequestError:  # Bedrock can lack structured output for months after a model's release.
                return write(with_schema(task, schema), {})
