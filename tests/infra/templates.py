"""Every environment, synthesised once in a process, and reading a template as CloudFormation would."""

import atexit
import json
import re
import shutil
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from tests.infra.prebuild import HERE

ACCOUNT, REGION = "123456789012", "us-east-1"
CLAUDE_SECRET, PROXY_SECRET, MODEL_LOCATION = "vidcite/claude", "vidcite/youtube-proxy", "s3://our-models/minilm/"
_PSEUDO = {"AWS::AccountId": ACCOUNT, "AWS::Region": REGION, "AWS::Partition": "aws"}


@cache
def synthesised():
    """The assembly's folder. Beside the environments it holds `options`: dev with every option changed."""
    from infra.app import new_app
    from infra.config import ENVIRONMENTS, AnthropicKey
    from infra.stack import VidciteStack

    options = replace(
        ENVIRONMENTS["dev"],
        name="options",
        claude=AnthropicKey(CLAUDE_SECRET),
        describe_frames=1,
        language="en-GB",
        model_location=MODEL_LOCATION,
        youtube_proxy_secret=PROXY_SECRET,
        iam_auth=True,
        public_url="https://videos.example.org/",
        alarm_email="team@example.org",
    )
    folder = tempfile.mkdtemp(prefix="cdk-")
    atexit.register(shutil.rmtree, folder)
    app = new_app(folder, **{"aws:cdk:disable-asset-staging": True})
    for config in *ENVIRONMENTS.values(), options:
        VidciteStack(app, config, HERE)
    app.synth()
    return Path(folder)


class Template:
    """`known` gives the values that only a deployment has, by logical id and attribute."""

    def __init__(self, environment, named=None, known=None):
        self.name = f"vidcite-{named or environment}"
        text = (synthesised() / f"vidcite-{environment}.template.json").read_text()
        self.json = json.loads(text.replace(f"vidcite-{environment}", self.name))
        self._assets = json.loads((synthesised() / f"vidcite-{environment}.assets.json").read_text())["files"]
        self.resources = self.json["Resources"]
        self.known = {} if known is None else known
        self.stack_id = f"arn:aws:cloudformation:{REGION}:{ACCOUNT}:stack/{self.name}/1"

    def ids(self, kind):
        return [name for name, resource in self.resources.items() if resource["Type"] == f"AWS::{kind}"]

    def all(self, kind):
        return [self.properties(name) for name in self.ids(kind)]

    def one(self, kind):
        (properties,) = self.all(kind)
        return properties

    def properties(self, logical_id):
        return self.resolve(self.resources[logical_id].get("Properties", {}))

    @property
    def functions(self):
        """The logical id of each, by the name of its folder."""
        names = {each: self.resources[each]["Properties"]["FunctionName"] for each in self.ids("Lambda::Function")}
        return {name.removeprefix(f"{self.name}-"): each for each, name in names.items()}

    def function(self, name):
        return self.properties(self.functions[name])

    def url_of(self, name):
        """The logical id of a function's URL."""
        target = {"Fn::GetAtt": [self.functions[name], "Arn"]}
        return next(
            u for u in self.ids("Lambda::Url") if self.resources[u]["Properties"]["TargetFunctionArn"] == target
        )

    def folder(self, logical_id):
        return Path(self.resources[logical_id]["Metadata"]["aws:asset:path"])

    @property
    def models(self):
        """The archives that the CDK would publish beside the code, by their bucket and key."""
        return {
            (self.resolve({"Fn::Sub": place["bucketName"]}), place["objectKey"]): Path(asset["source"]["path"])
            for asset in self._assets.values()
            for place in asset["destinations"].values()
            if asset["source"]["path"].endswith("model.zip")
        }

    def statements(self, role_arn):
        role = role_arn.rpartition("/")[2]
        policies = [policy for policy in self.all("IAM::Policy") if role in policy["Roles"]]
        return [statement for policy in policies for statement in policy["PolicyDocument"]["Statement"]]

    @property
    def outputs(self):
        return {name: self.resolve(output["Value"]) for name, output in self.json["Outputs"].items()}

    def resolve(self, value):
        match value:
            case {"Ref": "AWS::StackId"}:
                return self.stack_id
            case {"Ref": name}:
                return _PSEUDO.get(name) or self.attribute(name, "Ref")
            case {"Fn::GetAtt": [name, attribute]}:
                return self.attribute(name, attribute)
            case {"Fn::Join": [separator, parts]}:
                return separator.join(self.resolve(parts))
            case {"Fn::Sub": text}:
                return re.sub(r"\$\{(.+?)\}", lambda name: _PSEUDO[name[1]], text)
            case dict():
                return {name: self.resolve(each) for name, each in value.items()}
            case list():
                return [self.resolve(each) for each in value]
        return value

    def attribute(self, logical_id, attribute):
        """A resource that the template doesn't name is named after its logical id."""
        if (logical_id, attribute) in self.known:
            return self.known[logical_id, attribute]
        resource, here = self.resources[logical_id], f"{REGION}:{ACCOUNT}"
        properties = resource.get("Properties", {})
        match resource["Type"].removeprefix("AWS::"), attribute:
            case "S3::Bucket", "Ref":
                return logical_id.lower()
            case "S3::Bucket", "Arn":
                return f"arn:aws:s3:::{logical_id.lower()}"
            case "DynamoDB::Table", "Arn":
                return f"arn:aws:dynamodb:{here}:table/{logical_id}"
            case "S3Vectors::VectorBucket", "VectorBucketArn":
                return f"arn:aws:s3vectors:{here}:bucket/{logical_id.lower()}"
            case "SQS::Queue", "Arn":
                return f"arn:aws:sqs:{here}:{logical_id}"
            case "IAM::Role", "Arn":
                return f"arn:aws:iam::{ACCOUNT}:role/{logical_id}"
            case "Lambda::Function", "Arn":
                return f"arn:aws:lambda:{here}:function:{properties['FunctionName']}"
            case "StepFunctions::StateMachine", "Ref":
                return f"arn:aws:states:{here}:stateMachine:{properties['StateMachineName']}"
        return logical_id
