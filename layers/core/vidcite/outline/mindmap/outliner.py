"""The prompts by which a language model proposes a mind map."""

import json
from collections.abc import Sequence

from pydantic import BaseModel

from vidcite.domain.mindmap import MAX_LABEL_WORDS, MAX_QUOTE_CHARS
from vidcite.outline.prompting import (
    INTEGER,
    ONLY_MATERIAL,
    STRING,
    Schema,
    array_of,
    as_material,
    object_of,
    read_reply,
)
from vidcite.ports import JsonModel

_MOST_NODES = 80  # At about 100 tokens each, two minutes of writing.
_MATERIAL_BYTES_A_NODE = 600  # The reply then takes half as many tokens as the most material that fits.
_LEAST_NODES = 3
_TIMEOUT_FACTOR = 4  # Times the wait for an answer. Nobody's request is open meanwhile.

_SYSTEM = f"""\
You make mind maps of recordings and documents, for readers who want to see the whole at a glance and enter anywhere.
The source comes as paragraphs, each starting with a mark: its time, such as [02:05], or its page, such as [Page 3].
{ONLY_MATERIAL}

Each node has:
- label: a phrase of at most {MAX_LABEL_WORDS} words that names the topic, in the source's language. No two are alike.
- content: one sentence on what the source says about it.
- source_quote: 6 to 25 consecutive words (at most {MAX_QUOTE_CHARS} characters) from where the topic begins, copied \
exactly, slips and all, without the mark. A program looks them up, and drops a node whose quote it can't find.
- source_location: the mark of the paragraph that holds the quote."""

_QUOTE_FIELDS = {"source_quote": STRING, "source_location": STRING}


class Proposal(BaseModel, frozen=True):
    """A node as a model wrote it. Nothing in it is trusted: the quote is looked up, and its location picks a repeat."""

    label: str
    content: str
    source_quote: str
    source_location: str
    children: tuple["Proposal", ...] = ()


class _Requote(BaseModel):
    number: int
    source_quote: str
    source_location: str


class _Requotes(BaseModel):
    quotes: list[_Requote]


class Outliner:
    """Each method is one call, and raises UnavailableError."""

    def __init__(self, model: JsonModel) -> None:
        self._model = model
        self.capacity = model.capacity

    def outline(self, title: str, text: str, shape: Sequence[int], most_bytes: int) -> Proposal:
        """The root and its branches. `shape` gives, for each level, the most branches that a node may have.

        `most_bytes` of material fit the model's context, which must hold the reply too.
        """
        nodes = max(min(_MOST_NODES, most_bytes // _MATERIAL_BYTES_A_NODE), _LEAST_NODES)
        limits = "; ".join(f"at most {most} children for a node at level {level}" for level, most in enumerate(shape))
        task = (
            f"Map this source. The root is level 0 and names the whole. Use {limits}; and at most {nodes} nodes. "
            "Cover it from start to end, in its own order. Use fewer nodes where it has less to say."
        )
        return read_reply(self._ask(title, text, task, _node_schema(shape)), Proposal, "map")

    def requote(self, title: str, text: str, nodes: Sequence[Proposal]) -> dict[int, tuple[str, str]]:
        """Another quote and mark for nodes whose quote was not in the text, by their position in `nodes`."""
        listing = [
            {"number": number, "label": node.label, "content": node.content, "not_found": node.source_quote}
            for number, node in enumerate(nodes, 1)
        ]
        task = (
            "The quotes of these nodes are not in the source. For each, copy a quote that is. "
            f"Leave out a node that the source doesn't support.\n{json.dumps(listing, ensure_ascii=False)}"
        )
        schema = object_of({"quotes": array_of(object_of({"number": INTEGER, **_QUOTE_FIELDS}), len(nodes))})
        quotes = read_reply(self._ask(title, text, task, schema), _Requotes, "quotes").quotes
        return {each.number - 1: (each.source_quote, each.source_location) for each in quotes}

    def _ask(self, title: str, text: str, task: str, schema: Schema) -> str:
        return self._model.write_json(_SYSTEM, as_material(title, text), task, schema, _TIMEOUT_FACTOR)


def _node_schema(shape: Sequence[int]) -> Schema:
    """Written out level by level, because structured output takes no recursive schema."""
    children = {"children": array_of(_node_schema(shape[1:]), shape[0])} if shape else {}
    return object_of({"label": STRING, "content": STRING, **_QUOTE_FIELDS, **children})
