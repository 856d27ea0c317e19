"""The alarms, the topic that they notify, and the dashboard."""

from collections.abc import Sequence

from aws_cdk import Aws, Duration, RemovalPolicy
from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_cloudwatch_actions as actions
from aws_cdk import aws_iam as iam
from aws_cdk import aws_kms as kms
from aws_cdk import aws_sns as sns
from aws_cdk import aws_sns_subscriptions as subscriptions
from aws_cdk import aws_sqs as sqs
from aws_cdk import aws_stepfunctions as sfn
from constructs import Construct

from infra.config import Config, SearchNodes
from infra.constructs.functions import METRICS_NAMESPACE, Function

_PERIOD = Duration.minutes(5)
_AT_LEAST = cloudwatch.ComparisonOperator.GREATER_THAN_OR_EQUAL_TO_THRESHOLD
_BELOW = cloudwatch.ComparisonOperator.LESS_THAN_THRESHOLD


class Monitoring(Construct):
    def __init__(
        self,
        scope: Construct,
        config: Config,
        functions: Sequence[Function],
        machine: sfn.StateMachine,
        uploads: sqs.Queue,
        dead_letters: sqs.Queue,
    ) -> None:
        super().__init__(scope, "Monitoring")
        self._config = config
        self._topic = self._new_topic()
        named = {each.name: each.function for each in functions}
        query, clip = named["query"], named["clip"]

        latency = [self._own("AnswerLatency", statistic) for statistic in ("p50", "p95")]
        citation_errors = self._own("CitationErrors", "Sum")
        server_errors = [function.metric("Url5xxCount", statistic="Sum") for function in (query, clip)]
        waiting = uploads.metric_approximate_age_of_oldest_message()
        dead = dead_letters.metric_approximate_number_of_messages_visible()
        failed, timed_out = machine.metric_failed(), machine.metric_timed_out()
        claude_failures = self._own("ClaudeFailures", "Sum")

        alarms = [
            self._alarm("DeadLetters", dead, 1, "An event could not be handled. The dead-letter queue holds it."),
            self._alarm("UploadsWaiting", waiting, 1800, "An upload has gone unnoticed for half an hour."),
            self._alarm("SourcesFailing", failed, 3, "Several sources failed. `vidcite list` shows why."),
            self._alarm("IngestTimedOut", timed_out, 1, "A source waited or ran for a week."),
            self._alarm("QueryErrors", server_errors[0], 5, "The app is answering with 5xx."),
            self._alarm("QueryThrottles", query.metric_throttles(), 1, "The app is at its concurrency limit."),
            self._alarm("ClipErrors", server_errors[1], 5, "Clips can't be cut."),
            self._alarm("SlowAnswers", latency[1], 30_000, "One answer in twenty takes over 30 s.", periods=3),
            self._alarm("CitationErrors", citation_errors, 5, "Citations are being dropped, or lack their links."),
            self._alarm("MapErrors", named["mindmap"].metric_errors(), 1, "A mind map's drawing died."),
            self._alarm("UpkeepErrors", named["upkeep"].metric_errors(), 1, "The hourly clean-up failed."),
            self._alarm("ClaudeFailures", claude_failures, 3, "Claude is failing, so answers are only quoted."),
        ]
        graphs = {
            "Answer latency": latency,
            "Citations": [self._own("CitationsPerAnswer", "Average"), citation_errors],
            "Requests and 5xx": [query.metric_invocations(), clip.metric_invocations(), *server_errors],
            "Sources": [machine.metric_started(), machine.metric_succeeded(), failed, timed_out],
            "Upload events": [uploads.metric_approximate_number_of_messages_visible(), dead],
            "Errors": [function.metric_errors() for function in named.values()],
            "Throttles": [function.metric_throttles() for function in named.values()],
            "Longest call": [function.metric_duration(statistic="Maximum") for function in named.values()],
            "Failed calls to Claude": [claude_failures],
        }
        if isinstance(config.search, SearchNodes):
            free, pressure = self._domain("FreeStorageSpace", "Minimum"), self._domain("JVMMemoryPressure", "Maximum")
            a_fifth = config.search.gibibytes * 1024 / 5
            alarms += [
                self._alarm("SearchRed", self._domain("ClusterStatus.red", "Maximum"), 1, "An index is unavailable."),
                self._alarm("SearchDisk", free, a_fifth, "A search node has under a fifth of its disk free.", _BELOW),
                self._alarm("SearchMemory", pressure, 95, "A search node is short of memory.", periods=3),
            ]
            graphs["Search nodes"] = [self._domain("CPUUtilization", "Maximum"), pressure]
        dashboard = cloudwatch.Dashboard(self, "Dashboard")
        dashboard.add_widgets(cloudwatch.AlarmStatusWidget(alarms=alarms, title="Alarms", width=24, height=4))
        dashboard.add_widgets(
            *(cloudwatch.GraphWidget(title=name, left=each, width=8) for name, each in graphs.items())
        )

    def _new_topic(self) -> sns.Topic:
        # CloudWatch can't publish to a topic that is encrypted with AWS's own key for SNS.
        key = kms.Key(self, "Key", enable_key_rotation=True, removal_policy=RemovalPolicy.DESTROY)
        topic = sns.Topic(
            self, "Alarms", topic_name=f"{self._config.stack_name}-alarms", master_key=key, enforce_ssl=True
        )
        own_alarms = {"StringEquals": {"aws:SourceAccount": Aws.ACCOUNT_ID}}
        sender = iam.ServicePrincipal("cloudwatch.amazonaws.com", conditions=own_alarms)
        key.add_to_resource_policy(
            iam.PolicyStatement(principals=[sender], actions=["kms:Decrypt", "kms:GenerateDataKey*"], resources=["*"])
        )
        topic.add_to_resource_policy(
            iam.PolicyStatement(principals=[sender], actions=["sns:Publish"], resources=[topic.topic_arn])
        )
        if self._config.alarm_email:
            topic.add_subscription(subscriptions.EmailSubscription(self._config.alarm_email))
        return topic

    def _alarm(
        self,
        name: str,
        metric: cloudwatch.Metric,
        threshold: float,
        meaning: str,
        comparison: cloudwatch.ComparisonOperator = _AT_LEAST,
        periods: int = 1,
    ) -> cloudwatch.Alarm:
        alarm = metric.create_alarm(
            self,
            name,
            alarm_name=f"{self._config.stack_name}-{name}",
            alarm_description=meaning,
            threshold=threshold,
            comparison_operator=comparison,
            evaluation_periods=periods,
            treat_missing_data=cloudwatch.TreatMissingData.NOT_BREACHING,
        )
        alarm.add_alarm_action(actions.SnsAction(self._topic))
        return alarm

    def _own(self, name: str, statistic: str) -> cloudwatch.Metric:
        return _metric(METRICS_NAMESPACE, name, statistic, service=self._config.stack_name)

    def _domain(self, name: str, statistic: str) -> cloudwatch.Metric:
        return _metric("AWS/ES", name, statistic, DomainName=self._config.stack_name, ClientId=Aws.ACCOUNT_ID)


def _metric(namespace: str, name: str, statistic: str, **dimensions: str) -> cloudwatch.Metric:
    return cloudwatch.Metric(
        namespace=namespace, metric_name=name, statistic=statistic, dimensions_map=dimensions, period=_PERIOD
    )
