"""A library's vocabulary as a custom vocabulary of Amazon Transcribe. Speech is still transcribed if that fails."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from botocore.exceptions import ClientError

from vidcite.adapters.aws.errors import code_of

if TYPE_CHECKING:
    from mypy_boto3_transcribe import TranscribeServiceClient

logger = logging.getLogger(__name__)

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")  # A digit or a space in a phrase fails the whole vocabulary.
_MOST_WORDS = 300
_LONGEST_WAIT = timedelta(minutes=15)
_IN_USE = timedelta(days=1)  # A queued job may still need an older one. An account holds 100.


@dataclass(frozen=True)
class Vocabularies:
    client: "TranscribeServiceClient"
    prefix: str

    def settings(self, library: str, vocabulary: Sequence[str], language: Any) -> dict[str, str] | None:
        """What a job adds to its settings. None while the vocabulary is being made, which takes minutes."""
        words = (word for term in vocabulary for word in _WORD.findall(term) if len(word) > 1)
        phrases = sorted(
            [*dict.fromkeys(w for w in words if w.isascii() or not language.startswith("en-"))][:_MOST_WORDS]
        )
        if not phrases:
            return {}
        family = f"{self.prefix}-{_digest(library)}-"
        name = family + _digest(" ".join([language, *phrases]))
        try:
            stored = self.client.list_vocabularies(NameContains=family, MaxResults=100)["Vocabularies"]
            now, found = datetime.now(UTC), next((each for each in stored if each["VocabularyName"] == name), None)
            if found is None:
                for each in sorted(stored, key=lambda each: each["LastModifiedTime"])[:-1]:
                    if each["LastModifiedTime"] < now - _IN_USE:
                        self.client.delete_vocabulary(VocabularyName=each["VocabularyName"])
                self.client.create_vocabulary(VocabularyName=name, LanguageCode=language, Phrases=phrases)
                return None
        except ClientError as error:
            if code_of(error) == "ConflictException":  # Another job is making it.
                return None
            logger.warning("Transcribing without the library's vocabulary: %s", error)
            return {}
        if found["VocabularyState"] == "PENDING" and found["LastModifiedTime"] > now - _LONGEST_WAIT:
            return None
        return {"VocabularyName": name} if found["VocabularyState"] == "READY" else {}


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:12]
