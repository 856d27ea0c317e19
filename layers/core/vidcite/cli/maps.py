"""`vidcite chapters` and `vidcite mindmap`."""

from typing import Annotated

from rich.text import Text
from rich.tree import Tree
from typer import Option

from vidcite.cli.options import (
    AsJson,
    Commands,
    SourceName,
    TheLibrary,
)
from vidcite.cli.terminal import err, out, plain, print_json, print_text
from vidcite.domain.evidence import page_place
from vidcite.domain.formats import YOUTUBE_FEWEST_CHAPTERS, ChapterFormat, MapFormat
from vidcite.domain.mindmap import DEFAULT_BRANCHES, DEFAULT_DEPTH, MindmapNode, find_node_id, place_of
from vidcite.domain.time import format_clock

commands = Commands()


@commands.command()
def chapters(
    library: TheLibrary,
    name: SourceName,
    format: Annotated[ChapterFormat | None, Option(help="Export instead of listing.")] = None,
    as_json: AsJson = False,
) -> None:
    """List a source's chapters."""
    source = library.source(name)
    if as_json or format == "json":
        print_json({"chapters": library.chapters(source)})
    elif format:
        text = library.chapters(source, format)
        print_text(text)
        if format == "youtube" and (count := text.count("\n")) < (fewest := YOUTUBE_FEWEST_CHAPTERS):
            err.print(f"YouTube shows chapters only if there are {fewest} or more, and this list has {count}.")
    else:
        found = library.chapters(source)
        for chapter in found:
            place = (
                page_place(chapter.page_label or str(chapter.page))
                if chapter.page
                else format_clock(chapter.start_time)
            )
            out.print(plain(f"{place:>8}  ", "cyan") + plain(chapter.title))
        if not found:
            err.print("This source has no speech or text to divide into chapters.")


@commands.command()
def mindmap(
    library: TheLibrary,
    name: SourceName,
    depth: Annotated[int, Option(help="Levels below the root.")] = DEFAULT_DEPTH,
    max_branches: Annotated[int, Option(help="The most branches that a node may have.")] = DEFAULT_BRANCHES,
    format: Annotated[MapFormat | None, Option(help="Export instead of printing a tree.")] = None,
    explain: Annotated[
        str | None, Option(metavar="NODE", help="Explain a node: its label, part of it, or its id.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print a source's mind map, or explain one of its nodes."""
    source = library.source(name)
    root = library.mindmap(source, depth=depth, max_branches=max_branches)
    if root.notice:
        err.print(plain(root.notice, "yellow"))
    if explain is not None:
        response = library.explain(source, find_node_id(root, explain))
        if as_json or format == "json":
            print_json(response)
        else:
            out.print(plain(f"{response.answer}\n"))
            for number, citation in enumerate(response.citations, 1):
                link = library.service.sources.link_to_open(citation) or ""
                out.print(plain(f"[{number}] {citation.place}  {link}".rstrip()))
    elif as_json or format == "json":
        print_json(root)
    elif format:
        print_text(library.export_mindmap(source, format, depth=depth, max_branches=max_branches))
    else:
        out.print(_grow(Tree(plain(root.label, "bold")), root))


def _grow(tree: Tree, node: MindmapNode) -> Tree:
    for child in node.children:
        _grow(tree.add(Text.assemble(plain(child.label), "  ", plain(place_of(child), "cyan"))), child)
    return tree
