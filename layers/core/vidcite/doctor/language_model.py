"""The language model that the settings choose. A server of the user's own is asked what it has."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from vidcite.bootstrap import LocalCore
from vidcite.bootstrap.language_model import UNUSED_KEY, model_server
from vidcite.bootstrap.settings import Settings, read_settings
from vidcite.doctor.findings import Finding
from vidcite.domain.choices import ModelChoice
from vidcite.domain.errors import InvalidInputError, UnavailableError

_NAME = "Language model"
_MOST_LISTED = 10


def check_language_model() -> Iterator[Finding]:
    with suppress(InvalidInputError):  # The check of the settings reports it.
        core = LocalCore(read_settings())
        yield _chosen(core.chooser.in_force(), core.settings)


def _chosen(choice: ModelChoice, settings: Settings) -> Finding:
    if choice.provider == "server":
        return _server(choice, settings)
    if choice.file and not Path(choice.file).is_file():
        return Finding(_NAME, "failed", f"{choice.file} is gone. Run `vidcite model use local` again.")
    if choice.provider != "quotes":
        return Finding(_NAME, "ok", f"{choice.name} is chosen. It was not called.")
    if settings.openai_model:
        return Finding(_NAME, "warning", f"{settings.openai_model} isn't used. Choose it with `vidcite model use URL`.")
    if settings.anthropic_api_key and settings.answerer == "auto":
        return Finding(_NAME, "ok", UNUSED_KEY)
    return Finding(_NAME, "ok", "None is chosen, so answers are quoted. `vidcite model use` chooses one.")


def _server(choice: ModelChoice, settings: Settings) -> Finding:
    server = model_server(choice, settings)
    try:
        names, context = server.models(), server.context
    except UnavailableError as error:
        return Finding(_NAME, "failed", f"{choice.address}: {error}" if choice.address else str(error))
    offered = f"{choice.address} has {', '.join(names[:_MOST_LISTED]) or 'no model'}"
    if not server.model:
        return Finding(_NAME, "failed", f"{offered}. Set VIDCITE_OPENAI_MODEL.")
    if not {server.model, f"{server.model}:latest"} & set(names):  # A server with one model may answer to any name.
        return Finding(_NAME, "warning", f"{offered}, but lists no {server.model}. Check its name.")
    return Finding(_NAME, "ok", f"{choice.address} has {server.model}. It is given up to {context} tokens.")
