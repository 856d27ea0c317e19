"""Commands that take a transcript or a clip from a source."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from vidcite.backends import save_clip
from vidcite.cli import options
from vidcite.cli.terminal import (
    out,
    plain,
    print_json,
    print_note,
    print_text,
)
from vidcite.domain.formats import CLIP_EXTENSIONS, TranscriptFormat, implied_clip_kind
from vidcite.domain.sources import ClipKind
from vidcite.domain.time import format_clock, parse_clock

commands = Typer()


@commands.command()
def transcript(
    name: options.SourceName,
    format: Annotated[TranscriptFormat, Option(help="Each can be added again.")] = "txt",
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Print a source's transcript."""
    backend = options.backend(library, url, key)
    source = backend.sources.named(name)
    print_text(text := backend.content.transcript(source.id, "json" if as_json else format))
    if not text.strip():
        print_note(f"{source.title} has no speech, so its transcript is empty.")


@commands.command()
def clip(
    name: options.SourceName,
    start: Annotated[str, Argument(help="Seconds, MM:SS or H:MM:SS.")],
    end: Annotated[str | None, Argument(help="Not needed for a frame.")] = None,
    kind: Annotated[ClipKind | None, Option(help="Default: by --output's extension, else video or audio.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Default: named after the source and span.")] = None,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Save a span of a recording as MP4 or MP3, or one frame as JPEG."""
    backend = options.backend(library, url, key)
    source = backend.sources.named(name)
    kind = kind or implied_clip_kind(output, has_end=bool(end))
    citation = backend.content.clip(source.id, parse_clock(start), parse_clock(end or start), kind)
    span, extension = citation.timestamp_range, CLIP_EXTENSIONS[citation.modality]
    stem = re.sub(r"\W+", "-", source.title).strip("-")[:60] or "clip"
    output = output or Path(f"{stem}-{span.start_time:g}-{span.end_time:g}.{extension}")
    save_clip(backend, citation, output)
    if as_json:
        print_json({**dict(citation), "path": output.absolute()})
    else:
        place = f"the frame at {format_clock(span.start_time)}" if kind == "frame" else citation.place
        out.print(plain(f"Saved {place} of {source.title} as {output}"))
