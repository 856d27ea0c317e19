"""The bucket and the table, and what a function may do with each."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from aws_cdk import Aws, Duration, RemovalPolicy
from aws_cdk import aws_dynamodb as dynamodb
from aws_cdk import aws_iam as iam
from aws_cdk import aws_s3 as s3
from constructs import Construct

from infra.config import Config
from infra.constructs.functions import Function
from infra.constructs.waivers import waive
from vidcite.adapters.aws.catalog import EXPIRY_INDEX
from vidcite.adapters.aws.speech import RESULTS
from vidcite.domain.blob_keys import CLIPS

READ_RECORDS = ["dynamodb:GetItem", "dynamodb:Query"]
WRITE_RECORDS = ["dynamodb:PutItem", "dynamodb:DeleteItem", "dynamodb:BatchWriteItem"]
READ_BLOBS = ["s3:GetObject"]
WRITE_BLOBS = ["s3:PutObject", "s3:AbortMultipartUpload"]
WHY_ANY_KEY = "Objects are named at run time, so access is by prefix."

_COUNT = "dynamodb:UpdateItem"
_CORS_SECONDS = 3600


class Storage(Construct):
    def __init__(self, scope: Construct, config: Config) -> None:
        super().__init__(scope, "Storage")
        self.bucket = self._bucket(config)
        self.table = self._table(config)

    def grant_blobs(
        self, function: Function, read: Sequence[str] = (), write: Sequence[str] = (), delete: Sequence[str] = ()
    ) -> None:
        """By prefix. A link that the function signs can do no more than it can."""
        function.set(VIDCITE_BUCKET=self.bucket.bucket_name)
        # With no condition on the prefix: S3 answers 403 for a missing key unless the caller may list.
        function.allow(["s3:ListBucket"], self.bucket.bucket_arn)
        for actions, prefixes in (READ_BLOBS, read), (WRITE_BLOBS, write), (["s3:DeleteObject"], delete):
            if prefixes:
                function.allow(actions, *map(self.objects, prefixes), why=WHY_ANY_KEY)

    def grant_records(
        self, function: Function, *, write: bool = True, count: bool = False, read_keys: bool = False
    ) -> None:
        """No function may make an access key, and only one that checks keys may read their hashes."""
        function.set(VIDCITE_TABLE=self.table.table_name)
        function.allow(READ_RECORDS + WRITE_RECORDS * write + [_COUNT] * count, self.table.table_arn)
        function.role.add_to_policy(
            iam.PolicyStatement(
                effect=iam.Effect.DENY,
                actions=[*WRITE_RECORDS, _COUNT, *(() if read_keys else READ_RECORDS)],
                resources=[self.table.table_arn],
                conditions={"ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["keys"]}},
            )
        )

    def grant_finding_expired(self, function: Function) -> None:
        function.allow(["dynamodb:Scan"], f"{self.table.table_arn}/index/{EXPIRY_INDEX}")

    def objects(self, prefix: str) -> str:
        return self.bucket.arn_for_objects(f"{prefix}*")

    def _bucket(self, config: Config) -> s3.Bucket:
        day = Duration.days(1)
        rules = [
            s3.LifecycleRule(abort_incomplete_multipart_upload_after=day),
            s3.LifecycleRule(prefix=CLIPS, expiration=Duration.days(config.clip_days + 1)),  # Behind the schedule.
            s3.LifecycleRule(prefix=RESULTS, expiration=Duration.days(2)),  # Of jobs that outlived their source.
        ]
        if config.keep_data:
            backups = Duration.days(config.backup_days)
            rules += [
                s3.LifecycleRule(noncurrent_version_expiration=backups, expired_object_delete_marker=True),
                s3.LifecycleRule(prefix=CLIPS, noncurrent_version_expiration=day),
            ]
        bucket = s3.Bucket(
            self,
            "Bucket",
            encryption=s3.BucketEncryption.S3_MANAGED,
            block_public_access=s3.BlockPublicAccess.BLOCK_ALL,
            enforce_ssl=True,
            versioned=config.keep_data,
            removal_policy=config.removal,
            lifecycle_rules=rules,
            cors=_cors(config),
        )
        # The CDK's own switch for this deploys a function that may change any bucket's notifications.
        resource = bucket.node.default_child
        assert isinstance(resource, s3.CfnBucket)
        resource.notification_configuration = s3.CfnBucket.NotificationConfigurationProperty(
            event_bridge_configuration=s3.CfnBucket.EventBridgeConfigurationProperty(event_bridge_enabled=True)
        )
        waive(bucket, "S1", "Access logs would keep the address of every signed link. Use CloudTrail's data events.")
        return bucket

    def _table(self, config: Config) -> dynamodb.Table:
        partition = dynamodb.Attribute(name="pk", type=dynamodb.AttributeType.STRING)
        table = dynamodb.Table(
            self,
            "Table",
            partition_key=partition,
            sort_key=dynamodb.Attribute(name="sk", type=dynamodb.AttributeType.STRING),
            billing_mode=dynamodb.BillingMode.PAY_PER_REQUEST,
            encryption=dynamodb.TableEncryption.AWS_MANAGED,
            time_to_live_attribute="expires_at",
            point_in_time_recovery_specification=dynamodb.PointInTimeRecoverySpecification(
                point_in_time_recovery_enabled=config.keep_data,
                recovery_period_in_days=config.backup_days if config.keep_data else None,
            ),
            deletion_protection=config.keep_data,
            # A rollback can't delete a protected table. An empty one costs nothing, and has no name to clash over.
            removal_policy=RemovalPolicy.RETAIN if config.keep_data else RemovalPolicy.DESTROY,
        )
        table.add_global_secondary_index(
            index_name=EXPIRY_INDEX,
            partition_key=partition,
            sort_key=dynamodb.Attribute(name="live_until", type=dynamodb.AttributeType.NUMBER),
            projection_type=dynamodb.ProjectionType.KEYS_ONLY,
        )
        if not config.keep_data:
            waive(table, "DDB3", "This environment's data is disposable. `keep_data` switches backups on.")
        return table


def _cors(config: Config) -> list[s3.CorsRule]:
    """The signature is what allows a request; CORS only lets a page see the result."""
    # Naming the app's own URL would be a cycle: it depends on the function, whose settings name the bucket.
    pages = [f"https://*.lambda-url.{Aws.REGION}.on.aws"]
    if config.public_url:
        pages.append("{0.scheme}://{0.netloc}".format(urlsplit(config.public_url)))
    return [
        s3.CorsRule(
            allowed_methods=[s3.HttpMethods.PUT],
            allowed_origins=pages,
            allowed_headers=["*"],
            exposed_headers=["ETag"],
            max_age=_CORS_SECONDS,
        ),
        s3.CorsRule(
            allowed_methods=[s3.HttpMethods.GET, s3.HttpMethods.HEAD],
            allowed_origins=["*"],  # After the clip function's redirect, a browser sends `Origin: null`.
            allowed_headers=["*"],
            exposed_headers=["Accept-Ranges", "Content-Length", "Content-Range"],
            max_age=_CORS_SECONDS,
        ),
    ]
