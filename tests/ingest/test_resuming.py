"""An `add` that is killed goes on from the last window that Whisper heard."""

import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from uuid import uuid4

import numpy as np
import pytest

from tests.support.media import RATE, SAMPLE_SCRIPT, silence, speech, write_recording
from vidcite import Library
from vidcite.adapters.local.blobs import FolderBlobs
from vidcite.adapters.speech import whisper
from vidcite.adapters.speech.whisper_decoding import HeardWindow
from vidcite.adapters.speech.whisper_model import whisper_folder
from vidcite.domain.sources import IngestJob
from vidcite.ports import ignore

# With one window at a time, the second is still being heard when the first is stored.
ADD = """
from vidcite.adapters.speech import whisper
from vidcite.cli import main
whisper._WORKERS = 1
main()
"""


@pytest.fixture
def heard(monkeypatch):
    """The start of each window that Whisper hears in this process."""
    starts, real = [], whisper.hear
    monkeypatch.setattr(
        whisper, "hear", lambda model, run, *more: starts.append(run.window.real_time(0)) or real(model, run, *more)
    )
    return starts


def test_a_killed_add_hears_only_the_rest_and_leaves_nothing_behind(tmp_path, home, monkeypatch, heard):
    monkeypatch.setenv("VIDCITE_WHISPER_MODEL", "tiny")
    monkeypatch.setenv("VIDCITE_SPEAKER_MODEL", "none")
    write_recording(path := tmp_path / "talk.mp4", (), speech(0, 34))
    with subprocess.Popen([sys.executable, "-c", ADD, "add", path], stderr=subprocess.PIPE, text=True) as adding:
        while adding.poll() is None and not list(home.glob("blobs/sources/*/*/checkpoints/*/*.json")):
            time.sleep(0.01)
        adding.kill()
        assert "note: Whisper runs on the " in adding.stderr.read()
    library = Library()
    assert (library.sources(), library.check().problems) == ([], [])

    (source,) = library.add(path)
    assert [start > 24 for start in heard] == [True]
    assert (list(home.rglob("checkpoints")), library.check().problems) == ([], [])

    resumed = library.transcript(source)
    library.remove(source)
    (unbroken,) = library.add(path)
    assert (len(heard), resumed) == (3, library.transcript(unbroken))
    assert (source.language, source.notices) == (unbroken.language, unbroken.notices)


def test_checkpoints_are_no_problem_beside_a_live_version_and_go_if_captions_are_given_instead(
    tmp_path, home, monkeypatch
):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setenv("VIDCITE_WHISPER_MODEL", "tiny")
    monkeypatch.setenv("VIDCITE_MAX_KEYFRAMES", "0")
    library = Library()
    write_recording(path := tmp_path / "talk.mp4", (), silence(1))
    (source,) = library.add(path)
    write_recording(path, (), speech(0, 4))
    with monkeypatch.context() as patched:
        patched.setattr(whisper, "missed_notices", interrupt)
        with pytest.raises(KeyboardInterrupt):
            library.attach(source, path)
    assert (len(list(home.rglob("checkpoints/*/*.json"))), library.check().problems) == (1, [])
    library.add(path, captions=SAMPLE_SCRIPT)
    assert list(home.rglob("checkpoints")) == []


@dataclass
class Sound:
    samples: np.ndarray

    @property
    def duration(self):
        return len(self.samples) / RATE

    def blocks(self):
        return iter([self.samples])


def test_a_window_is_heard_again_if_anything_that_bears_on_its_words_has_changed(tmp_path, monkeypatch):
    """Which words are heard is no concern of this test."""
    calls = []
    monkeypatch.setattr(whisper.WhisperSpeech, "_hear", lambda *_: calls.append(1) or HeardWindow("en", []))
    blobs, source_id = FolderBlobs(tmp_path / "blobs", None), uuid4()
    own = shutil.copytree(whisper_folder("tiny"), tmp_path / "own")

    def hears(model=str(own), language=None, words=(), version="a-b", end=4, progress=ignore):
        calls.clear()
        job = IngestJob(library="default", source_id=source_id, version=version)
        whisper.WhisperSpeech(model, language, "cpu", blobs).transcribe(Sound(speech(0, end)), job, progress, words)
        return bool(calls)

    stages = []
    assert (hears(), hears(progress=lambda *told: stages.append(told))) == (True, False)
    assert (stages[0], ("Resuming", 1) in stages, stages[-1]) == (("Resuming", 0), True, ("Transcribing", 1))
    for change in {"model": "tiny"}, {"language": "en"}, {"words": ["Fundy"]}, {"version": "c-b"}, {"end": 3}:
        assert hears(**change), change
    for blob in list(blobs.list("sources/")):
        blobs.put(blob.key, b'{"language": ')
    assert (hears(), hears()) == (True, False)
    (own / "model.bin").touch()
    assert hears()
