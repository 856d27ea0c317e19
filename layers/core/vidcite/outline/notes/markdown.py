"""Notes as Markdown that suits Obsidian: properties in front matter, tasks as check boxes, and links that last."""

import json
import re
from collections.abc import Iterator

from vidcite.conversations.exports import markdown_line, markdown_link
from vidcite.domain.answers import doubt_of
from vidcite.domain.citations import DocumentCitation
from vidcite.domain.controls import one_line
from vidcite.domain.notes import HEADINGS, NoteLine, Notes
from vidcite.domain.sources import SourceRecord
from vidcite.domain.time import format_clock
from vidcite.outline.mindmap.exports import node_link

_OBSIDIAN_MARKUP = re.compile(r"(?<=%)%|(?<==)=|\^")  # Comments, highlights and block ids.
_NOT_IN_TAGS = re.compile(r"[^\w/-]+")


def notes_markdown(notes: Notes, source: SourceRecord, base_url: str) -> str:
    def cited(line: NoteLine) -> str:
        links = []
        for citation in (notes.citations[number - 1] for number in line.citations):
            timed = None if isinstance(citation, DocumentCitation) else citation.timestamp_range
            place = format_clock(timed.start_time) if timed else citation.place
            links.append(markdown_link(place, node_link(source.library, citation, base_url)))
        owner = f"**{_text(line.owner)}**: " if line.owner else ""
        doubt = doubt_of(line.unsupported_numbers, line.supported)
        return f"{owner}{_text(line.text)} ({', '.join(links)})" + (f" *{_text(doubt)}*" if doubt else "")

    blocks = ["\n".join(["---", *_properties(notes, source, base_url), "---"]), f"# {_text(notes.title)}"]
    if notes.notice:
        blocks.append(f"> [!note]\n> {_text(notes.notice)}")
    for section, lines in notes.sections():
        blocks.append(f"## {HEADINGS[section]}")
        bullet = "- [ ]" if section == "action_items" else "-"
        listed = "\n".join(f"{bullet} {cited(line)}" for line in lines)
        blocks.append(" ".join(map(cited, lines)) if section == "summary" else listed)
    if notes.chapters:
        blocks.append("## Chapters")
    for chapter in notes.chapters:
        blocks += [f"### {_text(chapter.title)}", "\n".join(f"- {cited(line)}" for line in chapter.key_sentences)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _properties(notes: Notes, source: SourceRecord, base_url: str) -> Iterator[str]:
    """A JSON string is a YAML string, whatever it holds."""

    def quoted(text: str) -> str:
        return json.dumps(one_line(text), ensure_ascii=False)

    in_app = f"{base_url.rstrip('/')}/?library={source.library}&source={source.id}"
    yield f"title: {quoted(source.title)}"
    yield f"date: {source.recorded_at or source.added_at:%Y-%m-%d}"
    if tags := [tag for each in source.tags if (tag := _NOT_IN_TAGS.sub("-", each).strip("-"))]:
        yield f"tags: [{', '.join(map(quoted, tags))}]"
    if source.duration:
        yield f"duration: {quoted(format_clock(source.duration))}"
    yield f"source: {quoted(source.youtube_url or source.page_url or in_app)}"
    yield f"source_id: {source.id}"
    yield f"model: {quoted(notes.model)}"


def _text(text: str) -> str:
    return _OBSIDIAN_MARKUP.sub(r"\\\g<0>", markdown_line(text))
