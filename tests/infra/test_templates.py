"""What the templates promise, in every environment."""

import json
from pathlib import Path

import pytest
from cfnlint.api import ManualArgs, lint
from cfnlint.schema import PROVIDER_SCHEMA_MANAGER

from infra.config import ENVIRONMENTS
from tests.infra.permissions import Need, allows, listed
from tests.infra.templates import REGION, Template, synthesised
from tests.support.aws import TABLE_SHAPE
from vidcite.bootstrap.aws import Resources
from vidcite.bootstrap.settings import Settings
from vidcite.doctor.account import CONCURRENCY_NEEDED
from vidcite.domain.limits import MAX_RECORDING_SECONDS
from vidcite.ingest.keyframes import plan_parts

pytestmark = pytest.mark.xdist_group("aws")

CFN_LINT_WAIVERS = {"W3005": "The CDK makes each function depend on its role as well as on the role's policy."}


@pytest.fixture(scope="module", params=[*ENVIRONMENTS, "options"])
def template(request):
    return Template(request.param)


def may(template, function, action, resource, **context):
    return allows(template.statements(template.function(function)["Role"]), Need(action, resource, context))


def states(machine):
    """Every state by its name, those in branches too."""
    for name, state in machine["States"].items():
        yield name, state
        for inner in [*state.get("Branches", ()), *filter(None, [state.get("ItemProcessor")])]:
            yield from states(inner)


def test_cdk_nag_finds_nothing_and_each_waiver_has_a_reason():
    assert json.loads((synthesised() / "validation-report.json").read_text())["pluginReports"] == []
    metadata = [resource.get("Metadata", {}) for resource in Template("prod").resources.values()]
    waivers = [rule for each in metadata for rule in each.get("cdk_nag", {}).get("rules_to_suppress", ())]
    assert waivers
    assert all(len(waiver["reason"]) > 20 for waiver in waivers)


def test_cdk_nag_would_fail_a_synthesis(tmp_path):
    from aws_cdk import Stack, aws_s3

    from infra.app import new_app

    app = new_app(str(tmp_path))
    aws_s3.Bucket(Stack(app, "careless"), "Bucket")
    with pytest.raises(RuntimeError, match="AwsSolutions-S1"):
        app.synth()


def test_cfn_lint_finds_nothing(template):
    assert lint(json.dumps(template.json), config=ManualArgs(ignore_checks=list(CFN_LINT_WAIVERS))) == []


def test_synthesis_looks_nothing_up_and_needs_no_docker_or_custom_resource(template):
    assert "missing" not in json.loads((synthesised() / "manifest.json").read_text())
    assert not json.loads((synthesised() / f"{template.name}.assets.json").read_text()).get("dockerImages")
    assert all(resource["Type"].startswith("AWS::") for resource in template.resources.values())


def test_the_table_is_the_one_that_the_catalogs_contract_runs_on(template):
    table = template.one("DynamoDB::Table")
    assert {name: table[name] for name in TABLE_SHAPE} == TABLE_SHAPE
    assert table["TimeToLiveSpecification"] == {"AttributeName": "expires_at", "Enabled": True}


def test_every_variable_is_a_setting_that_the_product_reads(template):
    known = {f"VIDCITE_{name.upper()}" for name in Settings.model_fields | Resources.model_fields}
    for function in template.all("Lambda::Function"):
        assert {name for name in function["Environment"]["Variables"] if name.startswith("VIDCITE_")} <= known


def test_the_query_function_streams_through_the_web_adapter(template):
    query, url = template.function("query"), template.properties(template.url_of("query"))
    variables = query["Environment"]["Variables"]
    assert (url["InvokeMode"], variables["AWS_LWA_INVOKE_MODE"]) == ("RESPONSE_STREAM", "response_stream")
    assert (query["Handler"], variables["AWS_LAMBDA_EXEC_WRAPPER"]) == ("run.sh", "/opt/bootstrap")
    assert any(":753240598075:layer:LambdaAdapterLayer" in layer for layer in query["Layers"])
    assert len(query["Layers"]) <= 5
    assert "VpcConfig" not in query
    assert url["AuthType"] == ("AWS_IAM" if template.name == "vidcite-options" else "NONE")


def test_a_public_url_has_both_permissions_and_no_other_function_is_public(template):
    public = {(p["FunctionName"], p["Action"]) for p in template.all("Lambda::Permission") if p["Principal"] == "*"}
    urls = [url["TargetFunctionArn"] for url in template.all("Lambda::Url") if url["AuthType"] == "NONE"]
    assert public == {(arn, f"lambda:{action}") for arn in urls for action in ("InvokeFunction", "InvokeFunctionUrl")}


