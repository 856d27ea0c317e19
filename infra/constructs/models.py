"""How a function gets at the embedding model and at Claude."""

from aws_cdk import Aws
from aws_cdk import aws_iam as iam

from infra.bundles.bundler import MODEL_FOLDER
from infra.config import AnthropicKey, Bedrock, Config
from infra.constructs.functions import Function, allow

# What an inference profile's id has before the id of its model.
_GEOGRAPHIES = ("global", "us", "us-gov", "eu", "apac", "jp", "au", "ca")


def grant_embedder(function: Function, config: Config) -> None:
    function.set(VIDCITE_MODEL_LOCATION=config.model_location or f"/opt/{MODEL_FOLDER}")
    if config.model_location:
        grant_model_files(function.role, config.model_location)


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
