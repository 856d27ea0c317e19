"""The schedule that deletes what has expired, repairs, and fails the sources that nothing is working on."""

from aws_cdk import Aws, Duration
from aws_cdk import aws_iam as iam
from aws_cdk import aws_scheduler as scheduler
from aws_cdk import aws_scheduler_targets as targets
from constructs import Construct

from infra.config import Config
from infra.constructs.functions import LONGEST_TIMEOUT, Function, Layers
from infra.constructs.pipeline import Pipeline
from infra.constructs.search import Search
from infra.constructs.steps import grant_sweeping
from infra.constructs.storage import Storage
from infra.constructs.waivers import waive_wildcard
from vidcite.domain.blob_keys import SOURCES, UPLOADS


class Upkeep(Construct):
    def __init__(
        self, scope: Construct, config: Config, layers: Layers, storage: Storage, search: Search, pipeline: Pipeline
    ) -> None:
        super().__init__(scope, "Upkeep")
        self.worker = Function(self, "upkeep", layers, megabytes=1024, timeout=LONGEST_TIMEOUT)
        self.worker.set(VIDCITE_CLIP_DAYS=config.clip_days, UPGRADES_AN_HOUR=config.upgrades_an_hour)
        storage.grant_records(self.worker)
        storage.grant_finding_expired(self.worker)
        grant_sweeping(self.worker, storage, search)
        storage.grant_blobs(self.worker, read=[SOURCES, UPLOADS], write=[SOURCES], delete=[UPLOADS])
        pipeline.grant_watch(self.worker)
        pipeline.grant_start(self.worker)

        own_schedules = {"StringEquals": {"aws:SourceAccount": Aws.ACCOUNT_ID}}
        role = iam.Role(
            self, "ScheduleRole", assumed_by=iam.ServicePrincipal("scheduler.amazonaws.com", conditions=own_schedules)
        )
        scheduler.Schedule(
            self,
            "Hourly",
            schedule=scheduler.ScheduleExpression.rate(Duration.hours(1)),
            target=targets.LambdaInvoke(self.worker.function, role=role, retry_attempts=2),
        )
        waive_wildcard(role, f"{self.worker.function.function_arn}:*", "The versions of this one function.")
