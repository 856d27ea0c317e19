"""Speech by Amazon Transcribe."""

import socket
import tempfile
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from uuid import uuid4

import boto3
import numpy as np
import pytest

from tests.contracts.speech import Samples, SpeechContract, heard, new_job
from tests.support import media
from tests.support.aws_models import Refusal
from vidcite.adapters.aws.speech import RESULTS, TranscribeSpeech
from vidcite.domain.errors import InvalidInputError, LimitExceededError, TransientError, UnavailableError
from vidcite.domain.evidence import Captions, Cue
from vidcite.ingest.alignment import check_captions
from vidcite.ingest.captions import read_captions
from vidcite.ingest.recognition import recognise
from vidcite.ports import ignore

pytestmark = pytest.mark.xdist_group("aws")

ROLE = "arn:aws:iam::123456789012:role/transcribe"
TALK = media.tone(4)


@pytest.fixture
def speech(account, blobs):
    return TranscribeSpeech(account.client("transcribe"), blobs, ROLE, "vidcite-dev", None, read_captions)


def started(aws):
    return [job["request"] for job in aws.transcribe.jobs.values()]


def refuse(aws, operation, refusal):
    def intercept(call, forward):
        if call.operation == operation:
            raise refusal
        return forward()

    aws.intercept = intercept


class TestContract(SpeechContract):
    pass


def test_one_job_detects_the_language_tells_speakers_apart_and_may_queue(speech, aws):
    aws.transcribe.polls = 4
    aws.transcribe.cues = [Cue("Why?", 0, 1, "spk_0"), Cue("The Moon.", 2, 3, "spk_1")]
    captions = heard(speech, TALK, job := new_job())
    (request,) = started(aws)
    assert request["TranscriptionJobName"] == f"vidcite-dev-{job.attempt}"
    assert request["IdentifyMultipleLanguages"] is request["Settings"]["ShowSpeakerLabels"] is True
    assert request["JobExecutionSettings"] == {"AllowDeferredExecution": True, "DataAccessRoleArn": ROLE}
    assert not request.keys() & {"MediaFormat", "MediaSampleRateHertz"}
    assert [cue.text for cue in captions.cues] == ["Why?", "The Moon."]
    assert len({cue.speaker for cue in captions.cues}) == 2


def test_a_change_of_language_is_named_and_the_longest_is_the_recordings(speech, aws):
    aws.transcribe.cues = [Cue("Bonjour.", 0, 0.5), Cue("Welcome to the tides.", 1, 3)]
    aws.transcribe.languages = {0: "fr-FR", 1: "en-US"}
    captions = heard(speech, TALK)
    assert captions.language == "en-US"
    assert ["fr-FR from 00:00, en-US from 00:01" in notice for notice in captions.notices] == [True]


@pytest.mark.parametrize("state", ["READY", "FAILED"])
def test_a_job_in_a_set_language_waits_for_the_vocabulary_and_goes_on_if_that_fails(speech, aws, state):
    arguments = Samples(TALK), new_job(), ignore, ["Tim Beiko", "EIP-4844", "Hegotá"]
    english = replace(speech, language="en")
    assert (english.transcribe(*arguments), english.transcribe(*arguments), started(aws)) == (None, None, [])
    ((name, made),) = aws.transcribe.vocabularies.items()
    assert (made["Phrases"], made["LanguageCode"]) == (["Beiko", "EIP", "Tim"], "en-US")
    made["VocabularyState"] = state
    english.transcribe(*arguments)
    assert started(aws)[0]["Settings"].get("VocabularyName") == (name if state == "READY" else None)


def test_notices_about_the_sound_outlast_the_call_that_read_it(speech, blobs, tmp_path):
    blobs.put_file((job := new_job()).original_key, media.write_recording(tmp_path / "a.m4a", (), TALK / 100))
    assert recognise(speech, blobs, job, 4, ignore) is None
    assert "very quiet" in recognise(speech, blobs, job, 4, ignore).notices[0]


