"""Commands that add, list and remove sources, and take a transcript or a clip from one."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.table import Table
from typer import Argument, Exit, Option, Typer

from vidcite.backends import save_clip, scope_of
from vidcite.cli import options
from vidcite.cli.terminal import (
    err,
    note_outdated,
    out,
    plain,
    print_error,
    print_json,
    print_note,
    print_text,
    progress_bars,
)
from vidcite.domain.errors import NotFoundError, validated
from vidcite.domain.formats import CLIP_EXTENSIONS, TranscriptFormat, implied_clip_kind
from vidcite.domain.sources import ClipKind, Details, FileRole, Source, SourceEdit
from vidcite.domain.time import format_clock, parse_clock
from vidcite.service import AddRequest, Outcome, Watch

commands = Typer()


@commands.command()
def add(
    inputs: Annotated[list[str], Argument(metavar="PATH_OR_URL...", help="Files, folders and links.")],
    captions: Annotated[Path | None, Option(help="Use this caption file instead of recognising speech.")] = None,
    title: Annotated[str | None, Option(help="Default: the file's name without its extension.")] = None,
    tags: Annotated[list[str] | None, Option("--tag", help="Default: the file's folders. Repeatable.")] = None,
    recorded_at: Annotated[datetime | None, Option(help="Default: the date in the file, if it has one.")] = None,
    youtube_url: Annotated[str | None, Option(help="The file's page on YouTube, for citations to link to.")] = None,
    link: Annotated[bool, Option("--link", help="Refer to the file instead of copying it.")] = False,
    episodes: Annotated[
        int | None, Option(help="How many to take. Default: a feed's latest 5; a whole playlist.")
    ] = None,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Add recordings, transcripts, documents, podcast feeds, and YouTube videos and playlists."""
    details = validated(Details, title=title, tags=tags, recorded_at=recorded_at, youtube_url=youtube_url)
    backend = options.backend(library, url, key)
    _report(lambda watch: backend.sources.add(AddRequest(inputs, details, captions, link, episodes), watch), as_json)


