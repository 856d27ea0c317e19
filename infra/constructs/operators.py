"""What `vidcite --stack` reads, and a policy for the people who run it."""

from aws_cdk import Aws, CfnOutput
from aws_cdk import aws_iam as iam
from constructs import Construct

from infra.config import Config
from infra.constructs.api import Api
from infra.constructs.functions import allow
from infra.constructs.models import grant_model_files
from infra.constructs.pipeline import Pipeline
from infra.constructs.search import Search
from infra.constructs.storage import READ_BLOBS, READ_RECORDS, WHY_ANY_KEY, WRITE_BLOBS, WRITE_RECORDS, Storage
from vidcite.doctor.deployment import SCRATCH_LIBRARY
from vidcite.domain.blob_keys import CLIPS, SOURCES, UPLOADS
from vidcite.domain.recipe import FORMAT


class Operators(Construct):
    def __init__(
        self, scope: Construct, config: Config, storage: Storage, search: Search, pipeline: Pipeline, api: Api
    ) -> None:
        super().__init__(scope, "Operators")
        policy = iam.ManagedPolicy(self, "Policy", description="Runs vidcite keys and vidcite reindex with --stack.")
        allow(policy, ["cloudformation:DescribeStacks"], Aws.STACK_ID)
        allow(policy, READ_RECORDS + WRITE_RECORDS, storage.table.table_arn)
        allow(policy, ["s3:ListBucket"], storage.bucket.bucket_arn)
        allow(policy, READ_BLOBS + WRITE_BLOBS, storage.objects(SOURCES), why=WHY_ANY_KEY)
        allow(policy, ["s3:DeleteObject"], storage.objects(SOURCES), storage.objects(CLIPS), why=WHY_ANY_KEY)
        scratch = storage.objects(f"{UPLOADS}{SCRATCH_LIBRARY}/")
        allow(policy, [*WRITE_BLOBS, "s3:DeleteObject"], scratch, why=WHY_ANY_KEY)
        search.allow(policy, write=True)
        if config.model_location:
            grant_model_files(policy, config.model_location)

        outputs = {
            "Url": api.url,
            "Format": str(FORMAT),
            "Bucket": storage.bucket.bucket_name,
            "Table": storage.table.table_name,
            search.output[0]: search.output[1],
            "StateMachine": pipeline.machine.state_machine_arn,
            "MapFunction": api.mindmap.function.function_arn,
            "LinkSecret": api.link_secret.secret_arn,
            "SpansUrl": api.clip_url,
            "EmbeddingModel": config.embedding_model,
            "ModelLocation": config.model_location,
            "OperatorPolicy": policy.managed_policy_arn,
        }
        for name, value in outputs.items():
            if value:
                CfnOutput(self, name, key=name, value=value)
