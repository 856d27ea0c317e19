"""`vidcite chapters` and `vidcite mindmap`."""

from typing import Annotated

from rich.text import Text
from rich.tree import Tree
from typer import Option, Typer

from vidcite.cli import options
from vidcite.cli.terminal import err, out, plain, print_json, print_text
from vidcite.domain.evidence import page_place
from vidcite.domain.formats import YOUTUBE_FEWEST_CHAPTERS, ChapterFormat, MapFormat
from vidcite.domain.mindmap import DEFAULT_BRANCHES, DEFAULT_DEPTH, MindmapNode, find_node_id, place_of
from vidcite.domain.time import format_clock

commands = Typer()


@commands.command()
def chapters(
    name: options.SourceName,
    format: Annotated[ChapterFormat | None, Option(help="Export instead of listing.")] = None,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """List a source's chapters."""
    backend = options.backend(library, url, key)
    source_id = backend.sources.named(name).id
    if as_json or format == "json":
        print_json({"chapters": backend.outline.chapters(source_id)})
    elif format:
        text = backend.outline.export_chapters(source_id, format)
        print_text(text)
        if format == "youtube" and (count := text.count("\n")) < (fewest := YOUTUBE_FEWEST_CHAPTERS):
            err.print(f"YouTube shows chapters only if there are {fewest} or more, and this list has {count}.")
    else:
        found = backend.outline.chapters(source_id)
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
    name: options.SourceName,
    depth: Annotated[int, Option(help="Levels below the root.")] = DEFAULT_DEPTH,
    max_branches: Annotated[int, Option(help="The most branches that a node may have.")] = DEFAULT_BRANCHES,
    format: Annotated[MapFormat | None, Option(help="Export instead of printing a tree.")] = None,
    explain: Annotated[
        str | None, Option(metavar="NODE", help="Explain a node: its label, part of it, or its id.")
    ] = None,
    library: options.Library = "default",
    url: options.Url = None,
    key: options.Key = None,
    as_json: options.AsJson = False,
) -> None:
    """Print a source's mind map, or explain one of its nodes."""
    backend = options.backend(library, url, key)
    source_id = backend.sources.named(name).id
    root = backend.outline.mindmap(source_id, depth, max_branches)
    if root.notice:
        err.print(plain(root.notice, "yellow"))
    if explain is not None:
        response = backend.outline.explain(source_id, find_node_id(root, explain))
        if as_json or format == "json":
            print_json(response)
        else:
            out.print(plain(f"{response.answer}\n"))
            for number, citation in enumerate(response.citations, 1):
                link = backend.content.link_to_open(citation) or ""
                out.print(plain(f"[{number}] {citation.place}  {link}".rstrip()))
    elif as_json or format == "json":
        print_json(root)
    elif format:
        print_text(backend.outline.export_mindmap(source_id, depth, max_branches, format, wait=False))
    else:
        out.print(_grow(Tree(plain(root.label, "bold")), root))


def _grow(tree: Tree, node: MindmapNode) -> Tree:
    for child in node.children:
        _grow(tree.add(Text.assemble(plain(child.label), "  ", plain(place_of(child), "cyan"))), child)
    return tree