@commands.command()
def retry(
    names: Annotated[list[str] | None, Argument(metavar="[SOURCE]...", help="Default: all of them.")] = None,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Process again the sources that failed or were interrupted."""
    backend = options.backend(library, url, key)
    _report(lambda watch: backend.sources.retry(names or (), watch), as_json)


@commands.command()
def sync(
    prune: Annotated[bool, Option("--prune", help="Also remove sources whose files or episodes are gone.")] = False,
    forever: Annotated[
        bool, Option("--watch", help="Keep doing so. --json then prints a line for each change.")
    ] = False,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Bring the folders, feeds and playlists that were added up to date."""
    links = options.backend(library, url, key).links
    if not forever:
        return _report(lambda watch: links.sync(watch, prune=prune), as_json, removes=True)
    print_note("Watching for changes. Press Ctrl-C to stop.")
    with suppress(KeyboardInterrupt), progress_bars() as watch:
        for outcome in links.sync(watch, prune=prune, forever=True):
            print_json(outcome.change(), indent=None) if as_json else _tell(outcome, quietly=False)
    return None


@commands.command()
def following(
    stop: Annotated[str | None, Option(help="Stop following this path, link or title. Its sources stay.")] = None,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """List the folders, feeds and playlists that `sync` reads."""
    links = options.backend(library, url, key).links
    if stop:
        links.unfollow(stop)
    followed = links.followed()
    if as_json:
        return print_json({"following": followed})
    lines = [f"{each.kind:9}{each.title}" for each in followed]
    return out.print(plain("\n".join(lines) or "Nothing is followed. Add a folder, a feed or a playlist."))


@commands.command("list")
def list_sources(
    tags: options.Tags = None,
    start: options.RecordedFrom = None,
    end: options.RecordedTo = None,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """List the sources."""
    backend = options.backend(library, url, key)
    scope = scope_of(backend, None, tags=tags, recorded_from=start, recorded_to=end)
    sources = sorted(backend.sources.all(scope), key=lambda source: source.added_at)
    if as_json:
        return print_json({"sources": sources})
    if not sources:
        return out.print("No sources. Add some with `vidcite add`.")
    table = Table("Id", "Title", "Kind", "Length", "Date", "Tags", "Status", box=None, pad_edge=False)
    for source in sources:
        day = f"{source.recorded_at or source.added_at:%Y-%m-%d}"
        cells = (
            str(source.id)[:8],
            source.title,
            source.kind,
            _length(source),
            day,
            ", ".join(source.tags),
            source.status,
        )
        table.add_row(*map(plain, cells))
    for column in table.columns:
        column.overflow, column.no_wrap = "fold", column.header not in {"Title", "Tags"}
    out.print(table, soft_wrap=False) if out.is_terminal else Console(width=10_000).print(table)
    for source in sources:
        if source.error:
            out.print(plain(f"{source.title}: {source.error}", "red"))
    return note_outdated(backend.maintenance.outdated())


@commands.command()
def update(
    name: options.SourceName,
    title: str | None = None,
    tags: Annotated[list[str] | None, Option("--tag", help="Replaces its tags. Repeatable; '' leaves none.")] = None,
    recorded_at: Annotated[str | None, Option(help="A date, or a date and time. '' clears it.")] = None,
    youtube_url: Annotated[str | None, Option(help="Its page on YouTube. '' clears it.")] = None,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Change a source's title, tags, date or YouTube link."""
    clearable = {"recorded_at": recorded_at, "youtube_url": youtube_url}
    given = {field: value or None for field, value in clearable.items() if value is not None}
    details = validated(SourceEdit, title=title, tags=tags and [tag for tag in tags if tag], **given)
    backend = options.backend(library, url, key)
    source = backend.sources.update(backend.sources.named(name).id, details)
    print_json(source) if as_json else out.print(plain(f"Updated {source.title}"))


@commands.command()
def attach(
    name: options.SourceName,
    path: Path,
    role: Annotated[FileRole, Option("--as", help="What the file becomes.")] = "file",
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Give a source another file or other captions. Its id, title and tags stay."""
    backend = options.backend(library, url, key)
    with progress_bars() as watch:
        source = backend.sources.attach(backend.sources.named(name).id, role, path.expanduser(), watch(name))
    print_json(source) if as_json else _tell(Outcome(name, "updated", source), quietly=False)


@commands.command()
def detach(
    name: options.SourceName,
    role: Annotated[FileRole, Argument(metavar="captions|file")],
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Drop a recording's captions, so that it is transcribed; or its file, which leaves a transcript."""
    backend = options.backend(library, url, key)
    with progress_bars() as watch:
        source = backend.sources.detach(backend.sources.named(name).id, role, watch(name))
    print_json(source) if as_json else _tell(Outcome(name, "updated", source), quietly=False)


@commands.command()
def dismiss(
    name: options.SourceName,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Drop a source's new version that failed, and keep the one that answers."""
    backend = options.backend(library, url, key)
    source = backend.sources.dismiss(backend.sources.named(name).id)
    print_json(source) if as_json else out.print(plain(f"Kept {source.title} as it was"))


@commands.command()
def remove(
    names: Annotated[list[str], Argument(metavar="SOURCE...", help="Id, title or file name.")],
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Delete sources and everything derived from them. Your own files are left alone."""
    backend = options.backend(library, url, key)
    sources = {source.id: source for source in map(backend.sources.named, names)}
    for source in sources.values():
        backend.sources.remove(source.id)
        if not as_json:
            out.print(plain(f"Removed {source.title}"))
    if as_json:
        print_json({"removed": list(sources)})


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


def _length(source: Source) -> str:
    if source.page_count:
        return f"{source.page_count} page{'s' * (source.page_count > 1)}"
    return format_clock(source.duration) if source.duration else ""


def _report(work: Callable[[Watch], Iterator[Outcome]], as_json: bool, *, removes: bool = False) -> None:
    outcomes = []
    try:
        with progress_bars() as watch:
            for outcome in work(watch):
                outcomes.append(outcome)
                _tell(outcome, quietly=as_json)
    except KeyboardInterrupt:
        print_note("Stopped. Run the same command again to finish.")
        raise
    failed = [{"name": each.name, "error": str(each.error)} for each in outcomes if each.action == "failed"]
    if as_json:
        sources = [{**dict(each.source), "action": each.action} for each in outcomes if each.source]
        removed = {"removed": [each.name for each in outcomes if each.action == "removed"]} if removes else {}
        print_json({"sources": sources, "failed": failed, **removed})
    elif not outcomes:
        out.print("Nothing to do.")
    if failed:
        raise Exit(1)


def _tell(outcome: Outcome, *, quietly: bool) -> None:
    source = outcome.source
    if outcome.action == "failed":
        print_error(f"{outcome.name}: {outcome.error}")
    elif outcome.action == "removed":
        if not quietly:
            out.print(plain(f"Removed {outcome.name}"))
    elif isinstance(outcome.error, NotFoundError):
        print_note(f"{outcome.name}: {outcome.error}")
    elif source is None:
        err.print(plain(f"Skipped {outcome.name}: it is not a transcript.", "dim"))
    else:
        if not quietly:
            verb = {"added": "Added", "updated": "Updated"}.get(outcome.action, "Already in the library:")
            facts = ", ".join(filter(None, (source.kind, _length(source), f"id {str(source.id)[:8]}")))
            # While bars are drawn, only their own console can print above them.
            (err if out.is_terminal and err.is_terminal else out).print(
                plain(f"{verb} ", "green") + plain(source.title, "bold") + plain(f" ({facts})", "dim")
            )
        for notice in source.notices if outcome.action != "unchanged" else ():
            print_note(f"{source.title}: {notice}")