def test_the_sound_goes_sample_for_sample_and_is_then_cleared_away(speech, blobs, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    samples = np.concatenate([media.silence(1), 5 * TALK])
    speech.transcribe(Samples(samples), job := new_job(), ignore)
    (sound,) = blobs.list("")
    (tmp_path / "sent.flac").write_bytes(blobs.get(sound.key))
    assert np.abs(media.sound_of(tmp_path / "sent.flac") - samples.clip(-1, 1)).max() < 0.001
    heard(speech, samples, job)
    assert [blob.key for blob in blobs.list("")] == [f"{job.ref.original_folder}speech/result.json"]
    assert list(scratch.iterdir()) == []


def test_a_job_writes_only_where_the_bucket_clears_up_after_it(speech, aws):
    speech.transcribe(Samples(TALK), new_job(), ignore)
    assert started(aws)[0]["OutputKey"].startswith(RESULTS)


def test_a_later_attempt_pays_for_no_second_job(speech, aws):
    first = heard(speech, TALK, job := new_job())
    assert heard(speech, TALK, job.model_copy(update={"attempt": uuid4()})) == first
    assert len(started(aws)) == 1


def test_a_job_that_another_call_has_just_started_is_waited_for(speech, aws):
    speech.transcribe(Samples(TALK), job := new_job(), ignore)
    refuse(aws, "GetTranscriptionJob", Refusal(400, "NotFoundException"))
    assert speech.transcribe(Samples(TALK), job, ignore) is None
    assert len(started(aws)) == 1


@pytest.mark.parametrize(
    "samples", [media.silence(5), media.tone(0.4), media.tone(0)], ids=["silence", "short", "none"]
)
def test_nothing_to_hear_starts_no_job(speech, aws, samples):
    assert heard(speech, samples).cues == ()
    assert started(aws) == []


def test_too_little_speech_to_tell_the_language_is_heard_as_english(speech, aws):
    heard(speech, media.tone(1))
    assert [request.get("LanguageCode") for request in started(aws)] == [None, "en-US"]


def test_a_failed_job_gives_its_reason_and_a_retry_starts_another(speech, aws):
    aws.transcribe.failure = "Internal Failure.\nPlease try your request again."
    with pytest.raises(UnavailableError, match=r"failed: Internal Failure\. Please try your request again\. Retry"):
        heard(speech, TALK, job := new_job())
    aws.transcribe.failure = None
    assert heard(speech, TALK, job.model_copy(update={"attempt": uuid4()})).cues


def test_a_full_queue_is_a_passing_failure_and_the_sound_is_not_extracted_again(speech, aws, no_pauses):
    refuse(aws, "StartTranscriptionJob", Refusal(400, "LimitExceededException"))
    with pytest.raises(TransientError):
        heard(speech, TALK, job := new_job())
    aws.intercept = None
    assert speech.transcribe(SimpleNamespace(duration=4), job, ignore) is None
    assert len(started(aws)) == 1


def test_more_than_eight_hours_is_refused_before_any_work(speech, aws):
    aws.calls.clear()
    with pytest.raises(LimitExceededError, match="8 hours. Upload captions"):  # noqa: RUF043
        speech.transcribe(SimpleNamespace(duration=8 * 3600 + 1), new_job(), ignore)
    assert aws.calls == []


@pytest.mark.parametrize(
    ("language", "code"), [("en", "en-US"), ("de", "de-DE"), ("ja", "ja-JP"), ("pt", "pt-BR"), ("EN-gb", "en-GB")]
)
def test_a_chosen_language_becomes_transcribes_code(speech, aws, language, code):
    replace(speech, language=language).transcribe(Samples(TALK), new_job(), ignore)
    assert started(aws)[0]["LanguageCode"] == code


def test_a_language_that_transcribe_lacks_is_named(speech):
    with pytest.raises(InvalidInputError, match="no language 'tlh'"):
        heard(replace(speech, language="tlh"), TALK)


def test_in_a_region_without_transcribe_a_recording_fails_at_once_with_the_remedy(speech, no_pauses):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unanswered.getsockname()[1]}"
        lacking = replace(speech, client=boto3.Session().client("transcribe", "ap-south-2", endpoint_url=address))
        with pytest.raises(UnavailableError, match=r"isn't offered in ap-south-2\. Upload captions") as raised:
            lacking.transcribe(SimpleNamespace(duration=4), new_job(), ignore)
    assert raised.type is not TransientError


def test_excerpts_that_check_captions_are_a_job_of_their_own_and_never_pass_for_the_recording(speech, aws, blobs):
    job, late = new_job().model_copy(update={"file_name": "a.mp4"}), [cue.moved(4) for cue in aws.transcribe.cues[:2]]
    blobs.put(job.original_key, media.SAMPLE.read_bytes())
    check = partial(check_captions, Captions(tuple(late)), 8, lambda: speech, blobs, job, ignore)

    assert check() is None
    assert check().apply(Captions(tuple(late))).cues[0].start_time == pytest.approx(0.6, abs=0.4)
    heard(speech, TALK, job)
    assert len(started(aws)) == 2
