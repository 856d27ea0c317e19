"""The settings of each environment. Edit them here; `cdk deploy -c env=NAME` picks one."""

from dataclasses import dataclass
from typing import Literal

from aws_cdk import RemovalPolicy
from aws_cdk.aws_logs import RetentionDays

from vidcite.adapters.language_models.claude import DEFAULT_MODELS
from vidcite.bootstrap.settings import Settings


@dataclass(frozen=True)
class Bedrock:
    model: str = DEFAULT_MODELS["bedrock"]
    """The id of an inference profile or of a foundation model."""


@dataclass(frozen=True)
class AnthropicKey:
    secret: str
    """The name of a secret in Secrets Manager whose value is the key."""
    model: str = DEFAULT_MODELS["anthropic"]


@dataclass(frozen=True)
class SearchNodes:
    instance_type: str = "t3.small.search"
    count: Literal[1, 3, 6, 9] = 1
    """More than one are spread over three zones."""
    gibibytes: int = 10


@dataclass(frozen=True)
class S3Vectors:
    """Search that bills only for use, and takes longer over a query than a domain."""


@dataclass(frozen=True)
class Config:
    name: str
    claude: Bedrock | AnthropicKey | None = Bedrock()
    """None answers by quoting, with no model."""
    describe_frames: int = 0
    """How many frames without text Claude describes in each video."""
    max_keyframes: int = 300
    language: str | None = None
    """A Transcribe language code, such as en-US. None detects it."""
    caption_languages: tuple[str, ...] = ("en",)
    embedding_model: str = Settings.model_fields["embedding_model"].default
    reranker_model: str = Settings.model_fields["reranker_model"].default
    reader_model: str = Settings.model_fields["reader_model"].default
    entailment_model: str = Settings.model_fields["entailment_model"].default
    model_location: str | None = None
    """s3://bucket/prefix/ of your own ONNX files of the embedding model, to use instead of those from the hub."""
    youtube_proxy_secret: str | None = None
    """The name of a secret whose value is a proxy's URL. YouTube blocks most of AWS's addresses."""

    iam_auth: bool = False
    """Requests need a SigV4 signature beside their key, so the web app can't be used."""
    public_url: str | None = None
    """The address that users open, if a proxy of your own stands before the function URL."""
    rate_limit: int = 120
    link_seconds: int = 3600
    cache_seconds: int = 3600

    search: SearchNodes | S3Vectors = SearchNodes()
    query_megabytes: int = 3008
    worker_megabytes: int = 3008
    """Memory brings processor time, which the models and decoding need. New accounts allow no more."""
    sources_at_once: int = 2
    """Each may have one job at Transcribe, which by default runs 250 at a time and queues the rest."""
    parts_at_once: int = 2
    """Of each source. Times `sources_at_once`, it is the most calls that Textract gets at a time."""
    upgrades_an_hour: int = 50
    """Sources of an earlier release that upkeep rebuilds. They start together, and don't wait for a turn."""
    query_concurrency: int | None = None
    clip_concurrency: int | None = None
    """Both are reserved and are caps. An account must have 100 left over, which a new one has not."""

    keep_data: bool = False
    """Backs up the table and the bucket, and keeps all data when the stack is deleted."""
    backup_days: int = 35
    clip_days: int = 7
    log_retention: RetentionDays = RetentionDays.ONE_WEEK
    monitoring: bool = True
    """The alarms and the dashboard, which bill by the month. `alarm_email` switches them on too."""
    alarm_email: str | None = None

    @property
    def stack_name(self) -> str:
        return f"vidcite-{self.name}"

    @property
    def removal(self) -> RemovalPolicy:
        """A plain RETAIN would also keep what a failed first deploy made, which bills and blocks the next."""
        return RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE if self.keep_data else RemovalPolicy.DESTROY


ENVIRONMENTS = {
    config.name: config
    for config in (
        Config(
            "personal", search=S3Vectors(), sources_at_once=1, parts_at_once=1, upgrades_an_hour=1, monitoring=False
        ),
        Config("dev", clip_days=1),
        Config(
            "staging",
            search=SearchNodes("t3.medium.search", gibibytes=20),
            sources_at_once=4,
            query_concurrency=20,
            clip_concurrency=10,
            log_retention=RetentionDays.ONE_MONTH,
        ),
        Config(
            "prod",
            search=SearchNodes("m7g.large.search", count=3, gibibytes=50),
            sources_at_once=10,
            query_concurrency=100,
            clip_concurrency=40,
            keep_data=True,
            clip_days=30,
            log_retention=RetentionDays.ONE_YEAR,
        ),
    )
}
