"""Every mention of a word or phrase, by a scan of the sources' text. No model runs and no index is asked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from vidcite.domain.moments import Moment
from vidcite.domain.sources import SourceRecord
from vidcite.index.analysis import Analyses
from vidcite.retrieval.concordance import Concordance, SourceText
from vidcite.retrieval.speakers import speakers_called
from vidcite.text.phrases import Phrase


@dataclass(frozen=True)
class Occurrences:
    """The pieces of one source that have the phrase."""

    source: SourceRecord
    text: SourceText
    pieces: Sequence[int]


@dataclass(frozen=True)
class MentionFinder:
    concordance: Concordance
    analyses: Analyses

    def find(self, phrase: Phrase, sources: Sequence[SourceRecord], speaker: str | None = None) -> list[Occurrences]:
        """The oldest source first."""
        known = (name for _, text in self.concordance.read(sources) for name in text.speakers) if speaker else ()
        return self.among(phrase, sources, speakers_called(speaker, known) if speaker else None)

    def among(
        self, phrase: Phrase, sources: Sequence[SourceRecord], speakers: frozenset[str] | None
    ) -> list[Occurrences]:
        texts = self.concordance.read(sources)
        found = [Occurrences(source, text, at) for source, text in texts if (at := text.having(phrase, speakers))]
        return sorted(found, key=lambda each: in_order_of_time(each.source))

    def moments(self, found: Occurrences, pieces: Iterable[int]) -> Iterator[Moment]:
        """A moment of one piece for each."""
        analysis = self.analyses.load(found.source.ref)
        for piece in pieces:
            modality, at = found.text.modalities[piece], int(found.text.positions[piece])
            pieces_there = analysis.tracks[modality].pieces(at, at + 1)
            yield Moment(found.source, modality, pieces_there, analysis.chunk_ids(modality, at, at + 1), (0,), 1.0)

    def page(self, found: Sequence[Occurrences], first: int, stop: int) -> Iterator[Moment]:
        """Counted through all the sources."""
        for each in found:
            if pieces := each.pieces[max(first, 0) : max(stop, 0)]:
                yield from self.moments(each, pieces)
            first, stop = first - len(each.pieces), stop - len(each.pieces)


def in_order_of_time(source: SourceRecord) -> tuple[object, ...]:
    return source.recorded_at or source.added_at, source.title, source.id
