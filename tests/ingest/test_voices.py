"""Telling voices apart, with the real model."""

from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

from tests.support.captions import write_vtt
from tests.support.media import RATE, SAMPLE, SAMPLE_SCRIPT, spanish, speech, write_recording
from vidcite import ConflictError, Library
from vidcite.bootstrap import LocalCore
from vidcite.domain.evidence import Captions, Cue

SECONDS = 4
LINES = ("Tides rise.", "Buenos días.", "The Moon pulls.", "Water follows.", "La luna atrae.")
VOICES = ["Speaker 1", "Speaker 2", "Speaker 1", "Speaker 1", "Speaker 2"]


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    turns = speech(8.4), spanish(), speech(13), speech(34.4), spanish()[-SECONDS * RATE :]
    sound = np.concatenate([turn[: SECONDS * RATE] for turn in turns])
    return write_recording(tmp_path_factory.mktemp("voices") / "talk.m4a", sound=sound)


@pytest.fixture
def recognised():
    cues = tuple(Cue(text, at * SECONDS, (at + 1) * SECONDS) for at, text in enumerate(LINES))
    with mock.patch.object(LocalCore, "speech", SimpleNamespace(transcribe=lambda *_: Captions(cues, "en"))):
        yield


def speakers(library):
    return [sentence.speaker for sentence in library.transcript("talk")]


def test_recognised_speech_gets_speakers_which_another_recording_does_not_inherit(home, talk, recognised, tmp_path):
    (library := Library()).add(talk)
    assert speakers(library) == VOICES
    library.update(
        library.attach("talk", write_recording(tmp_path / "solo.m4a", sound=speech(8.4, 28.4))), title="talk"
    )
    assert speakers(library) == [None] * len(LINES)


def test_names_follow_into_a_trimmed_recording_in_which_another_voice_comes_first(home, talk, recognised, tmp_path):
    (source,) = (library := Library()).add(talk)
    library.update(source, speakers={"Speaker 1": "Ann", "Speaker 2": "Bo"})
    turns = spanish(), speech(13), speech(34.4), spanish()[-SECONDS * RATE :]
    trimmed = write_recording(tmp_path / "cut.m4a", sound=np.concatenate([turn[: SECONDS * RATE] for turn in turns]))
    cues = tuple(Cue(text, at * SECONDS, (at + 1) * SECONDS) for at, text in enumerate(LINES[1:]))
    with mock.patch.object(LocalCore, "speech", SimpleNamespace(transcribe=lambda *_: Captions(cues, "en"))):
        library.attach(source, trimmed)
    assert speakers(library) == ["Bo", "Ann", "Ann", "Bo"]


def test_a_captioned_recording_gains_speakers_on_request_and_that_can_be_undone(home, talk, tmp_path):
    (library := Library()).add(talk, captions=write_vtt(tmp_path / "talk.vtt", *LINES, seconds=SECONDS))
    assert library.tell_voices_apart("talk") == ["Speaker 1", "Speaker 2"]
    assert speakers(library) == VOICES
    with pytest.raises(ConflictError, match="has speakers already"):
        library.tell_voices_apart("talk")
    library.undo()
    assert speakers(library) == [None] * len(LINES)


def test_one_lecturer_stays_one_voice(home, monkeypatch):
    monkeypatch.setenv("VIDCITE_MAX_KEYFRAMES", "0")
    (source,) = (library := Library()).add(SAMPLE, captions=SAMPLE_SCRIPT)
    assert (library.tell_voices_apart(source), library.corrections()) == ([], [])


def test_a_model_that_is_missing_costs_only_a_notice(home, talk, recognised, tmp_path, monkeypatch):
    monkeypatch.setenv("VIDCITE_SPEAKER_MODEL", str(tmp_path))
    (source,) = (library := Library()).add(talk)
    assert any("voices were not told apart" in notice for notice in source.notices)
    assert speakers(library) == [None] * len(LINES)
