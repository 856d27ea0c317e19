"""The command line."""

import io
import os
import sys
from importlib.metadata import version
from typing import Annotated

from typer import Exit, Option, Typer

from vidcite.cli import admin, asking, conversations, corrections, maps, mentions, notes, operating, reels, sources
from vidcite.cli.terminal import out, print_error
from vidcite.domain.errors import VidciteError

app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for group in (asking, mentions, conversations, corrections, sources, maps, notes, reels, operating):
    app.add_typer(group.commands)
app.add_typer(conversations.stored, name="conversations")
app.add_typer(admin.commands, name="admin")
app.add_typer(operating.keys, name="keys")


def _print_version(asked: bool) -> None:
    if asked:
        out.print(f"vidcite {version('vidcite')}")
        raise Exit


@app.callback()
def _root(
    _version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Ask a question of your videos. Every claim in the answer opens the seconds that support it."""


def main() -> None:
    for name in ("HF_HUB_DISABLE_TELEMETRY", "ORT_DISABLE_TELEMETRY"):
        os.environ.setdefault(name, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="vidcite")
    except VidciteError as error:
        print_error(str(error))
        sys.exit(1)
