"""The language model that the settings choose, in each of its roles."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from vidcite.adapters.language_models.openai_server import OpenAiServer
from vidcite.bootstrap.settings import Settings, revealed
from vidcite.domain.dialogue import ChatModel
from vidcite.domain.errors import VidciteError
from vidcite.ports import Catalog, JsonModel, Metric, PictureDescriber

logger = logging.getLogger(__name__)

_MENTIONED = "settings", "unused-key-mentioned"
UNUSED_KEY = (
    "No language model is chosen, so answers are quoted and no text leaves this computer. "
    "To use Claude with your ANTHROPIC_API_KEY, set VIDCITE_ANSWERER=anthropic."
)


@dataclass(frozen=True)
class LanguageModel:
    """Each is None where answers are only quoted."""

    chat: ChatModel | None = None
    json: JsonModel | None = None
    describer: PictureDescriber | None = None


def language_model(settings: Settings, claude_key: Callable[[], str | None], metric: Metric) -> LanguageModel:
    """A provider's key lies in many environments for other programs' sake, so it never chooses a model."""
    match settings.answerer:
        case "anthropic" | "bedrock" as provider:
            from vidcite.adapters.language_models.claude import Claude
            from vidcite.adapters.language_models.claude_chat import ClaudeChat
            from vidcite.adapters.language_models.claude_describer import ClaudeDescriber
            from vidcite.adapters.language_models.claude_json import ClaudeJson

            claude = Claude(provider, settings.claude_model, settings.claude_timeout, claude_key, metric)
            return LanguageModel(ClaudeChat(claude), ClaudeJson(claude), ClaudeDescriber(claude))
        case "openai":
            from vidcite.adapters.language_models.openai_chat import OpenAiChat
            from vidcite.adapters.language_models.openai_describer import OpenAiDescriber
            from vidcite.adapters.language_models.openai_json import OpenAiJson

            server = model_server(settings)
            return LanguageModel(OpenAiChat(server), OpenAiJson(server), OpenAiDescriber(server))
    return LanguageModel()


def mention_unused_key(settings: Settings, catalog: Catalog) -> None:
    """Says how to choose a model, once for all of a home's libraries."""
    if settings.anthropic_api_key and settings.answerer == "auto":
        with suppress(VidciteError):
            if catalog.get(*_MENTIONED) is None and catalog.swap(*_MENTIONED, "true", None):
                logger.warning(UNUSED_KEY)


def model_server(settings: Settings) -> OpenAiServer:
    url, key = revealed(settings.openai_base_url), revealed(settings.openai_api_key)
    return OpenAiServer(url, key, settings.openai_model, settings.openai_context, settings.openai_timeout)
