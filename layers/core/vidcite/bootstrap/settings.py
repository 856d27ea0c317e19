"""Every setting, read from VIDCITE_* variables."""

import hashlib
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from vidcite.domain.errors import InvalidInputError

_Names = Annotated[
    tuple[str, ...],
    NoDecode,
    BeforeValidator(lambda value: value.replace(",", " ").split() if isinstance(value, str) else value),
]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="VIDCITE_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("vidcite"))
    backend: Literal["local", "aws"] = "local"
    stack: str | None = None

    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    reranker_model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    reader_model: str = "deepset/tinyroberta-squad2"
    entailment_model: str = "cross-encoder/nli-deberta-v3-xsmall"
    whisper_model: str = "auto"
    whisper_device: Literal["auto", "cpu", "cuda"] = "auto"
    speaker_model: str = "onnx-community/pyannote-segmentation-3.0"
    language: str | None = None
    caption_languages: _Names = ("en",)
    max_keyframes: int = Field(default=300, ge=0, le=5000)
    describe_frames: int = Field(default=0, ge=0)

    answerer: Literal["auto", "extractive", "anthropic", "bedrock", "openai"] = "auto"
    claude_model: str | None = None
    claude_timeout: float = Field(default=60, gt=0)
    anthropic_api_key: SecretStr | None = Field(default=None, validation_alias="ANTHROPIC_API_KEY")
    openai_base_url: SecretStr | None = Field(default=None, validation_alias="OPENAI_BASE_URL")  # May hold a password.
    openai_api_key: SecretStr | None = Field(default=None, validation_alias="OPENAI_API_KEY")
    openai_model: str | None = None
    openai_context: int | None = Field(default=None, ge=1024)
    openai_timeout: float = Field(default=120, gt=0)  # A laptop's processor can take a minute to read a prompt.

    youtube_proxy: SecretStr | None = None
    youtube_timeout: float = Field(default=20, gt=0)

    download_timeout: float = Field(default=3600, gt=0)
    fetch_private_addresses: bool = False

    link_seconds: int = Field(default=3600, ge=1, le=7 * 86400)
    cache_seconds: int = Field(default=3600, ge=0)
    clip_days: float = Field(default=7, ge=0)
    rate_limit: int = Field(default=120, ge=1)
    public_url: str | None = None

    def fingerprint(self) -> str:
        """The same in two processes that would answer alike: one release, and one value for each setting."""
        values = self.model_dump(exclude={"home", "clip_days", "rate_limit", "public_url"}).values()
        chosen = "embedding_model" in self.model_fields_set  # If not, each library has its own.
        plain = [revealed(value) if isinstance(value, SecretStr) else value for value in values]
        return hashlib.sha256(repr([version("vidcite"), chosen, *plain]).encode()).hexdigest()


def read_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**overrides)
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidInputError(f"VIDCITE_{str(first['loc'][0]).upper()} can't be used: {first['msg']}.") from None


def revealed(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None