def test_browsers_may_upload_from_the_app_and_fetch_links_after_a_redirect(template):
    put, get = template.one("S3::Bucket")["CorsConfiguration"]["CorsRules"]
    own = ["https://videos.example.org"] * (template.name == "vidcite-options")
    assert (put["AllowedMethods"], put["AllowedOrigins"]) == (["PUT"], ["https://*.lambda-url.us-east-1.on.aws", *own])
    assert (get["AllowedMethods"], get["AllowedOrigins"]) == (["GET", "HEAD"], ["*"])
    assert template.properties(template.url_of("clip"))["Cors"]["AllowOrigins"] == ["*"]
    assert "Cors" not in template.properties(template.url_of("query")), "It would overrule the origins of widgets."


def test_data_is_private_and_encrypted(template):
    bucket = template.one("S3::Bucket")
    assert list(bucket["PublicAccessBlockConfiguration"].values()) == [True] * 4
    assert bucket["BucketEncryption"]
    assert template.one("DynamoDB::Table")["SSESpecification"]["SSEEnabled"]
    assert all(queue["SqsManagedSseEnabled"] for queue in template.all("SQS::Queue"))
    for domain in template.all("OpenSearchService::Domain"):
        assert domain["EncryptionAtRestOptions"]["Enabled"]
        assert domain["DomainEndpointOptions"]["EnforceHTTPS"]
        assert [each["Principal"] for each in domain["AccessPolicies"]["Statement"]] == [
            {"AWS": "arn:aws:iam::123456789012:root"}
        ]


def test_only_prod_keeps_and_backs_up_its_data(template):
    kinds = "S3::Bucket", "DynamoDB::Table", "OpenSearchService::Domain", "S3Vectors::VectorBucket"
    stores = [store for kind in kinds for store in template.ids(kind)]
    kept = [
        *(template.resources[store]["DeletionPolicy"].startswith("Retain") for store in stores),
        "VersioningConfiguration" in template.one("S3::Bucket"),
        template.one("DynamoDB::Table")["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"],
    ]
    assert kept == [template.name == "vidcite-prod"] * 5


def test_no_role_has_a_wildcard_action_or_a_managed_policy(template):
    for role in template.all("IAM::Role"):
        assert "ManagedPolicyArns" not in role
    for policy in template.all("IAM::Policy"):
        assert not [a for s in policy["PolicyDocument"]["Statement"] for a in listed(s["Action"]) if "*" in a]


def test_a_function_may_do_only_its_own_work():
    dev = Template("dev")
    table = dev.attribute(dev.ids("DynamoDB::Table")[0], "Arn")
    bucket, keys = dev.attribute(dev.ids("S3::Bucket")[0], "Arn"), {"dynamodb:LeadingKeys": ["keys"]}

    def who(action, resource, **context):
        return {name for name in dev.functions if may(dev, name, action, resource, **context)}

    assert who("dynamodb:PutItem", table, **keys) == who("dynamodb:BatchWriteItem", table, **keys) == set()
    assert who("dynamodb:GetItem", table, **keys) == {"query"}
    assert dev.functions.keys() - who("dynamodb:PutItem", table) == {"clip"}
    assert who("s3:PutObject", f"{bucket}/uploads/a") == set()
    assert who("s3:PutObject", f"{bucket}/uploads/.inbox/a") == {"query", "transcribe"}
    assert who("s3:DeleteObject", f"{bucket}/uploads/a") == {"query", "intake", "upkeep"}
    assert who("s3:PutObject", f"{bucket}/clips/a") == {"clip"}
    assert who("textract:DetectDocumentText", "*") == {"read_part", "clip"}
    assert who("secretsmanager:GetSecretValue", dev.outputs["LinkSecret"]) == {"query", "clip"}
    assert who("states:StartExecution", dev.outputs["StateMachine"]) == {"intake", "query", "upkeep"}


def test_every_step_waits_out_throttling_and_transient_errors(template):
    machine = json.loads(template.one("StepFunctions::StateMachine")["DefinitionString"])
    tasks = [state for _, state in states(machine) if state["Type"] == "Task"]
    assert len(tasks) == 8
    for task in tasks:
        retried = {name for retry in task["Retry"] if retry["BackoffRate"] > 1 for name in retry["ErrorEquals"]}
        assert retried >= {"TransientError", "Lambda.TooManyRequestsException", "Lambda.ServiceException"}


def test_the_longest_recording_fits_the_history_after_waiting_as_long_as_it_may():
    machine = json.loads(Template("prod").one("StepFunctions::StateMachine")["DefinitionString"])
    a_poll, a_part, long_wait, short_waits, transcribe_polls = 9, 7, 600, 400, 500
    waiting = a_poll * (machine["TimeoutSeconds"] / long_wait + short_waits + transcribe_polls)
    assert waiting + a_part * plan_parts(MAX_RECORDING_SECONDS) < 20_000


