"""Options that several commands share, and the library that they name."""

from datetime import datetime
from typing import Annotated

from typer import Argument, Option

from vidcite.backends import Backend, open_backend
from vidcite.cli.terminal import print_note
from vidcite.domain.blob_keys import check_library
from vidcite.service import Installation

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
Speaker = Annotated[str | None, Option("--speaker", metavar="NAME", help="Only what this speaker says.")]
RecordedFrom = Annotated[datetime | None, Option("--from", formats=["%Y-%m-%d"], help="Recorded on or after this day.")]
RecordedTo = Annotated[datetime | None, Option("--to", formats=["%Y-%m-%d"], help="Recorded on or before this day.")]


def backend(library: str, url: str | None, key: str | None) -> Backend:
    return open_backend(
        library, url, key, on_pause=lambda wait: print_note(f"The server asks for a pause of {wait} s.")
    )


def backend_or_stack(library: str, url: str | None, key: str | None, stack: str | None) -> Backend:
    """For maintenance. A stack wins over an address, which may only be lying in the environment."""
    installation = Installation.configured(stack)
    return backend(library, url, key) if url and installation.is_local else installation.library(library)
