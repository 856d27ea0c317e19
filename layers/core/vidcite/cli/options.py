"""Options that several commands share."""

from datetime import datetime
from typing import Annotated

from typer import Argument, Option

from vidcite.domain.blob_keys import check_library

Library = Annotated[
    str, Option("--library", envvar="VIDCITE_LIBRARY", callback=check_library, help="The library to use.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Url = Annotated[str | None, Option("--url", envvar="VIDCITE_URL", help="Use the server or deployment at this address.")]
Key = Annotated[str | None, Option("--key", envvar="VIDCITE_KEY", help="The key for --url.")]
Stack = Annotated[str | None, Option("--stack", help="Use this deployed stack, with your AWS credentials.")]

SourceName = Annotated[str, Argument(metavar="SOURCE", help="The source's id, title or file name.")]
Sources = Annotated[list[str] | None, Option("--source", help="Only this source: id, title or file name. Repeatable.")]
Tags = Annotated[list[str] | None, Option("--tag", help="Only sources with this tag. Repeatable.")]
RecordedFrom = Annotated[datetime | None, Option("--from", formats=["%Y-%m-%d"], help="Recorded on or after this day.")]
RecordedTo = Annotated[datetime | None, Option("--to", formats=["%Y-%m-%d"], help="Recorded on or before this day.")]
