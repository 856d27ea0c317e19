"""Results as plain text, which costs a model the fewest tokens. Users' text never opens a line."""

from collections.abc import Sequence
from itertools import groupby

from vidcite.domain.citations import Citation, DocumentCitation, preview
from vidcite.domain.controls import one_line
from vidcite.domain.evidence import ChunkModality
from vidcite.domain.excerpts import CheckedQuote, Excerpt, Line, Passages, paragraph
from vidcite.domain.mentions import MentionPage, count_of
from vidcite.domain.sources import Scope, Source, SourceStatus
from vidcite.domain.time import format_clock

_MENTION_CHARS = 600  # More than a sentence takes. A slide's text is cut.
_COUNTED_SOURCES = 50


def passages(found: Passages, max_words: int) -> str:
    words = sum(line.words for each in found.passages for line in each.lines)
    summary = f"{count_of(len(found.passages), 'passage')}, best first: {words:,} of at most {max_words:,} words."
    opening = one_line(f"{summary if found.passages else 'Nothing was found.'} {found.notice or ''}")
    return "\n\n".join([opening, *map(_excerpt, found.passages)])


def stretch(excerpt: Excerpt) -> str:
    closing = "That is the end of the stretch." if excerpt.lines else "Nothing is said, shown or written there."
    if excerpt.next_cursor is not None:
        closing = f"There is more: repeat the call with cursor={excerpt.next_cursor}."
    return f"{_excerpt(excerpt)}\n\n{closing}"


def mentions(page: MentionPage, scope: Scope) -> str:
    if not page.total:
        within = "" if scope.is_everything else " within these filters"
        return f"No sentence or slide has these very words{within}. Try another spelling, a closing *, or `search`."
    listed = {source: list(own) for source, own in groupby(page.citations, lambda each: each.source_id)}
    parts = [f"{count_of(page.total, 'mention')} in {count_of(len(page.sources), 'source')}, oldest first."]
    for at, source in enumerate(page.sources):
        if at < _COUNTED_SOURCES or source.source_id in listed:
            heading = f"## {one_line(source.title)} (id {source.source_id}): {source.count:,}"
            parts.append("\n".join([heading, *map(_mention, listed.get(source.source_id, ()))]))
    if page.next_cursor:
        parts.append(f"There are more: repeat the call with cursor={page.next_cursor}.")
    return "\n\n".join(parts)


def sources(found: Sequence[Source], first: int, stop: int, filtered: bool) -> str:
    if not found:
        return "No source passes these filters." if filtered else "The library is empty. `vidcite add` adds to it."
    more = [f"There are more: repeat the call with cursor={stop}."] if stop < len(found) else []
    return "\n".join([f"{count_of(len(found), 'source')}, newest first.", *map(_source, found[first:stop]), *more])


def citation(checked: CheckedQuote) -> str:
    cited = checked.citation
    facts = {
        "Quote": cited.quote,
        "Source": cited.title,
        "Place": _place(cited),
        "Speaker": getattr(cited, "speaker", None),
        "Link": checked.link,
        "The same words, to be cited with `source` and `near`": "; ".join(
            f"{each.title}, {_place(each)}" for each in checked.others
        ),
    }
    return "\n".join(f"{name}: {one_line(fact)}" for name, fact in facts.items() if fact)


def _excerpt(excerpt: Excerpt) -> str:
    facts = [
        f"id {excerpt.source_id}",
        f"recorded {excerpt.recorded_at:%Y-%m-%d}" if excerpt.recorded_at else None,
        None if excerpt.relevance is None else f"relevance {excerpt.relevance:.2f}",
        None if excerpt.cursor is None else f"cursor {excerpt.cursor}",
    ]
    return "\n".join([f"## {one_line(excerpt.title)} ({', '.join(filter(None, facts))})", *excerpt.paragraphs()])


def _mention(cited: Citation) -> str:
    text = preview(cited.quote, _MENTION_CHARS)
    if isinstance(cited, DocumentCitation):
        return paragraph([Line(text=text, page=cited.page, page_label=cited.page_label)])
    start, shown = cited.timestamp_range.start_time, cited.modality is ChunkModality.FRAME
    return paragraph([Line(text=text, start_time=start, speaker=cited.speaker, on_screen=shown)])


def _source(source: Source) -> str:
    facts = [
        f"id {source.id}",
        source.kind.value,
        f"recorded {source.recorded_at:%Y-%m-%d}" if source.recorded_at else f"added {source.added_at:%Y-%m-%d}",
        count_of(source.page_count, "page") if source.page_count else source.duration and format_clock(source.duration),
        source.status is not SourceStatus.READY and f"{source.status.value}, so it can't be read",
        source.tags and f"tags: {', '.join(source.tags)}",
    ]
    return one_line(f"- {source.title} ({', '.join(str(fact) for fact in facts if fact)})")


def _place(cited: Citation) -> str:
    return cited.place + ", on screen" * (cited.modality is ChunkModality.FRAME)
