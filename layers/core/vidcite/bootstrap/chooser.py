"""Choosing the language model and the speech settings: what a choice would mean, its trial, and storing it."""

import logging
import os
import re
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from importlib.util import find_spec
from urllib.parse import urlsplit

from vidcite.adapters.fetching.addresses import is_public
from vidcite.adapters.language_models.claude import DEFAULT_MODELS
from vidcite.bootstrap.language_model import UNUSED_KEY, anthropic_url, language_model, model_in_force, model_server
from vidcite.bootstrap.settings import Settings, revealed
from vidcite.bootstrap.stored import SettingsFile, Stored
from vidcite.domain.choices import ModelChoice, ModelPlan, ModelRequest, ModelStatus, SpeechChoice, SpeechStatus
from vidcite.domain.dialogue import Material
from vidcite.domain.errors import (
    AccessDeniedError,
    ConflictError,
    FieldError,
    InvalidInputError,
    StorageError,
    UnavailableError,
)
from vidcite.ports import Progress

logger = logging.getLogger(__name__)

_OPENAI_URL = "https://api.openai.com/v1"
_WHISPER_SIZES = "auto", "tiny", "base", "small", "medium", "large", "turbo"
_MOST_LISTED = 10
_GREETING = "Reply with one word: ready."
_ELSEWHERE = "can be chosen only on the server's own computer. Run `vidcite model use` there."


class Chooser:
    """`given` are the environment's settings. A deployment has no `file`. A `remote` caller is on another computer."""

    def __init__(self, given: Settings, file: SettingsFile | None) -> None:
        self._given, self._file = given, file
        self._progress: float | None = None

    def in_force(self) -> ModelChoice:
        return model_in_force(self._given, self._stored().model)

    def status(self) -> ModelStatus:
        stored, choice = self._stored().model, self.in_force()
        chosen_by = "environment" if self._given.answerer != "auto" else "settings" if stored else "nobody"
        return ModelStatus.model_validate(
            dict(_plan(choice), chosen_by=chosen_by if self._file else "deployment")
            | {"capable": choice.capable, "progress": self._progress}
        )

    def first_offer(self) -> bool:
        if self._file is None or self.status().chosen_by != "nobody" or self._stored().offered:
            return False
        with suppress(StorageError):
            self._file.update(offered=True)
            return True
        return False

    def mention_unused_key(self) -> None:
        if self._given.anthropic_api_key and self.first_offer():
            logger.warning(UNUSED_KEY)

    def plan(self, request: ModelRequest, remote: bool) -> ModelPlan:
        self._writable()
        choice, missing, _ = self._resolve(request, remote)
        return _plan(choice, missing)

    def use(self, request: ModelRequest, remote: bool, progress: Progress) -> None:
        def downloaded(share: float) -> None:
            self._progress = share
            progress("downloading", share)

        file = self._writable()
        choice, _, download = self._resolve(request, remote)
        try:
            if download:
                download(downloaded)
            file.update(model=self._tried(choice))
        finally:
            self._progress = None

    def speech(self) -> SpeechStatus:
        names = set(SpeechChoice.model_fields)
        values = self._stored().under(self._given).model_dump(include=names)
        if self._file is None:
            return SpeechStatus(**values | {"whisper_model": None}, fixed=sorted(names))
        return SpeechStatus(**values, fixed=sorted(names & self._given.model_fields_set))

    def set_speech(self, change: SpeechChoice, remote: bool) -> None:
        file = self._writable()
        if remote and change.whisper_model and _is_path(change.whisper_model):
            raise AccessDeniedError("A folder can be chosen only on the server's own computer.")
        _check_speech(change)
        changed = {
            name: None if value == "auto" else value for name, value in change.model_dump(exclude_unset=True).items()
        }
        file.update(speech=self._stored().speech.model_copy(update=changed))

    def _stored(self) -> Stored:
        return self._file.read() if self._file else Stored()

    def _writable(self) -> SettingsFile:
        if self._file is None:
            raise ConflictError("A deployment's settings are in infra/config.py. Change them there, and deploy again.")
        return self._file

    def _resolve(
        self, request: ModelRequest, remote: bool
    ) -> tuple[ModelChoice, int, Callable[[Callable[[float], None]], None] | None]:
        """The choice, the bytes that it has yet to download, and what downloads them."""
        name = request.name or None
        if not re.fullmatch(r"[!-~]*", request.key or ""):
            raise InvalidInputError("That key holds a space or an unusual character. Copy it again.")
        match request.choice.lower():
            case "quotes":
                choice = ModelChoice()
            case "claude":
                url = anthropic_url()
                key = request.key or revealed(self._given.anthropic_api_key) or self._stored_key(url)
                choice = ModelChoice(provider="claude", name=name or DEFAULT_MODELS["anthropic"], url=url, key=key)
            case "bedrock":
                if find_spec("boto3") is None:
                    raise UnavailableError("Bedrock needs the `aws` extra. Install it.")
                region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
                choice = ModelChoice(provider="bedrock", name=name or DEFAULT_MODELS["bedrock"], region=region)
            case "local":
                from vidcite.adapters.language_models.gguf import find_gguf

                if remote and name and _is_path(name):
                    raise AccessDeniedError(f"A file {_ELSEWHERE}")
                gguf = find_gguf(name)
                choice = ModelChoice(provider="local", name=gguf.path.stem, file=str(gguf.path))
                return choice, gguf.missing_bytes, gguf.download
            case _:
                url = _server_url(request.choice, remote)
                its_own = url == (revealed(self._given.openai_base_url) or _OPENAI_URL).rstrip("/")
                key = request.key or (its_own and revealed(self._given.openai_api_key)) or self._stored_key(url)
                choice = ModelChoice(provider="server", name=name, url=url, key=key)
        return choice, 0, None

    def _stored_key(self, url: str) -> str | None:
        stored = self._stored().model
        return stored.key if stored and stored.url == url else None

    def _tried(self, choice: ModelChoice) -> ModelChoice:
        """Raises UnavailableError unless the model replies. No text of any library is sent."""
        if choice.provider in ("claude", "bedrock"):
            chat = language_model(choice, self._given, lambda: None).chat
            assert chat
            list(chat.begin("Be brief.", ()).reply([Material(_GREETING)], may_call=False))
        elif choice.provider != "quotes":
            from vidcite.adapters.language_models.openai_chat import OpenAiChat
            from vidcite.adapters.language_models.trial import passes_trial

            choice.name = choice.name or _only_model(model_server(choice, self._given).models())
            with closing(server := model_server(choice, self._given)):
                with closing(server.stream([{"role": "user", "content": _GREETING}])) as reply:
                    next(reply, None)
                choice.capable = passes_trial(OpenAiChat(server))
            choice.rejected = sorted(server.rejected)
        return choice


