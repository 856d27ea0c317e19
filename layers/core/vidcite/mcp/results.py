"""Results as plain text, which costs a model the fewest tokens. Users' text never opens a line."""

from vidcite.domain.citations import Citation
from vidcite.domain.controls import one_line
from vidcite.domain.evidence import ChunkModality
from vidcite.domain.excerpts import CheckedQuote, Excerpt
from vidcite.domain.mentions import count_of
from vidcite.domain.sources import Source, SourceStatus
from vidcite.domain.time import format_clock
from vidcite.tools.base import Result


def text_of(result: Result) -> str:
    if picture := result.picture:
        place = f"page {picture.page}" if picture.source.page_count else format_clock(picture.time or 0)
        return f"{one_line(picture.source.title)}, {place}"
    opening = "\n".join([one_line(result.summary), *map(_source, result.sources)])
    return "\n\n".join(filter(None, [opening, *map(_excerpt, result.excerpts), result.closing]))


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
    count = "" if excerpt.mentions is None else f": {excerpt.mentions:,}"
    return "\n".join([f"## {one_line(excerpt.title)} ({', '.join(filter(None, facts))}){count}", *excerpt.paragraphs()])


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
