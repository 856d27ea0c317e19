"""The state machine that makes one version of a source.

Only the job passes between states: each step leaves its result in the bucket. So a payload stays under 15 KB of the
256 KiB allowed. A part adds 7 events to an execution's history and a poll 9: at worst 75 parts, 500 polls of Transcribe
and a week's 1,410 polls for a turn, which come to about 17,700 of the 25,000 allowed.
"""

from aws_cdk import ArnFormat, Duration, Stack
from aws_cdk import aws_events as events
from aws_cdk import aws_events_targets as targets
from aws_cdk import aws_logs as logs
from aws_cdk import aws_sqs as sqs
from aws_cdk import aws_stepfunctions as sfn
from aws_cdk import aws_stepfunctions_tasks as tasks
from constructs import Construct

from infra.config import Config
from infra.constructs.functions import Function
from infra.constructs.steps import Steps
from infra.constructs.waivers import waive_wildcard
from vidcite.domain.errors import TransientError

_JOB = {"job.$": "$.job"}  # Drops a loop's count, so that the next loop starts anew.
_PART = _JOB | {"part.$": "$.part", "retries.$": "$$.State.RetryCount"}
_TIMEOUT = Duration.days(7)  # Mostly for the queue.
_LAMBDA_FAULTS = [
    "Lambda.AWSLambdaException",
    "Lambda.ClientExecutionTimeoutException",
    "Lambda.SdkClientException",
    "Lambda.ServiceException",
]
# Error names, and how often to retry. Pauses double up to five minutes, so 20 are about 40 minutes and 200 eight hours.
_RETRIES = ([TransientError.__name__, *_LAMBDA_FAULTS], 20), (["Lambda.TooManyRequestsException"], 200)


class Pipeline(Construct):
    def __init__(self, scope: Construct, config: Config, steps: Steps, dead_letters: sqs.IQueue) -> None:
        super().__init__(scope, "Pipeline")
        self._name = f"{config.stack_name}-ingest"
        log_group = logs.LogGroup(
            self,
            "Logs",
            # This prefix keeps the log delivery policy, which an account shares, within its size limit.
            log_group_name=f"/aws/vendedlogs/states/{self._name}",
            retention=config.log_retention,
            removal_policy=config.removal,
        )
        self.machine = sfn.StateMachine(
            self,
            "Machine",
            state_machine_name=self._name,
            definition_body=sfn.DefinitionBody.from_chainable(self._definition(config, steps)),
            timeout=_TIMEOUT,
            tracing_enabled=True,
            logs=sfn.LogOptions(destination=log_group, level=sfn.LogLevel.ALL),
        )
        waive_wildcard(self.machine, "*", "Log delivery and X-Ray take no resource's ARN.")
        for step in steps.node.children:
            if isinstance(step, Function):
                waive_wildcard(self.machine, f"{step.function.function_arn}:*", "The versions of this one function.")

        # No Catch sees a time-out, an abort or a full history.
        events.Rule(
            self,
            "Ended",
            event_pattern=events.EventPattern(
                source=["aws.states"],
                detail_type=["Step Functions Execution Status Change"],
                detail={
                    "stateMachineArn": [self.machine.state_machine_arn],
                    "status": ["FAILED", "TIMED_OUT", "ABORTED"],
                },
            ),
            targets=[targets.LambdaFunction(steps.fail.function, dead_letter_queue=dead_letters)],
        )

    def grant_start(self, function: Function) -> None:
        function.set(VIDCITE_STATE_MACHINE=self.machine.state_machine_arn)
        function.allow(["states:StartExecution"], self.machine.state_machine_arn)

    def grant_watch(self, function: Function) -> None:
        function.set(VIDCITE_STATE_MACHINE=self.machine.state_machine_arn)
        executions = Stack.of(self).format_arn(
            service="states",
            resource="execution",
            resource_name=f"{self._name}:*",
            arn_format=ArnFormat.COLON_RESOURCE_NAME,
        )
        function.allow(["states:DescribeExecution"], executions, why="Executions are named after their attempt.")

    def _definition(self, config: Config, steps: Steps) -> sfn.IChainable:
        discard = sfn.JsonPath.DISCARD
        parts = sfn.Map(
            self,
            "Parts",
            items_path="$.parts",
            item_selector={"job.$": "$.job", "part.$": "$$.Map.Item.Value"},
            max_concurrency=config.parts_at_once,
            result_path=discard,
        ).item_processor(self._task("ReadPart", steps.read_part, "$", _PART))
        reading = sfn.Parallel(self, "Read", result_path=discard)
        reading.branch(self._loop("Transcribe", steps.transcribe, sfn.Succeed(self, "Transcribed")))
        reading.branch(parts)

        admitted = sfn.Pass(self, "Admitted", parameters=_JOB)
        (
            admitted.next(self._task("Probe", steps.probe, "$.parts"))
            .next(reading)
            .next(self._task("Assemble", steps.assemble, discard))
            .next(self._task("Index", steps.index, discard))
            .next(self._task("Publish", steps.publish, discard))
        )
        outcome = (
            sfn.Choice(self, "Superseded?")
            .when(sfn.Condition.boolean_equals("$.outcome.failed", False), sfn.Succeed(self, "Superseded"))
            .otherwise(sfn.Fail(self, "Failed", error="SourceFailed", cause="The source's record has the reason."))
        )
        # A Parallel of one branch is how the language puts one Catch around many states.
        everything = sfn.Parallel(self, "Ingest", result_path=discard)
        arrived = sfn.Pass(self, "Arrived", parameters=_JOB | {"started.$": "$$.Execution.StartTime"})
        everything.branch(arrived.next(self._loop("Admit", steps.admit, admitted)))
        return everything.add_catch(
            self._task("MarkFailed", steps.fail, "$.outcome").next(outcome), result_path="$.error"
        )

    def _loop(self, name: str, step: Function, then: sfn.IChainable) -> sfn.IChainable:
        """Calls the step until it is done, waiting as long as it says."""
        task = self._task(name, step, "$.poll")
        wait = sfn.Wait(self, f"WaitTo{name}", time=sfn.WaitTime.seconds_path("$.poll.wait_seconds"))
        done = sfn.Choice(self, f"{name}Done?").when(sfn.Condition.boolean_equals("$.poll.done", True), then)
        return task.next(done.otherwise(wait.next(task)))

    def _task(
        self, name: str, step: Function, result_path: str, payload: dict[str, str] | None = None
    ) -> tasks.LambdaInvoke:
        task = tasks.LambdaInvoke(
            self,
            name,
            lambda_function=step.function,
            payload=sfn.TaskInput.from_object(payload) if payload else None,
            payload_response_only=True,
            result_path=result_path,
            retry_on_service_exceptions=False,
        )
        for errors, attempts in _RETRIES:
            task.add_retry(
                errors=errors,
                max_attempts=attempts,
                interval=Duration.seconds(2),
                backoff_rate=2,
                max_delay=Duration.minutes(5),
                jitter_strategy=sfn.JitterType.FULL,
            )
        return task
