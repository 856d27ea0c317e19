"""One environment, put together."""

from aws_cdk import App, Duration, Stack

from infra.bundles.bundler import Bundler
from infra.bundles.libraries import Platform
from infra.config import Config
from infra.constructs.api import Api
from infra.constructs.functions import Function, Layers
from infra.constructs.intake import Intake, new_queue
from infra.constructs.monitoring import Monitoring
from infra.constructs.operators import Operators
from infra.constructs.pipeline import Pipeline
from infra.constructs.search import new_search
from infra.constructs.steps import Steps
from infra.constructs.storage import Storage
from infra.constructs.upkeep import Upkeep


class VidciteStack(Stack):
    """It names no account or region, so synthesis looks nothing up."""

    def __init__(self, app: App, config: Config, platform: Platform) -> None:
        super().__init__(
            app,
            config.stack_name,
            description=f"vidcite ({config.name})",
            termination_protection=config.keep_data,
            tags={"application": "vidcite", "environment": config.name},
        )
        layers = Layers(self, config, Bundler(platform))
        storage = Storage(self, config)
        search = new_search(self, config)
        dead_letters = new_queue(self, "DeadLetters", retention_period=Duration.days(14))

        pipeline = Pipeline(self, config, Steps(self, config, layers, storage, search), dead_letters)
        intake = Intake(self, layers, storage, search, pipeline, dead_letters)
        api = Api(self, config, layers, storage, search, pipeline)
        Upkeep(self, config, layers, storage, search, pipeline)

        Operators(self, config, storage, search, pipeline, api)
        functions = [each for each in self.node.find_all() if isinstance(each, Function)]
        if config.monitoring or config.alarm_email:
            Monitoring(self, config, functions, pipeline.machine, intake.queue, dead_letters)
