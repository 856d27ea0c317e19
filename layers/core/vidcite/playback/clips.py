"""A citation of a span that the user chose."""

from uuid import uuid5

from vidcite.domain.citations import SourceCitation, preview
from vidcite.domain.errors import InvalidInputError, LimitExceededError
from vidcite.domain.evidence import ChunkModality
from vidcite.domain.limits import MAX_CLIP_SECONDS
from vidcite.domain.sources import ClipKind, SourceKind, SourceRecord
from vidcite.domain.time import TimestampRange, format_clock
from vidcite.index.analysis import Analyses
from vidcite.playback.span_files import overlaps


def cite_span(
    analyses: Analyses, source: SourceRecord, start: float, end: float, kind: ClipKind | None = None
) -> SourceCitation:
    """Its modality is `kind`: by default video where there is a picture, else audio. It stops where the source does."""
    kind = kind or ("video" if source.kind is SourceKind.VIDEO else "audio")
    if not (source.has_audio if kind == "audio" else source.kind is SourceKind.VIDEO):
        other = "video" if source.kind is SourceKind.VIDEO else "audio" if source.has_audio else None
        remedy = f"Ask for {other}." if other else "Add the recording itself."
        raise InvalidInputError(f"{source.title!r} has no {'sound' if kind == 'audio' else 'picture'} to cut. {remedy}")
    duration = source.duration or 0
    if not 0 <= start < duration:
        raise InvalidInputError(f"{source.title!r} runs from 00:00 to {format_clock(duration)}. Start within that.")
    start, end = round(start, 3), round(start if kind == "frame" else min(end, duration), 3)
    if kind != "frame" and not end > start:
        raise InvalidInputError("A clip must end after it starts. Check the two times.")
    if end - start > MAX_CLIP_SECONDS:
        raise LimitExceededError(f"A clip is at most {MAX_CLIP_SECONDS // 60} minutes long. Cut it in parts.")
    analysis = analyses.load(source.ref)
    said = {
        place: s for place, s in enumerate(analysis.evidence.sentences) if kind != "frame" and overlaps(s, start, end)
    }
    chunk_ids = analysis.chunk_ids(ChunkModality.TRANSCRIPT, min(said), max(said) + 1) if said else []
    quote = " ".join(sentence.text for sentence in said.values())
    return SourceCitation(
        id=uuid5(source.id, f"{source.version} {kind} {start} {end}"),
        video_id=source.id,
        source_version=source.version,
        title=source.title,
        added_at=source.added_at,
        chunk_ids=list(dict.fromkeys(chunk_ids)),
        modality=ChunkModality(kind),
        timestamp_range=TimestampRange(start_time=start, end_time=end),
        relevance_score=1,
        content_preview=preview(quote),
        quote=quote,
    )