def test_undeliverable_events_and_dead_executions_raise_alarms(template):
    (dead,) = (each for each in template.ids("SQS::Queue") if "RedrivePolicy" not in template.properties(each))
    for rule in template.all("Events::Rule"):
        assert rule["Targets"][0]["DeadLetterConfig"] == {"Arn": template.attribute(dead, "Arn")}
    (ended,) = (rule for rule in template.all("Events::Rule") if rule["EventPattern"]["source"] == ["aws.states"])
    assert set(ended["EventPattern"]["detail"]["status"]) == {"FAILED", "TIMED_OUT", "ABORTED"}
    if template.name == "vidcite-personal":
        return
    alarms = template.all("CloudWatch::Alarm")
    assert all(alarm["AlarmActions"] == template.ids("SNS::Topic") for alarm in alarms)
    assert [{"Name": "QueueName", "Value": dead}] in [alarm["Dimensions"] for alarm in alarms]
    assert "CitationsPerAnswer" in template.one("CloudWatch::Dashboard")["DashboardBody"]


def test_the_schedule_may_run_the_upkeep_function(template):
    target = template.one("Scheduler::Schedule")["Target"]
    assert target["Arn"] == template.attribute(template.functions["upkeep"], "Arn")
    assert allows(template.statements(target["RoleArn"]), Need("lambda:InvokeFunction", target["Arn"]))


def test_a_failed_first_deploy_of_prod_leaves_only_an_empty_table_with_no_fixed_name():
    prod = Template("prod")
    assert [name for name, each in prod.resources.items() if each.get("DeletionPolicy") == "Retain"] == prod.ids(
        "DynamoDB::Table"
    )
    assert "TableName" not in prod.one("DynamoDB::Table")


def test_personal_has_nothing_that_bills_by_the_month_but_one_secret():
    personal = Template("personal")
    by_use = "DynamoDB Events IAM Lambda Logs S3 S3Vectors SQS Scheduler StepFunctions".split()
    others = [each["Type"] for each in personal.resources.values() if each["Type"].split("::")[1] not in by_use]
    assert others == ["AWS::SecretsManager::Secret"]


def test_personal_leaves_half_of_a_new_accounts_ten_calls_to_the_app_while_uploads_run():
    personal = Template("personal")
    functions = personal.all("Lambda::Function")
    assert not [each for each in functions if "ReservedConcurrentExecutions" in each or each["MemorySize"] > 3008]
    machine = dict(states(json.loads(personal.one("StepFunctions::StateMachine")["DefinitionString"])))
    sources = int(personal.function("admit")["Environment"]["Variables"]["SOURCES_AT_ONCE"])
    intake, upkeep = personal.one("Lambda::EventSourceMapping")["ScalingConfig"]["MaximumConcurrency"], 1
    assert sources * (1 + machine["Parts"]["MaxConcurrency"]) + intake + upkeep <= 5


def test_updating_a_stack_of_release_0_1_0_replaces_nothing_that_holds_data_or_has_a_name():
    """The file has that release's stores whole, and of other such resources the properties that force a new one."""
    templates = {name: Template(name) for name in ("dev", "staging", "prod")}
    for old in map(json.loads, Path(__file__).with_name("stack-0.1.0.jsonl").read_text().splitlines()):
        new = templates[old["environment"]].resources[old["id"]]
        schema = PROVIDER_SCHEMA_MANAGER.get_resource_schema(REGION, old["Type"]).schema
        paths = [*schema.get("createOnlyProperties", ()), *schema.get("conditionalCreateOnlyProperties", ())]
        assert new["Type"] == old["Type"]
        for name in {path.split("/")[2] for path in paths} | ({"GenerateSecretString"} & old["Properties"].keys()):
            assert new["Properties"].get(name) == old["Properties"].get(name), (old["id"], name)


def test_doctor_knows_the_concurrency_that_each_environment_needs():
    for name in ENVIRONMENTS:
        reserved = sum(each.get("ReservedConcurrentExecutions", 0) for each in Template(name).all("Lambda::Function"))
        assert CONCURRENCY_NEEDED[name] == (reserved + 100 if reserved else 10)


def test_a_function_may_fetch_the_models_that_it_runs_and_has_room_for_them():
    dev, settings = Template("dev"), Settings()
    variables = {name: dev.function(name)["Environment"]["Variables"] for name in dev.functions}
    archives = {name: json.loads(each.get("VIDCITE_MODEL_ARCHIVES", "{}")) for name, each in variables.items()}
    cross_encoders = settings.reranker_model, settings.reader_model, settings.entailment_model
    assert list(archives["query"]) == [settings.embedding_model, *cross_encoders]
    for name in "assemble", "index", "mindmap", "query":
        keys = [url.removeprefix("s3://") for url in archives[name].values()]
        assert all(may(dev, name, "s3:GetObject", f"arn:aws:s3:::{key}") for key in keys)
        sizes = [dev.models[tuple(key.split("/"))].stat().st_size for key in keys]
        assert 0 < 2 * sum(sizes) < dev.function(name)["EphemeralStorage"]["Size"] * 2**20
