"""How a function gets at the text models and at Claude."""

import json

from aws_cdk import Aws
from aws_cdk import aws_iam as iam

from infra.config import AnthropicKey, Bedrock, Config
from infra.constructs.functions import Function, Layers, allow

# What an inference profile's id has before the id of its model.
_GEOGRAPHIES = ("global", "us", "us-gov", "eu", "apac", "jp", "au", "ca")
_LEAST_DISK_MEGABYTES = 512
_OWN_MODEL_MEGABYTES = 1536  # An allowance, since synthesis can't see into S3.


def grant_models(function: Function, layers: Layers, *others: str) -> None:
    """The embedding model and these others. Together they would not fit a bundle, so each is fetched on first use."""
    config = layers.config
    if config.model_location:
        function.set(VIDCITE_MODEL_LOCATION=config.model_location)
        grant_model_files(function.role, config.model_location)
    archives = {
        name: layers.model(name) for name in (others if config.model_location else (config.embedding_model, *others))
    }
    function.set(
        VIDCITE_MODEL_ARCHIVES=json.dumps({name: asset.s3_object_url for name, (asset, _) in archives.items()})
    )
    for asset, _ in archives.values():
        function.allow(["s3:GetObject"], asset.bucket.arn_for_objects(asset.s3_object_key))
    # An archive lies beside its files while it is unpacked.
    needed = 2 * sum(size >> 20 for _, size in archives.values()) + _OWN_MODEL_MEGABYTES * bool(config.model_location)
    function.set_disk(_LEAST_DISK_MEGABYTES + needed)


def grant_model_files(holder: iam.Role | iam.ManagedPolicy, location: str) -> None:
    folder = f"arn:{Aws.PARTITION}:s3:::{location.removeprefix('s3://').rstrip('/')}"
    allow(holder, ["s3:GetObject"], f"{folder}/*", why="A model is several files under one prefix.")
    allow(holder, ["s3:ListBucket"], folder.partition("/")[0])


def grant_claude(function: Function, config: Config) -> None:
    match config.claude:
        case AnthropicKey(secret, model):
            function.set(VIDCITE_ANSWERER="anthropic", VIDCITE_CLAUDE_MODEL=model, VIDCITE_CLAUDE_SECRET=secret)
            grant_secret(function, secret)
        case Bedrock(model):
            function.set(VIDCITE_ANSWERER="bedrock", VIDCITE_CLAUDE_MODEL=model)
            _grant_bedrock(function, model)


def grant_secret(function: Function, name: str) -> None:
    """Secrets Manager ends a secret's ARN with six random characters."""
    arn = f"arn:{Aws.PARTITION}:secretsmanager:{Aws.REGION}:{Aws.ACCOUNT_ID}:secret:{name}-??????"
    function.allow(["secretsmanager:GetSecretValue"], arn)


def _grant_bedrock(function: Function, model: str) -> None:
    actions, bedrock = ["bedrock:InvokeModel", "bedrock:InvokeModelWithResponseStream"], f"arn:{Aws.PARTITION}:bedrock"
    geography, _, foundation = model.partition(".")
    if geography not in _GEOGRAPHIES:
        function.allow(actions, f"{bedrock}:{Aws.REGION}::foundation-model/{model}")
        return
    function.allow(actions, f"{bedrock}:{Aws.REGION}:{Aws.ACCOUNT_ID}:inference-profile/{model}")
    function.allow(actions, f"{bedrock}:::foundation-model/{foundation}")
    function.allow(
        actions, f"{bedrock}:*::foundation-model/{foundation}", why="A profile sends calls to any of its regions."
    )
