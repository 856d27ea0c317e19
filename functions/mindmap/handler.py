"""Has the language model draw a mind map, which takes longer than a request should."""

from uuid import UUID

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.runtime import Json, core, observed
from vidcite.domain.blob_keys import VersionRef


@observed
def handler(event: Json, context: LambdaContext) -> None:
    ref = VersionRef(event["library"], UUID(event["source_id"]), event["version"])
    core.maps.draw(ref, event["depth"], event["max_branches"])
