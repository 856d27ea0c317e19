"""`vidcite chapters` and `vidcite mindmap`."""

from typing import Annotated

from rich.text import Text
from rich.tree import Tree
from typer import Option, Typer

from vidcite.cli import options
from vidcite.cli.homes import LocalHome
from vidcite.cli.terminal import err, out, plain, print_json, print_text
from vidcite.domain.errors import InvalidInputError
from vidcite.domain.mindmap import DEFAULT_BRANCHES, DEFAULT_DEPTH, MindmapNode, levels, place_of
from vidcite.domain.time import format_clock
from vidcite.outline.chapter_exports import YOUTUBE_FEWEST, ChapterFormat, export_chapters
from vidcite.outline.mindmap.exports import MapFormat, export_map

commands = Typer()


@commands.command()
def chapters(
    name: options.SourceName,
    format: Annotated[ChapterFormat | None, Option(help="Export instead of listing.")] = None,
    library: options.Library = "default",
    as_json: options.AsJson = False,
) -> None:
    """List a source's chapters."""
    home = LocalHome(library)
    found = home.core.maps.chapters(home.ready(name))
    if as_json or format == "json":
        print_json({"chapters": found})
    elif format:
        text = export_chapters(found, format)
        print_text(text)
        if format == "youtube" and (count := text.count("\n")) < YOUTUBE_FEWEST:
            err.print(f"YouTube shows chapters only if there are {YOUTUBE_FEWEST} or more, and this list has {count}.")
    else:
        for chapter in found:
            place = f"p. {chapter.page}" if chapter.page else format_clock(chapter.start_time)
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
    as_json: options.AsJson = False,
) -> None:
    """Print a source's mind map, or explain one of its nodes."""
    home = LocalHome(library)
    source, base_url = home.ready(name), home.core.base_url()
    root = home.core.maps.get(source, depth, max_branches, base_url, wait=True)
    assert root is not None
    if root.notice:
        err.print(plain(root.notice, "yellow"))
    if explain is not None:
        response = home.core.maps.explain(source, _node_id(root, explain), base_url)
        if as_json or format == "json":
            print_json(response)
        else:
            out.print(plain(f"{response.answer}\n"))
            for number, citation in enumerate(response.citations, 1):
                out.print(plain(f"[{number}] {citation.place}  {home.link_to_open(citation) or ''}".rstrip()))
    elif as_json or format == "json":
        print_json(root)
    elif format:
        print_text(export_map(root, format, library, base_url))
    else:
        out.print(_grow(Tree(plain(root.label, "bold")), root))


def _node_id(root: MindmapNode, name: str) -> str:
    """An id may be from a map of another shape. A whole label wins over a part of one."""
    from vidcite.outline.mindmap.nodes import NODE_ID  # It loads numpy.

    if NODE_ID.fullmatch(name):
        return name
    wanted = " ".join(name.casefold().split())
    nodes = [node for _, node in levels(root)]
    holding = [node for node in nodes if wanted in node.label.casefold()]
    exact = [node for node in nodes if wanted in (node.label.casefold(), node.id)]
    if exact or len(holding) == 1:
        return (exact or holding)[0].id
    labels = "; ".join(node.label for node in holding or nodes)
    raise InvalidInputError(f"{'Several labels have' if holding else 'No label has'} {name!r}. Choose from: {labels}.")


def _grow(tree: Tree, node: MindmapNode) -> Tree:
    for child in node.children:
        _grow(tree.add(Text.assemble(plain(child.label), "  ", plain(place_of(child), "cyan"))), child)
    return tree
