"""A mind map, and finding a node in one."""

import re
from collections.abc import Iterator

from pydantic import BaseModel, ConfigDict, Field

from vidcite.domain.citations import Citation, DocumentCitation
from vidcite.domain.errors import ConflictError, InvalidInputError
from vidcite.domain.time import format_clock

DEFAULT_DEPTH = 2
DEFAULT_BRANCHES = 8
MAX_DEPTH = 4
MAX_BRANCHES = 20
MAX_LABEL_WORDS = 5
MAX_QUOTE_CHARS = 200
POLL_SECONDS = 2  # Between requests for a map that is being drawn.
NODE_ID = re.compile(r"([km])([0-9])x([0-9]{1,2})-([0-9a-f]{8})((?:-[0-9]{1,2})*)")


class StillDrawingError(ConflictError):
    """A language model is drawing the map. Ask again."""


class MindmapNode(BaseModel):
    """A topic of one source. Its children are distinct and in source order."""

    model_config = ConfigDict(frozen=True)

    id: str
    label: str = Field(description="Up to five words.")
    content: str = Field(description="One sentence.")
    source_quote: str = Field(max_length=MAX_QUOTE_CHARS, description="The stored words, verbatim.")
    source_location: str = Field(description="Where the quote starts: whole seconds, or the page.")
    citation: Citation | None = Field(
        default=None,
        description="Spans the quote; its `moment` spans the whole topic. Only a source with no text has none.",
    )
    url: str | None = Field(
        default=None, description="Opens the place on YouTube or in the web app. It doesn't expire."
    )
    children: tuple["MindmapNode", ...] = ()
    notice: str | None = Field(default=None, description="On the root: why a configured model did not write this map.")


def place_of(node: MindmapNode) -> str:
    """`source_location` as people read it: `02:05`, or `p. 127`."""
    if isinstance(node.citation, DocumentCitation):
        return node.citation.place
    return format_clock(int(node.source_location)) if node.citation else ""


def levels(node: MindmapNode, level: int = 0) -> Iterator[tuple[int, MindmapNode]]:
    """The node and all below it, each with its level and before its children."""
    yield level, node
    for child in node.children:
        yield from levels(child, level + 1)


def find_node_id(root: MindmapNode, name: str) -> str:
    """The id of the node with this label, or part of one. An id is taken as it is: it may be from another map."""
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


def check_shape(depth: int, max_branches: int) -> None:
    if not 1 <= depth <= MAX_DEPTH:
        raise InvalidInputError(f"A map can't have depth {depth}. Choose from 1 to {MAX_DEPTH}.")
    if not 1 <= max_branches <= MAX_BRANCHES:
        raise InvalidInputError(f"A node can't have up to {max_branches} branches. Choose from 1 to {MAX_BRANCHES}.")
