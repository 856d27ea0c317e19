"""Notes written by a language model, in one call for each part of a source. A line needs a sentence that was sent."""

import logging
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from pydantic import BaseModel

from vidcite.domain.answers import wording
from vidcite.domain.errors import UnavailableError
from vidcite.domain.evidence import Piece, Sentence
from vidcite.domain.notes import HEADINGS, Section
from vidcite.outline.modelled_titles import model_line
from vidcite.outline.notes.lines import Line
from vidcite.outline.prompting import (
    INTEGER,
    MOST_PARTS,
    ONLY_MATERIAL,
    STRING,
    array_of,
    as_material,
    object_of,
    read_reply,
    shrinking,
)
from vidcite.outline.topics import Topics
from vidcite.ports import JsonModel
from vidcite.text.terms import words

logger = logging.getLogger(__name__)

_MOST_BYTES = 1_440_000  # The longest recording fits. A longer document is sent as its most typical sentences.
_TIMEOUT_FACTOR = 3  # Times the wait for an answer, which keeps a request within a deployment's five minutes.
_MOST_LINES: dict[Section, int] = {"summary": 4, "key_points": 10, "decisions": 30, "action_items": 30}
_MOST_POINTERS = 6
_LONGEST_LINE = 500  # Characters.
_NAMED_WITHIN = 10  # Sentences around the cited ones, in which an owner who is no speaker must be named.

_INSTRUCTIONS = f"""\
You take notes on a recording or a document, for someone who missed it and will check each line against the source.
The source comes as numbered sentences, with their speakers where known. {ONLY_MATERIAL}

- summary: a short paragraph on what it is about and where it ends up, one sentence to a line.
- key_points: what is most worth knowing, in the source's order, without repeating the summary.
- decisions: only for a meeting, what was settled. What was merely proposed or put off is no decision.
- action_items: only for a meeting, what someone agreed or was asked to do afterwards. `owner` is that person's name \
as the source gives it, or empty if it names nobody.

Leave a list empty where the source has nothing for it. Each line has:
- text: one plain sentence in the source's language that stands alone. It has no quotation, no time within the \
recording, no page and no sentence number: a program adds those.
- sentences: the numbers of the 1 to {_MOST_POINTERS} sentences that say so. A line without any is dropped."""

_LINE = {"text": STRING, "sentences": array_of(INTEGER, _MOST_POINTERS)}
_LINES = {each: object_of(_LINE | ({"owner": STRING} if each == "action_items" else {})) for each in HEADINGS}


class _Line(BaseModel):
    text: str
    sentences: list[int]
    owner: str | None = None


class _Reply(BaseModel):
    summary: list[_Line]
    key_points: list[_Line] = []
    decisions: list[_Line] = []
    action_items: list[_Line] = []


def modelled_notes(topics: Topics, model: JsonModel, title: str) -> dict[Section, list[Line]]:
    """Raises UnavailableError if any part gets no line, since notes with a hole would pass for whole ones."""
    numbered = [f"[{at}] {' '.join(wording(piece).split())}" for at, piece in enumerate(topics.pieces, 1)]
    size = sum(len(line.encode()) + 1 for line in numbered)

    def attempt(most_bytes: int) -> dict[Section, list[Line]]:
        return _notes_in_parts(_parts(topics, size, most_bytes), numbered, topics, model, title)

    return shrinking(attempt, model.capacity.material_bytes, size)


def _notes_in_parts(
    parts: Sequence[list[int]], numbered: Sequence[str], topics: Topics, model: JsonModel, title: str
) -> dict[Section, list[Line]]:
    most = _MOST_LINES | {each: math.ceil(_MOST_LINES[each] / len(parts)) for each in ("summary", "key_points")}

    def take(number: int) -> dict[Section, list[Line]]:
        text = "\n".join(numbered[at] for at in parts[number])
        which = f"part {number + 1} of {len(parts)} of this source" if len(parts) > 1 else "this source"
        task = f"Take notes on {which}. The most lines: {', '.join(f'{name} {n}' for name, n in most.items())}."
        schema = object_of({each: array_of(_LINES[each], min(most[each], len(parts[number]))) for each in HEADINGS})
        written = model.write_json(_INSTRUCTIONS, as_material(title, text), task, schema, _TIMEOUT_FACTOR)
        reply, sent = read_reply(written, _Reply, "notes"), set(parts[number])
        taken = {each: _checked(getattr(reply, each), sent, topics.pieces)[: most[each]] for each in HEADINGS}
        if not any(taken.values()):
            raise UnavailableError("None of the model's notes points at the source.")
        return taken

    with ThreadPoolExecutor(model.capacity.calls_at_once) as pool:
        taken = list(pool.map(take, range(len(parts))))
    return {section: [line for part in taken for line in part[section]] for section in HEADINGS}


def _parts(topics: Topics, size: int, most_bytes: int) -> list[list[int]]:
    """The positions sent in each call: the source in equal parts, each cut down to a request's size if need be.

    `size` counts the sentences' numbers and speakers too.
    """
    count, text_bytes = len(topics.pieces), most_bytes * topics.text_bytes // size
    wanted = math.ceil(size / (0.8 * most_bytes))  # With room for an uneven part.
    calls = min(wanted, math.ceil(_MOST_BYTES / most_bytes), MOST_PARTS, count)
    return [topics.digest(count * at // calls, count * (at + 1) // calls, text_bytes) for at in range(calls)]


def _checked(proposed: Sequence[_Line], sent: set[int], pieces: Sequence[Piece]) -> list[Line]:
    lines: dict[tuple[str, str | None], Line] = {}
    for each in proposed:
        positions = tuple(sorted({number - 1 for number in each.sentences} & sent)[:_MOST_POINTERS])
        if positions and (text := model_line(each.text, _LONGEST_LINE)):
            owner = _owner(each.owner or "", positions, pieces)
            lines.setdefault((text.casefold(), owner), Line(text, positions, owner))
        else:
            logger.warning("Dropped a line of notes that points at nothing that was sent.")
    return list(lines.values())


def _owner(name: str, positions: Sequence[int], pieces: Sequence[Piece]) -> str | None:
    """The one speaker who has this name, as stored; else the name if it stands near the cited sentences."""
    if not (wanted := set(words(name))):
        return None
    speakers = {piece.speaker for piece in pieces if isinstance(piece, Sentence) and piece.speaker}
    if len(named := [each for each in speakers if wanted <= set(words(each))]) == 1:
        return named[0]
    near = (piece for at in positions for piece in pieces[max(at - _NAMED_WITHIN, 0) : at + _NAMED_WITHIN + 1])
    known = {"and", *(word for text in (*speakers, *(piece.text for piece in near)) for word in words(text))}
    return model_line(name, _LONGEST_LINE) if wanted <= known else None
