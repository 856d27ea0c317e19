"""Long work on AWS: ingest in the state machine, and maps in a function of their own."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from vidcite.adapters.aws.account import Account
from vidcite.adapters.aws.errors import aws_errors, suppress_codes
from vidcite.domain.blob_keys import VersionRef
from vidcite.domain.sources import IngestJob
from vidcite.ports import DrawMap


@dataclass(frozen=True)
class StepFunctionsRunner:
    """The two targets come as functions, since most callers are told of only one."""

    account: Account
    state_machine: Callable[[], str]
    map_function: Callable[[], str]

    def ingest(self, job: IngestJob) -> None:
        with aws_errors("Step Functions"), suppress_codes("ExecutionAlreadyExists"):
            self.account.client("stepfunctions").start_execution(
                stateMachineArn=self.state_machine(),
                name=str(job.attempt),
                input=json.dumps({"job": job.model_dump(mode="json")}),
            )

    def is_running(self, job: IngestJob) -> bool:
        """False if the job's execution has ended, or never began."""
        arn = f"{self.state_machine().replace(':stateMachine:', ':execution:')}:{job.attempt}"
        with aws_errors("Step Functions"), suppress_codes("ExecutionDoesNotExist"):
            execution = self.account.client("stepfunctions").describe_execution(executionArn=arn)
            return bool(execution["status"] == "RUNNING")
        return False

    def draw_map(self, draw: DrawMap, ref: VersionRef, depth: int, max_branches: int) -> None:
        version = {"library": ref.library, "source_id": str(ref.source_id), "version": ref.version}
        with aws_errors("Lambda"):
            self.account.client("lambda").invoke(
                FunctionName=self.map_function(),
                InvocationType="Event",
                Payload=json.dumps(version | {"depth": depth, "max_branches": max_branches}),
            )
