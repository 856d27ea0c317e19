"""The functions of the ingest steps, each with what it alone may touch."""

from aws_cdk import Aws, Duration, Size
from aws_cdk import aws_iam as iam
from constructs import Construct

from infra.config import Config
from infra.constructs.functions import LONGEST_TIMEOUT, Function, Layers, allow
from infra.constructs.models import grant_claude, grant_models
from infra.constructs.search import Search
from infra.constructs.storage import READ_BLOBS, WHY_ANY_KEY, Storage
from vidcite.adapters.aws.speech import RESULTS
from vidcite.domain.blob_keys import CLIPS, INBOX, SOURCES, UPLOADS
from vidcite.domain.limits import MAX_DOWNLOAD_BYTES

_TRANSCRIBE = "transcribe.amazonaws.com"
_DOWNLOAD_DISK = Size.mebibytes(MAX_DOWNLOAD_BYTES // 2**20 + 512)
_DOWNLOAD_SECONDS = 600  # Leaves five of the function's fifteen minutes to store and probe the file.
_SOUND_DISK = Size.gibibytes(2)  # Transcribe takes eight hours, which are 0.9 GB before FLAC compresses them.


class Steps(Construct):
    def __init__(self, scope: Construct, config: Config, layers: Layers, storage: Storage, search: Search) -> None:
        super().__init__(scope, "Steps")

        def step(name: str, megabytes: int, timeout: Duration = LONGEST_TIMEOUT, disk: Size | None = None) -> Function:
            function = Function(self, name, layers, megabytes=megabytes, timeout=timeout, disk=disk)
            storage.grant_records(function)
            return function

        self.admit = step("admit", 512, Duration.minutes(1))
        self.admit.set(SOURCES_AT_ONCE=config.sources_at_once)

        self.probe = step("probe", config.worker_megabytes, disk=_DOWNLOAD_DISK)
        self.probe.set(VIDCITE_DOWNLOAD_TIMEOUT=_DOWNLOAD_SECONDS)
        storage.grant_blobs(self.probe, read=[UPLOADS, SOURCES], write=[SOURCES])

        self.transcribe = step("transcribe", config.worker_megabytes, disk=_SOUND_DISK)
        speech = SOURCES, RESULTS
        storage.grant_blobs(self.transcribe, read=speech, write=speech, delete=speech)
        storage.grant_blobs(self.transcribe, write=[INBOX])  # For a file that doesn't fit its namesake.
        self._grant_transcribe(config, storage)

        self.read_part = step("read_part", config.worker_megabytes)
        self.read_part.set(VIDCITE_MAX_KEYFRAMES=config.max_keyframes)
        self.read_part.allow(["textract:DetectDocumentText"], "*")
        storage.grant_blobs(self.read_part, read=[SOURCES], write=[SOURCES])

        self.assemble = step("assemble", config.worker_megabytes)
        self.index = step("index", config.worker_megabytes)
        for function in self.assemble, self.index:
            storage.grant_blobs(function, read=[SOURCES], write=[SOURCES], delete=[SOURCES, CLIPS])
            search.grant(function, write=True)
            grant_models(function, layers)
        if config.describe_frames:
            self.assemble.set(VIDCITE_DESCRIBE_FRAMES=config.describe_frames)
            grant_claude(self.assemble, config)

        self.publish = step("publish", 1024)
        self.fail = step("fail", 1024)
        storage.grant_blobs(self.publish, read=[SOURCES], write=[SOURCES])
        for function in self.publish, self.fail:
            grant_sweeping(function, storage, search)

    def _grant_transcribe(self, config: Config, storage: Storage) -> None:
        own_jobs = {"StringEquals": {"aws:SourceAccount": Aws.ACCOUNT_ID}}
        role = iam.Role(self, "TranscribeDataRole", assumed_by=iam.ServicePrincipal(_TRANSCRIBE, conditions=own_jobs))
        allow(role, READ_BLOBS, storage.objects(SOURCES), why=WHY_ANY_KEY)
        allow(role, ["s3:PutObject"], storage.objects(RESULTS), why=WHY_ANY_KEY)
        allow(role, ["s3:PutObject"], storage.bucket.arn_for_objects(".write_access_check_file.temp"))
        allow(role, ["s3:ListBucket"], storage.bucket.bucket_arn)

        function = self.transcribe
        function.set(
            VIDCITE_TRANSCRIBE_ROLE=role.role_arn,
            VIDCITE_JOB_PREFIX=config.stack_name,
            VIDCITE_LANGUAGE=config.language,
        )
        function.allow(["iam:PassRole"], role.role_arn, StringEquals={"iam:PassedToService": _TRANSCRIBE})
        function.allow(
            ["transcribe:StartTranscriptionJob"],
            "*",
            StringEquals={"transcribe:OutputBucketName": storage.bucket.bucket_name},
        )
        function.allow(
            ["transcribe:GetTranscriptionJob"],
            f"arn:{Aws.PARTITION}:transcribe:{Aws.REGION}:{Aws.ACCOUNT_ID}:transcription-job/{config.stack_name}-*",
            why="Jobs are named at run time, after their attempt.",
        )
        if config.language:
            function.allow(["transcribe:CreateVocabulary", "transcribe:ListVocabularies"], "*")
            function.allow(
                ["transcribe:DeleteVocabulary"],
                f"arn:{Aws.PARTITION}:transcribe:{Aws.REGION}:{Aws.ACCOUNT_ID}:vocabulary/{config.stack_name}-*",
                why="Vocabularies are named at run time, after their words.",
            )


def grant_sweeping(function: Function, storage: Storage, search: Search) -> None:
    """Deleting what no version of a source needs any more."""
    storage.grant_blobs(function, delete=[SOURCES, CLIPS])
    search.grant(function)
