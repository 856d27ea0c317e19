"""Erasing a removed source's words from the answers that hold them. Questions are the askers' own, and stay."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from uuid import UUID

from vidcite.conversations.analytics import Analytics
from vidcite.conversations.messages import messages_partition
from vidcite.domain.answers import EXTRACTIVE, Claim, Highlight
from vidcite.domain.citations import REMOVED_TITLE, Citation, DocumentCitation
from vidcite.domain.conversations import Message, time_of
from vidcite.ports import Catalog, Record
from vidcite.records.changing import change_record

ERASED = "(Erased, as a source was removed.)"
_TOMBSTONE_SECONDS = 3600  # Longer than any answer takes.


@dataclass(frozen=True)
class QuoteEraser:
    catalog: Catalog
    analytics: Analytics

    def erase(self, library: str, source_id: UUID) -> None:
        """Can be repeated. It leaves a tombstone first, for the answers that are still being written."""
        self.catalog.put(_tombstones(library), {str(source_id): str(time.time())}, time.time() + _TOMBSTONE_SECONDS)
        self._erase(library, source_id, self.catalog.scan(messages_partition(library)))

    def erase_late(self, library: str, conversation_id: UUID, message_id: UUID) -> None:
        """For an answer that has just been stored: erases the sources that were removed since it was asked for."""
        for tombstone in self.catalog.scan(_tombstones(library)):
            if float(tombstone.body) >= time_of(message_id):
                records = self.catalog.scan(messages_partition(library), f"{conversation_id}/")
                self._erase(library, UUID(tombstone.key), records)
                self.analytics.forget_source(library, UUID(tombstone.key))

    def _erase(self, library: str, source_id: UUID, records: Iterable[Record]) -> None:
        """A model is shown a conversation's earlier answers, so it may repeat the source in any later one."""
        for _, conversation in groupby(records, key=lambda record: record.key.partition("/")[0]):
            shown = False
            for record in conversation:
                if shown := shown or str(source_id) in record.body:
                    message, edit = Message.model_validate_json(record.body), partial(_without, source_id)
                    if edit(message) != message:
                        change_record(self.catalog, messages_partition(library), record.key, Message, edit)


def _tombstones(library: str) -> str:
    return f"{library}/erased"


def _without(source_id: UUID, message: Message) -> Message:
    if (metadata := message.metadata) is None:
        return message
    numbers = {number for number, each in enumerate(message.citations, 1) if each.source_id == source_id}
    # What a model wrote without a citation may come from any source that it was shown.
    unaccounted = metadata.model != EXTRACTIVE and not (message.claims and all(c.citations for c in message.claims))
    if numbers or (unaccounted and message.content):
        message = _rewritten(message, numbers)
    retrieved = [
        each.model_copy(update={"title": REMOVED_TITLE}) if each.source == str(source_id) else each
        for each in metadata.retrieved_docs_top3
    ]
    return message.model_copy(
        update={
            "citations": [_emptied(each) if each.source_id == source_id else each for each in message.citations],
            "nearest": [each for each in message.nearest if each.source_id != source_id],
            "steps": [],  # What a model searched for may be words that it had just read.
            "metadata": metadata.model_copy(update={"retrieved_docs_top3": retrieved}),
        }
    )


def _emptied(citation: Citation) -> Citation:
    """Its time or page stays. A page's label may be a heading."""
    own = "page_label" if isinstance(citation, DocumentCitation) else "speaker"
    words = {"title": REMOVED_TITLE, "quote": "", "content_preview": "", "description": None, own: None}
    return citation.model_copy(update={**words, "erased": True})


def _rewritten(message: Message, numbers: set[int]) -> Message:
    """Only the claims that rest wholly on other sources stay. What lies between claims may name titles and speakers."""
    text, claims, highlights = "", [], list[Highlight]()
    for separator, words, claim in _pieces(message, numbers):
        start = len(text := text + separator * bool(text))
        text += words + " " * bool(claim.citations) + "".join(f"[{number}]" for number in claim.citations)
        shift = start - claim.start_index
        highlights += [
            Highlight(start_index=each.start_index + shift, end_index=each.end_index + shift)
            for each in message.highlights
            if words != ERASED and claim.start_index <= each.start_index and each.end_index <= claim.end_index
        ]
        if claim.citations:
            claims.append(claim.model_copy(update={"start_index": start, "end_index": start + len(words)}))
    return message.model_copy(update={"content": text or ERASED, "claims": claims, "highlights": highlights})


def _pieces(message: Message, numbers: set[int]) -> Iterator[tuple[str, str, Claim]]:
    """Each claim that stays, and one for each run of those that go, with the space before it and its words."""
    end = 0
    for stays, run in groupby(message.claims, key=lambda c: bool(c.citations) and numbers.isdisjoint(c.citations)):
        claims = list(run)
        if not stays:
            cited = sorted({number for claim in claims for number in claim.citations})
            claims = [Claim(start_index=claims[0].start_index, end_index=claims[-1].end_index, citations=cited)]
        for claim in claims:
            separator = "\n\n" if "\n" in message.content[end : claim.start_index] else " "
            yield separator, message.content[claim.start_index : claim.end_index] if stays else ERASED, claim
            end = claim.end_index
