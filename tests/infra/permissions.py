"""What IAM would ask about a recorded call, by the Service Authorization Reference, and what a policy answers."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from urllib.parse import parse_qs, unquote

from defusedxml import ElementTree

from tests.infra.templates import ACCOUNT, REGION

_HERE = f"{REGION}:{ACCOUNT}"


@dataclass(frozen=True)
class Need:
    action: str
    resource: str
    context: dict = field(default_factory=dict)


def allows(statements, need):
    effects = {statement["Effect"] for statement in statements if _applies(statement, need)}
    return effects == {"Allow"}


def caller_of(call):
    """The id of the access key that signed the request or its link."""
    signed = re.search(r"Credential=([^/]+)", call.headers.get("Authorization", ""))
    return signed[1] if signed else call.query.get("X-Amz-Credential", "").partition("/")[0]


def needs_of_search(request, domain):
    return [Need(f"es:ESHttp{request.method.title()}", f"arn:aws:es:{_HERE}:domain/{domain}{request.path}")]


def needs_of(call):
    action = f"{call.service}:{call.operation}"
    match call.service, call.operation:
        case "s3", _:
            return _s3(call)
        case "dynamodb", _:
            return _dynamodb(action, call.json)
        case "states", "StartExecution":
            return [Need(action, call.json["stateMachineArn"])]
        case "states", "DescribeExecution":
            return [Need(action, call.json["executionArn"])]
        case "secretsmanager", "GetSecretValue":
            name = call.json["SecretId"]
            return [Need(action, name if ":" in name else f"arn:aws:secretsmanager:{_HERE}:secret:{name}-a1B2c3")]
        case "s3vectors", _:
            index = call.json.get("indexArn") or "{vectorBucketArn}/index/{indexName}".format(**call.json)
            also = ["GetVectors"] * bool(call.json.keys() & {"filter", "queryTexts", "returnMetadata"})
            return [Need(f"s3vectors:{name}", index) for name in (call.path.strip("/"), *also)]
        case "textract", "DetectDocumentText":
            return [Need(action, "*")]
        case "transcribe", _:
            return _transcribe(action, call.json)
        case "lambda", _ if call.path.endswith("/invocations"):
            return [Need("lambda:InvokeFunction", call.path.split("/")[-2])]
        case "bedrock", _:
            return _bedrock(*call.path.split("/")[2:])
        case "cloudformation", _:
            form = {name: value for name, (value,) in parse_qs(call.body.decode()).items()}
            stack = f"arn:aws:cloudformation:{_HERE}:stack/{form['StackName']}/1"
            return [Need(f"cloudformation:{form['Action']}", stack)]
    raise AssertionError(f"The tests don't know which permissions {action} {call.path} needs.")


def needs_of_transcribing(request):
    """What Transcribe itself does for a job, as the role that it was passed."""
    return [
        Need("s3:GetObject", request["Media"]["MediaFileUri"].replace("s3://", "arn:aws:s3:::")),
        Need("s3:PutObject", f"arn:aws:s3:::{request['OutputBucketName']}/{request['OutputKey']}"),
    ]


def _s3(call):
    name, _, key = call.path[1:].partition("/")
    bucket = f"arn:aws:s3:::{name}"
    target = f"{bucket}/{key}"
    match call.method:
        case "GET" if "list-type" in call.query:
            return [Need("s3:ListBucket", bucket)]
        case "POST" if "delete" in call.query:
            keys = ElementTree.fromstring(call.body).iterfind(".//{*}Key")
            return [Need("s3:DeleteObject", f"{bucket}/{each.text}") for each in keys]
        case "GET" if "uploadId" in call.query:
            return [Need("s3:ListMultipartUploadParts", target)]
        case "GET" | "HEAD" if key and not call.query.keys() & {"acl", "tagging", "attributes", "versionId"}:
            # Without ListBucket a missing key is a 403. The CDK's assets are never missing.
            return [Need("s3:GetObject", target), *[Need("s3:ListBucket", bucket)] * (not name.startswith("cdk-"))]
        case "PUT" | "POST" if key and "X-Amz-Tagging" not in call.headers:
            source = call.headers.get("X-Amz-Copy-Source")
            copied = [Need("s3:GetObject", f"arn:aws:s3:::{unquote(source)}")] if source else []
            return [Need("s3:PutObject", target), *copied]
    raise AssertionError(f"The tests don't know which permissions {call.method} {call.path} {call.query} needs.")


def _dynamodb(action, request):
    if "RequestItems" in request:
        ((table, writes),) = request["RequestItems"].items()
        items = [item for write in writes for body in write.values() for item in body.values()]
    else:
        table, values = request["TableName"], request.get("ExpressionAttributeValues", {})
        items = [request.get("Key") or request.get("Item") or {"pk": values.get(":partition")}]
    index = f"/index/{request['IndexName']}" if "IndexName" in request else ""
    partitions = [item["pk"]["S"] for item in items if item["pk"]]
    return [Need(action, f"arn:aws:dynamodb:{_HERE}:table/{table}{index}", {"dynamodb:LeadingKeys": partitions})]


def _transcribe(action, request):
    job = f"arn:aws:transcribe:{_HERE}:transcription-job/{request['TranscriptionJobName']}"
    if "Media" not in request:
        return [Need(action, job)]
    role = request["JobExecutionSettings"]["DataAccessRoleArn"]
    return [
        Need(action, job, {"transcribe:OutputBucketName": [request["OutputBucketName"]]}),
        Need("iam:PassRole", role, {"iam:PassedToService": ["transcribe.amazonaws.com"]}),
    ]


def _bedrock(profile, operation):
    action = "bedrock:InvokeModel" if operation == "invoke" else "bedrock:InvokeModelWithResponseStream"
    model = f"foundation-model/{profile.partition('.')[2]}"
    resources = f"{_HERE}:inference-profile/{profile}", f"{REGION}::{model}", f"::{model}"
    return [Need(action, f"arn:aws:bedrock:{resource}") for resource in resources]


def _applies(statement, need):
    assert statement.keys() <= {"Effect", "Action", "Resource", "Condition"}
    conditions = statement.get("Condition", {})
    assert conditions.keys() <= {"StringEquals", "ForAnyValue:StringEquals"}
    return (
        any(fnmatchcase(need.action, action) for action in listed(statement["Action"]))
        and any(fnmatchcase(need.resource, resource) for resource in listed(statement["Resource"]))
        and all(
            set(need.context.get(key, ())) & set(listed(wanted))
            for condition in conditions.values()
            for key, wanted in condition.items()
        )
    )


def listed(value):
    return value if isinstance(value, list) else [value]
