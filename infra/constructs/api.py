"""What users reach: the streaming query function, the clip function, and the function that draws mind maps."""

from aws_cdk import Duration, Size
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_secretsmanager as secretsmanager
from constructs import Construct

from infra.config import Config
from infra.constructs.functions import LONGEST_TIMEOUT, Function, Layers
from infra.constructs.models import grant_claude, grant_models, grant_secret
from infra.constructs.pipeline import Pipeline
from infra.constructs.search import Search
from infra.constructs.steps import grant_sweeping
from infra.constructs.storage import WHY_ANY_KEY, Storage
from infra.constructs.waivers import waive
from vidcite.domain.blob_keys import CLIPS, INBOX, SOURCES, UPLOADS

_QUERY_TIMEOUT = Duration.minutes(5)
_CLIP_DISK = Size.gibibytes(10)  # The longest clip, of 20 minutes, at up to 70 Mbit/s.


class Api(Construct):
    def __init__(
        self, scope: Construct, config: Config, layers: Layers, storage: Storage, search: Search, pipeline: Pipeline
    ) -> None:
        super().__init__(scope, "Api")
        self._config, self._layers, self._storage, self._search = config, layers, storage, search
        self.link_secret = secretsmanager.Secret(
            self,
            "LinkSecret",
            description="Signs the links to clips.",
            generate_secret_string=secretsmanager.SecretStringGenerator(password_length=64, exclude_punctuation=True),
        )
        waive(self.link_secret, "SMG4", "It is shared with nobody, and rotating it would break the links in use.")

        self.clip = self._clip()
        self.clip_url = self.clip.function.add_function_url(
            auth_type=lambda_.FunctionUrlAuthType.NONE,  # A media element signs nothing. The link's HMAC allows it.
            cors=lambda_.FunctionUrlCorsOptions(
                allowed_origins=["*"],
                allowed_methods=[lambda_.HttpMethod.GET, lambda_.HttpMethod.HEAD],
                allowed_headers=["range"],
            ),
        ).url
        self.mindmap = self._mindmap()
        self.query = self._query(pipeline)
        # No `cors`: the URL would then answer preflights itself, and only the app knows the origins of widgets' keys.
        self.url = self.query.function.add_function_url(
            auth_type=lambda_.FunctionUrlAuthType.AWS_IAM if config.iam_auth else lambda_.FunctionUrlAuthType.NONE,
            invoke_mode=lambda_.InvokeMode.RESPONSE_STREAM,
        ).url

    def _query(self, pipeline: Pipeline) -> Function:
        config, storage = self._config, self._storage
        query = Function(
            self,
            "query",
            self._layers,
            megabytes=config.query_megabytes,
            timeout=_QUERY_TIMEOUT,
            concurrency=config.query_concurrency,
            web_server=True,
        )
        query.set(
            AWS_LAMBDA_EXEC_WRAPPER="/opt/bootstrap",
            AWS_LWA_INVOKE_MODE="response_stream",
            AWS_LWA_PORT=8080,
            AWS_LWA_READINESS_CHECK_PATH="/healthz",
            VIDCITE_CACHE_SECONDS=config.cache_seconds,
            VIDCITE_ENTAILMENT_MODEL=config.entailment_model,
            VIDCITE_MAP_FUNCTION=self.mindmap.function.function_arn,
            VIDCITE_PUBLIC_URL=config.public_url,
            VIDCITE_RATE_LIMIT=config.rate_limit,
            VIDCITE_READER_MODEL=config.reader_model,
            VIDCITE_RERANKER_MODEL=config.reranker_model,
            VIDCITE_SPANS_URL=self.clip_url,
            VIDCITE_YOUTUBE_PROXY_SECRET=config.youtube_proxy_secret,
        )
        storage.grant_records(query, count=True, read_keys=True)
        storage.grant_blobs(query, read=[SOURCES, UPLOADS], write=[SOURCES, INBOX], delete=[UPLOADS])
        query.allow(
            ["s3:ListMultipartUploadParts"], storage.objects(UPLOADS), storage.objects(SOURCES), why=WHY_ANY_KEY
        )
        query.allow(["lambda:InvokeFunction"], self.mindmap.function.function_arn)
        grant_sweeping(query, storage, self._search)
        self._search.grant(query, write=True)  # A correction is indexed within its request.
        pipeline.grant_start(query)
        grant_models(query, self._layers, config.reranker_model, config.reader_model, config.entailment_model)
        grant_claude(query, config)
        self._grant_signing(query)
        if config.youtube_proxy_secret:
            grant_secret(query, config.youtube_proxy_secret)
        return query

    def _clip(self) -> Function:
        clip = Function(
            self,
            "clip",
            self._layers,
            megabytes=self._config.worker_megabytes,
            timeout=LONGEST_TIMEOUT,
            disk=_CLIP_DISK,
            concurrency=self._config.clip_concurrency,
        )
        self._storage.grant_records(clip, write=False)
        self._storage.grant_blobs(clip, read=[SOURCES, CLIPS], write=[CLIPS], delete=[CLIPS])
        clip.allow(["textract:DetectDocumentText"], "*")  # To mark a passage on a scanned page.
        self._grant_signing(clip)
        return clip

    def _mindmap(self) -> Function:
        config = self._config
        mindmap = Function(self, "mindmap", self._layers, megabytes=2048, timeout=LONGEST_TIMEOUT)
        # A drawing that dies is started again by the next request, so Lambda need not pay Claude for a retry.
        mindmap.function.configure_async_invoke(retry_attempts=0, max_event_age=Duration.minutes(5))
        self._storage.grant_records(mindmap)
        self._storage.grant_blobs(mindmap, read=[SOURCES], write=[SOURCES], delete=[SOURCES])
        grant_models(mindmap, self._layers)
        grant_claude(mindmap, config)
        return mindmap

    def _grant_signing(self, function: Function) -> None:
        function.set(VIDCITE_LINK_SECRET=self.link_secret.secret_arn, VIDCITE_LINK_SECONDS=self._config.link_seconds)
        function.allow(["secretsmanager:GetSecretValue"], self.link_secret.secret_arn)
