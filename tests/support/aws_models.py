"""Transcribe and Textract as they answer over HTTP, with the rules that their documentation states."""

import base64
import io
import json
import re
import time
from functools import cache
from uuid import uuid4

import boto3

from tests.support.media import SAMPLE_SCRIPT
from vidcite.ingest.captions import read_captions

NO_LANGUAGE = "Your audio file must have a speech segment long enough in duration to perform language identification."


class Refusal(Exception):  # noqa: N818 - it is a reply
    def __init__(self, status, code, message="Refused by the test."):
        self.status, self.code, self.message = status, code, message


class Transcribe:
    """Hears `cues`, by default the sample's script, as far as the sound lasts.

    A job is asked about `polls` times before it ends, and fails with `failure` if that is set.
    """

    def __init__(self):
        self.cues = read_captions(SAMPLE_SCRIPT.read_bytes()).cues
        self.languages = {0: "en-US"}  # From which second on each is spoken.
        self.polls = 1
        self.failure = None
        self.jobs = {}
        self.vocabularies = {}

    def answer(self, operation, request):
        if operation == "CreateVocabulary":
            state = {"VocabularyState": "PENDING", "LastModifiedTime": time.time()}
            self.vocabularies[request["VocabularyName"]] = request | state
            return {}
        if operation == "ListVocabularies":
            return {"Vocabularies": [v for name, v in self.vocabularies.items() if request["NameContains"] in name]}
        act = {"StartTranscriptionJob": self._start, "GetTranscriptionJob": self._get}[operation]
        job = act(request["TranscriptionJobName"], request)
        return {"TranscriptionJob": {"TranscriptionJobName": request["TranscriptionJobName"], **job["state"]}}

    def _start(self, name, request):
        if name in self.jobs:
            raise Refusal(400, "ConflictException", "The requested job name already exists. Use a different job name.")
        rules = [
            re.fullmatch(r"[0-9a-zA-Z._-]{1,200}", name),
            re.fullmatch(r"[a-zA-Z0-9_.!*'()/-]+\.json", request["OutputKey"]),
            len(request.keys() & {"LanguageCode", "IdentifyLanguage", "IdentifyMultipleLanguages"}) == 1,
            2 <= request["Settings"]["MaxSpeakerLabels"] <= 30,
        ]
        if not all(rules):
            raise Refusal(400, "BadRequestException", "1 validation error detected.")
        self.jobs[name] = {"request": request, "polls": self.polls, "state": {"TranscriptionJobStatus": "QUEUED"}}
        return self.jobs[name]

    def _get(self, name, _):
        if (job := self.jobs.get(name)) is None:
            raise Refusal(400, "BadRequestException", "The requested job couldn't be found. Check the job name.")
        job["polls"] -= 1
        if job["polls"] > 0:
            job["state"] = {"TranscriptionJobStatus": "IN_PROGRESS"}
        elif job["polls"] == 0:
            reason = self.failure or self._work(name, job["request"])
            failed = {"TranscriptionJobStatus": "FAILED", "FailureReason": reason}
            job["state"] = failed if reason else {"TranscriptionJobStatus": "COMPLETED"}
        return job

    def _work(self, name, request):
        """Writes the result, or gives the reason why not."""
        import av

        s3 = boto3.Session().client("s3")
        bucket, _, key = request["Media"]["MediaFileUri"].removeprefix("s3://").partition("/")
        with av.open(io.BytesIO(s3.get_object(Bucket=bucket, Key=key)["Body"].read())) as media:
            seconds = media.duration / av.time_base
        if seconds < 0.5:
            return "The input media file length is too small."
        heard = [cue for cue in self.cues if cue.end_time <= seconds]
        if not heard and "IdentifyMultipleLanguages" in request:
            return NO_LANGUAGE
        results = {
            "transcripts": [{"transcript": " ".join(cue.text for cue in heard)}],
            "items": [{"id": number, **item} for number, item in enumerate(i for cue in heard for i in _items(cue))],
        }
        if "LanguageCode" in request:
            results["language_code"] = request["LanguageCode"]
        else:
            results["language_codes"] = [{"language_code": code} for code in dict.fromkeys(self.languages.values())]
            start = 0
            for item in results["items"]:
                start = float(item.get("start_time", start))
                item["language_code"] = self.languages[max(time for time in self.languages if time <= start)]
        body = json.dumps({"jobName": name, "accountId": "123456789012", "status": "COMPLETED", "results": results})
        s3.put_object(Bucket=request["OutputBucketName"], Key=request["OutputKey"], Body=body)
        return None


def _items(cue):
    words, speaker = cue.text.split(), {"speaker_label": cue.speaker or "spk_0"}
    step = (cue.end_time - cue.start_time) / len(words)
    for place, word in enumerate(words):
        start, bare = cue.start_time + place * step, word.rstrip(".,?!")
        times = {"start_time": f"{start:.3f}", "end_time": f"{start + step:.3f}"}
        yield {"type": "pronunciation", "alternatives": [{"confidence": "0.99", "content": bare}], **times, **speaker}
        if mark := word[len(bare) :]:
            yield {"type": "punctuation", "alternatives": [{"confidence": "0.0", "content": mark}], **speaker}


@cache
def _laptop_reader():
    from vidcite.adapters.ocr import RapidOcrReader

    return RapidOcrReader()


class Textract:
    """`read(picture)` gives the TextLines to answer with. By default the laptop's model really reads them."""

    def __init__(self):
        self.read = lambda picture: _laptop_reader().read(picture)
        self.confidence = 99.1

    def answer(self, operation, request):
        from PIL import Image

        assert operation == "DetectDocumentText"
        picture = base64.b64decode(request["Document"]["Bytes"])
        with Image.open(io.BytesIO(picture)) as image:
            if image.format not in {"JPEG", "PNG"} or max(image.size) > 10_000:
                raise Refusal(400, "UnsupportedDocumentException", "Request has unsupported document format")
        if len(picture) > 5 * 2**20:
            raise Refusal(400, "DocumentTooLargeException")
        blocks = [_block("PAGE", [(0, 0), (1, 0), (1, 1), (0, 1)])]
        for line in self.read(picture):
            blocks.append(_block("LINE", line.corners, Text=line.text, Confidence=self.confidence))
            blocks += [
                _block("WORD", line.corners, Text=word, Confidence=self.confidence) for word in line.text.split()
            ]
        return {"DocumentMetadata": {"Pages": 1}, "Blocks": blocks, "DetectDocumentTextModelVersion": "1.0"}


def _block(kind, corners, **more):
    xs, ys = zip(*corners, strict=True)
    box = {"Left": min(xs), "Top": min(ys), "Width": max(xs) - min(xs), "Height": max(ys) - min(ys)}
    geometry = {"BoundingBox": box, "Polygon": [{"X": x, "Y": y} for x, y in corners]}
    return {"BlockType": kind, "Id": str(uuid4()), "Geometry": geometry, **more}