def _plan(choice: ModelChoice, download_bytes: int = 0) -> ModelPlan:
    return ModelPlan(
        provider=choice.provider,
        name=choice.name,
        address=choice.address,
        destination=choice.destination,
        has_key=bool(choice.key),
        download_bytes=download_bytes,
    )


def _check_speech(choice: SpeechChoice) -> None:
    """Whisper's own sizes are downloaded when they are first needed. Any other model is fetched now, to try it."""
    from faster_whisper.tokenizer import _LANGUAGE_CODES

    from vidcite.adapters.speech.whisper_model import whisper_folder

    if choice.language and re.split("[-_]", choice.language.lower())[0] not in (*_LANGUAGE_CODES, "auto"):
        raise FieldError({"language": f"Whisper knows no language {choice.language!r}. Give a code such as en or fr."})
    if choice.whisper_model and choice.whisper_model not in _WHISPER_SIZES:
        whisper_folder(choice.whisper_model)


def _is_path(name: str) -> bool:
    return not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)*(:\w+)?", name) or os.path.exists(name)  # noqa: PTH110 - never raises


def _only_model(names: list[str]) -> str:
    if len(names) != 1:
        raise InvalidInputError(f"Name the model. The server has {', '.join(names[:_MOST_LISTED]) or 'none'}.")
    return names[0]


def _server_url(text: str, remote: bool) -> str:
    """From another computer only https will do: a certificate keeps a public name from being turned inward later."""
    try:
        parts = urlsplit(text)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError
    except ValueError:
        raise InvalidInputError(
            "Choose claude, bedrock, local, quotes, or a server's address, such as http://localhost:11434/v1."
        ) from None
    if remote and not (parts.scheme == "https" and _resolves_publicly(parts.hostname)):
        raise AccessDeniedError(f"An address that is private, unknown or without https {_ELSEWHERE}")
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return parts._replace(path=path, fragment="").geturl()


def _resolves_publicly(host: str) -> bool:
    try:
        return all(is_public(str(found[4][0])) for found in socket.getaddrinfo(host, None))
    except (OSError, ValueError):
        return False
