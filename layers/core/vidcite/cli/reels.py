"""`vidcite reel`."""

import sys
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ValidationError
from typer import Argument, FileBinaryRead, Option, Typer

from vidcite.backends import save_blocks
from vidcite.cli import options
from vidcite.cli.terminal import err, out, plain, print_json, print_note
from vidcite.domain.errors import InvalidInputError
from vidcite.domain.reels import CitedSpan, reel_kind_of
from vidcite.domain.time import format_clock

commands = Typer()

_USAGE = 'Give it citations as JSON: vidcite ask "..." --json | vidcite reel -o answer.mp4'


class _Cited(BaseModel):
    citations: list[CitedSpan]


@commands.command()
def reel(
    output: Annotated[Path, Option("--output", "-o", help="An .mp4 or .mp3 file.")],
    file: Annotated[
        FileBinaryRead | None, Argument(help="What ask, search or mentions printed with --json. Default: a pipe.")
    ] = None,
    captions: Annotated[Path | None, Option(help="Also save the captions here, as WebVTT.")] = None,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Save an answer's citations, or a list of mentions, as one video or recording."""
    kind = reel_kind_of(output)
    if file is None and sys.stdin.isatty():
        raise InvalidInputError(f"A reel is made from citations. {_USAGE}")
    try:
        cited = _Cited.model_validate_json((file or sys.stdin.buffer).read())
    except ValidationError:
        raise InvalidInputError(f"The input holds no list of citations. {_USAGE}") from None
    backend = options.backend(library, url, key)
    made = backend.reels.plan(cited.citations, kind)
    with err.status(f"Cutting {format_clock(made.duration)} of {kind}"):
        save_blocks(backend.reels.read(made.url), output)
    if captions:
        save_blocks(backend.reels.read(made.captions_url), captions)
    if made.notice:
        print_note(made.notice)
    if as_json:
        print_json({**dict(made), "path": output.absolute()})
        return
    for part in made.parts:
        place = part.timestamp_range.format_display()
        out.print(plain(f"{format_clock(part.start_time):>8}  ", "cyan") + plain(f"{part.title}, {place}"))
    out.print(plain(f"Saved {format_clock(made.duration)} as {output}"))
