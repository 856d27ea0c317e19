"""Commands that list the trash and restore from it."""

from typing import Annotated

from typer import Option

from vidcite.cli.options import AsJson, Commands, SourceName, TheLibrary
from vidcite.cli.terminal import out, plain, print_json, progress_bar

commands = Commands()


@commands.command()
def trash(library: TheLibrary, as_json: AsJson = False) -> None:
    """List what was replaced or pruned. It is kept for 30 days, with its corrections."""
    items = library.trash()
    if as_json:
        return print_json({"trash": items})
    for item in items:
        files = " and ".join(filter(None, (item.file_name, item.captions_name)))
        facts = f"{item.reason} {item.trashed_at:%Y-%m-%d}, kept until {item.expires_at:%Y-%m-%d}"
        line = ", ".join(filter(None, (files, facts, f"version {item.version}")))
        out.print(plain(f"{str(item.id)[:8]}  ") + plain(item.title, "bold") + plain(f" ({line})", "dim"))
    return None if items else out.print("The trash is empty.")


@commands.command()
def restore(
    library: TheLibrary,
    name: SourceName,
    version: Annotated[str | None, Option(help="As `trash` lists it. Default: the latest.")] = None,
    as_json: AsJson = False,
) -> None:
    """Bring a source, or its former version, back from the trash. The version that it replaces goes there."""
    with progress_bar() as progress:
        source = library.restore(name, version, progress=progress)
    print_json(source) if as_json else out.print(plain(f"Restored {source.title}"))
