"""A map written by a language model, in at most two calls for each part. A node needs a quote that the source has."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from vidcite.domain.errors import UnavailableError
from vidcite.outline.mindmap.branches import Branch, as_content, even_groups
from vidcite.outline.mindmap.intervals import Part, interval_parts, read_mark
from vidcite.outline.mindmap.outliner import Outliner, Proposal
from vidcite.outline.mindmap.quotes import Quote, QuoteFinder
from vidcite.outline.prompting import MOST_PARTS, shrinking
from vidcite.outline.titles import as_title
from vidcite.outline.topics import Topics

logger = logging.getLogger(__name__)


def modelled_map(
    topics: Topics, root: Branch, outliner: Outliner, title: str, shape: Sequence[int], alive: Callable[[], None]
) -> Branch:
    """`shape` gives the most branches at each level. `root` stands in for what the model leaves out of the root.

    `alive` is called before each call to the model. Raises UnavailableError if a part gets no branch.
    """
    attempt = partial(_map_in_parts, topics, root, outliner, title, shape, alive)
    return shrinking(attempt, outliner.capacity.material_bytes, topics.text_bytes)


def _map_in_parts(
    topics: Topics,
    root: Branch,
    outliner: Outliner,
    title: str,
    shape: Sequence[int],
    alive: Callable[[], None],
    most_bytes: int,
) -> Branch:
    parts = interval_parts(topics.track, topics.pieces, most_bytes)
    parts = parts[:: math.ceil(len(parts) / MOST_PARTS)]  # The map would be thinned to its shape anyway.
    share = [max(1, shape[0] // len(parts)), *shape[1:]]

    def draw(part: Part) -> Branch:
        alive()
        proposal = outliner.outline(title, part.text, share, most_bytes)
        alive()
        quotes = _quotes(proposal, QuoteFinder(topics.pieces, part.first, part.stop), outliner, title, part)
        branches = _fitted(_found(proposal.children, quotes), share, part.stop)
        if not branches:
            raise UnavailableError("None of the model's quotes is in the source.")
        quote = quotes.get(proposal, Quote(root.quote, root.quoted_first, root.quoted_stop))
        return replace(_branch(proposal, quote, branches), first=0, stop=root.stop)

    pool = ThreadPoolExecutor(outliner.capacity.calls_at_once)
    try:
        drawn = list(pool.map(draw, parts))
    finally:
        pool.shutdown(cancel_futures=True)
    if len(drawn) == 1:
        return drawn[0]
    branches = [branch for part in drawn for branch in part.children]
    if len(branches) > shape[0]:
        branches = [replace(run[0], children=tuple(run[1:])) for run in even_groups(branches, shape[0])]
    return replace(root, children=_fitted(branches, shape, root.stop))


def _all(proposal: Proposal) -> Iterator[Proposal]:
    yield proposal
    for child in proposal.children:
        yield from _all(child)


def _quotes(root: Proposal, finder: QuoteFinder, outliner: Outliner, title: str, part: Part) -> dict[Proposal, Quote]:
    """The stored quote of each node that has one, after asking once more for those that are missing."""
    quotes = {node: finder.find(node.source_quote, read_mark(node.source_location)) for node in _all(root)}
    if missing := [node for node, quote in quotes.items() if quote is None]:
        try:
            retried = outliner.requote(title, part.text, missing)
        except UnavailableError as error:
            logger.warning("Asking again for %d quotes failed: %s", len(missing), error)
            retried = {}
        for position, node in enumerate(missing):
            quote, mark = retried.get(position, ("", ""))
            quotes[node] = finder.find(quote, read_mark(mark))
    found = {node: quote for node, quote in quotes.items() if quote}
    if len(found) < len(quotes):
        logger.warning(
            "Dropped %d of %d nodes, whose quotes are not in the source.", len(quotes) - len(found), len(quotes)
        )
    return found


def _branch(node: Proposal, quote: Quote, children: Sequence[Branch] = ()) -> Branch:
    label, content = as_title(node.label) or as_title(quote.text), as_content(node.content) or as_content(quote.text)
    return Branch(label, content, quote.text, quote.first, quote.stop, quote.first, quote.stop, tuple(children))


def _found(nodes: Sequence[Proposal], quotes: dict[Proposal, Quote]) -> list[Branch]:
    """The children of a node without a quote take its place."""
    branches = []
    for node in nodes:
        children = _found(node.children, quotes)
        branches += [_branch(node, quotes[node], children)] if node in quotes else children
    return branches


def _fitted(branches: Sequence[Branch], shape: Sequence[int], stop: int) -> tuple[Branch, ...]:
    """Deduplicates and sorts siblings, thins them evenly to the shape, and extends each to the start of the next."""
    if not shape:
        return ()
    distinct: list[Branch] = []
    for branch in sorted(branches, key=lambda each: each.first):
        twins = (
            at
            for at, kept in enumerate(distinct)
            if kept.label.casefold() == branch.label.casefold()
            or (kept.first, kept.quote) == (branch.first, branch.quote)
        )
        if (twin := next(twins, None)) is None:
            distinct.append(branch)
        else:
            distinct[twin] = replace(distinct[twin], children=distinct[twin].children + branch.children)
    kept = [run[0] for run in even_groups(distinct, shape[0])]
    fitted = []
    for branch, following in zip(kept, [*(each.first for each in kept[1:]), stop], strict=False):
        reach = max(following, branch.quoted_stop)
        fitted.append(replace(branch, stop=reach, children=_fitted(branch.children, shape[1:], reach)))
    return tuple(fitted)
