"""The laptop's models keep the contracts that the AWS services keep."""

import pytest

from tests.contracts.picture_reader import PictureReaderContract
from tests.contracts.speech import SpeechContract
from vidcite.adapters.ocr import RapidOcrReader
from vidcite.adapters.speech.whisper import WhisperSpeech


class TestWhisper(SpeechContract):
    @pytest.fixture
    def speech(self):
        return WhisperSpeech("tiny", None)


class TestRapidOcr(PictureReaderContract):
    @pytest.fixture(scope="class")
    @classmethod
    def reader(cls):
        return RapidOcrReader()
