"""`vidcite doctor` on a computer, and on an account before a deploy. tests/functions runs it on a deployment."""

import json

import pytest
from typer.testing import CliRunner

from tests.support.aws import aws, aws_server, json_reply  # noqa: F401
from tests.support.aws_models import Refusal
from vidcite.cli import app

pytestmark = pytest.mark.xdist_group("aws")

ACCESS = {
    "authorizationStatus": "AUTHORIZED",
    "entitlementAvailability": "AVAILABLE",
    "regionAvailability": "AVAILABLE",
}


def doctor(*arguments):
    result = CliRunner().invoke(app, ["doctor", "--json", *arguments], catch_exceptions=False)
    findings = json.loads(result.stdout)["findings"]
    return result.exit_code, {each["name"]: f"{each['status']}: {each['detail']}" for each in findings}


def account(is_new):
    """What moto doesn't answer."""

    def answer(call, forward):
        if call.service == "lambda":
            return json_reply({"AccountLimit": {"UnreservedConcurrentExecutions": 10 if is_new else 1000}})
        if call.path == "/foundation-model-availability/anthropic.claude-sonnet-5-6":
            return json_reply(
                ACCESS | {"agreementAvailability": {"status": "NOT_AVAILABLE" if is_new else "AVAILABLE"}}
            )
        if call.service == "bedrock":
            raise Refusal(404, "ResourceNotFoundException")
        if call.service == "transcribe" and is_new:
            raise Refusal(400, "SubscriptionRequiredException")
        return forward() if call.service in ("sts", "cloudformation") else json_reply({})

    return answer


def test_a_computer_is_told_of_its_models_disk_and_settings_but_no_secret_is_shown(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-private")
    monkeypatch.setenv("VIDCITE_ANSWERER", "anthropic")
    monkeypatch.setenv("VIDCITE_WHISPER_MODEL", "large")
    status, findings = doctor()
    assert (status, findings["Embedding model"][:3], "GB are free" in findings["Disk"]) == (0, "ok:", True)
    assert (findings["Speaker model"][:3], findings["Entailment model"][:3]) == ("ok:", "ok:")
    assert findings["Whisper model"].startswith("warning: large isn't downloaded")
    assert "Whisper runs on the " in findings["Whisper device"]
    assert "whisper_model is large; answerer is anthropic; anthropic_api_key is set" in findings["Settings"]


@pytest.mark.parametrize(
    ("variable", "value", "status", "told"),
    [
        ("VIDCITE_WISPER_MODEL", "tiny", 0, "Did you mean VIDCITE_WHISPER_MODEL?"),
        ("VIDCITE_MAX_KEYFRAMES", "many", 1, "VIDCITE_MAX_KEYFRAMES can't be used"),
        ("VIDCITE_HOME", __file__, 1, "can't be written to"),
    ],
)
def test_a_mistaken_setting_is_named(monkeypatch, variable, value, status, told):
    monkeypatch.setenv(variable, value)
    found = doctor()
    assert (found[0], told in " ".join(found[1].values())) == (status, True)


@pytest.mark.parametrize(
    ("variable", "value", "told"),
    [
        ("VIDCITE_OPENAI_MODEL", "small:3b", "ok: {url} has small:3b."),
        ("VIDCITE_OPENAI_MODEL", "large", "warning: {url} has small:3b, but lists no large."),
        ("VIDCITE_OPENAI_MODEL", "", "failed: {url} has small:3b. Set VIDCITE_OPENAI_MODEL."),
        ("OPENAI_BASE_URL", "", "failed: Set OPENAI_BASE_URL"),
        ("VIDCITE_ANSWERER", "", "warning: small:3b isn't used."),
    ],
)
def test_a_model_server_is_asked_for_its_model(model_server, monkeypatch, variable, value, told):
    monkeypatch.setenv("OPENAI_BASE_URL", model_server.url.replace("//", "//me:private@"))
    monkeypatch.setenv(variable, value)
    findings = doctor()[1]
    assert findings["Language model"].startswith(told.format(url=model_server.url))
    assert "private" not in findings["Settings"]


def test_a_new_account_is_told_each_thing_that_it_lacks_with_the_remedy(aws):  # noqa: F811
    aws.intercept = account(is_new=True)
    status, findings = doctor("--aws")
    assert (status, "npx aws-cdk bootstrap" in findings["CDK bootstrap"]) == (1, True)
    assert "paid plan" in findings["Transcribe"]
    assert all(words in findings["Lambda concurrency"] for words in ("for personal, dev.", "prod needs 240", "quota"))
    assert all(words in findings["Claude on Bedrock"] for words in ("use-case form", "aws-marketplace:Subscribe"))


def test_a_ready_account_is_warned_only_of_what_its_region_lacks(aws, monkeypatch):  # noqa: F811
    monkeypatch.setenv("AWS_REGION", "eu-north-1")
    template = json.dumps({"Resources": {"Queue": {"Type": "AWS::SQS::Queue"}}})
    aws.client("cloudformation", "eu-north-1").create_stack(StackName="CDKToolkit", TemplateBody=template)
    aws.intercept = account(is_new=False)
    status, findings = doctor("--aws")
    assert (status, [name for name, each in findings.items() if each[:3] != "ok:"]) == (0, ["Textract"])
    assert "isn't offered in eu-north-1" in findings["Textract"]
