"""The language model that the settings choose. A server of the user's own is asked what it has."""

from collections.abc import Iterator
from contextlib import suppress

from vidcite.bootstrap.language_model import UNUSED_KEY, language_model, model_server
from vidcite.bootstrap.settings import Settings, read_settings
from vidcite.doctor.findings import Finding
from vidcite.domain.errors import InvalidInputError, UnavailableError
from vidcite.ports import ignore

_NAME = "Language model"
_MOST_LISTED = 10


def check_language_model() -> Iterator[Finding]:
    with suppress(InvalidInputError):  # The check of the settings reports it.
        yield _chosen(read_settings())


def _chosen(settings: Settings) -> Finding:
    if settings.answerer == "openai":
        return _server(settings)
    if answerer := language_model(settings, lambda: None, ignore).chat:
        return Finding(_NAME, "ok", f"{answerer.model} is chosen. It was not called.")
    if settings.openai_model:
        return Finding(_NAME, "warning", f"{settings.openai_model} isn't used. Set VIDCITE_ANSWERER=openai.")
    if settings.anthropic_api_key and settings.answerer == "auto":
        return Finding(_NAME, "ok", UNUSED_KEY)
    return Finding(_NAME, "ok", "None is chosen, so answers are quoted. VIDCITE_ANSWERER chooses one.")


def _server(settings: Settings) -> Finding:
    server = model_server(settings)
    try:
        names, context = server.models(), server.context
    except UnavailableError as error:
        return Finding(_NAME, "failed", f"{server.address}: {error}" if server.address else str(error))
    offered = f"{server.address} has {', '.join(names[:_MOST_LISTED]) or 'no model'}"
    if not server.model:
        return Finding(_NAME, "failed", f"{offered}. Set VIDCITE_OPENAI_MODEL.")
    if not {server.model, f"{server.model}:latest"} & set(names):  # A server with one model may answer to any name.
        return Finding(_NAME, "warning", f"{offered}, but lists no {server.model}. Check VIDCITE_OPENAI_MODEL.")
    return Finding(_NAME, "ok", f"{server.address} has {server.model}. It is given up to {context} tokens.")
