"""What an extractive answer quotes: the likeliest sentence with what it needs around it, and perhaps a second place."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from vidcite.domain.evidence import ChunkModality
from vidcite.domain.moments import LONGEST_QUICK_SPAN, Marked, Moment
from vidcite.index.boundaries import Floats
from vidcite.retrieval.candidates import Searched
from vidcite.retrieval.plan import Question
from vidcite.retrieval.reading import Read, ReadSentence
from vidcite.text.english import LEANS_BACK, is_question

_ANSWER_WORDS = 85
_QUOTE_WORDS = {"fact": 25, "yes_or_no": 25, "keywords": 40, "explanation": 45}  # A quote grows until it has these.
_FEWEST_WORDS = 12  # With fewer, it grows even past a turn.
_NEW_TOPIC = 0.5  # In standard deviations of the track's edges.
_LIKELY = 0.03  # The chance from which a sentence is worth its words.
_CONTEXT_WORDS = 150  # On each side of a quote: the wider stretch that its citation names.
_MARKABLE = -6.0  # With a lower margin the reader's words are a guess, and the whole sentence is marked.


@dataclass(frozen=True, eq=False)
class Quote:
    lead: ReadSentence
    first: int
    stop: int
    chance: float

    @property
    def words(self) -> float:
        edges = self.lead.searched.windows.word_edges
        return float(edges[self.stop] - edges[self.first])

    @property
    def seconds(self) -> float:
        track = self.lead.searched.track
        return float(track.ends[self.stop - 1] - track.starts[self.first])

    def moment(self, relevance: float, likeliest: bool) -> Moment:
        """The likeliest quote always has a mark. Another has one only if the reader finds an answer in it."""
        lead, track = self.lead, self.lead.searched.track
        first, stop = self.first, self.stop
        if track.modality is not ChunkModality.FRAME:
            before, after = lead.searched.windows.around(lead.position, _CONTEXT_WORDS, _CONTEXT_WORDS)
            first, stop = min(first, before), max(stop, after)
        start, end = lead.marked
        marked = lead.marked if lead.margin > _MARKABLE and start < end else Marked(0, len(lead.text))
        marks = {lead.position: marked} if likeliest or lead.margin > 0 else {}
        key = range(self.first, self.stop)
        return lead.searched.listed.moment(track, first, stop, key, relevance, marks)


def choose_quotes(question: Question, read: Read) -> list[Quote]:
    """One or two. Where dated sources give different answers, the latest leads."""
    chances = {each.searched: np.zeros(len(each.searched.track)) for each in read.sentences}
    was_read = {(each.searched, each.position) for each in read.sentences}
    for each, chance in zip(read.sentences, read.chances, strict=True):
        # A question that is asked aloud is not the answer, but tells that the next sentence is.
        answered_next = is_question(each.text) and (each.searched, each.position + 1) in was_read
        chances[each.searched][each.position + answered_next] += chance
    ranked = sorted(read.sentences, key=lambda each: -chances[each.searched][each.position])
    rivals = [each for each in ranked if chances[each.searched][each.position] >= _LIKELY and _differs(each, ranked[0])]

    size = _QUOTE_WORDS[question.form]
    quotes = [first := _grown(ranked[0], chances[ranked[0].searched], size, _ANSWER_WORDS, LONGEST_QUICK_SPAN)]
    words, seconds = _ANSWER_WORDS - first.words, LONGEST_QUICK_SPAN - first.seconds
    if latest := max(rivals, key=_day, default=None):
        quotes.append(_grown(latest, chances[latest.searched], min(size, words), words, seconds))
        return sorted(quotes, key=lambda quote: _day(quote.lead), reverse=True)
    for lead in (each for each in ranked if chances[each.searched][each.position] > 0):
        second = _grown(lead, chances[lead.searched], min(size, words), words, seconds)
        if second.chance >= _LIKELY and second.words <= words + size / 2:
            quotes.append(second)
        break
    return quotes


def _day(sentence: ReadSentence) -> date:
    recorded = sentence.searched.listed.source.recorded_at
    return recorded.date() if recorded else date.min


def _differs(one: ReadSentence, other: ReadSentence) -> bool:
    """Both answer, in other words and on other days."""
    said = {each.text[slice(*each.marked)].casefold() for each in (one, other)}
    return min(one.margin, other.margin) > 0 and len(said) == 2 and len({_day(one), _day(other), date.min}) == 3


def _grown(lead: ReadSentence, chances: Floats, size: float, most_words: float, most_seconds: float) -> Quote:
    """Takes in neighbours up to `size` words, and beyond that while they are likely. It uses their chances up."""
    searched, at = lead.searched, lead.position

    def fits(first: int, stop: int) -> bool:
        wider = Quote(lead, first, stop, 0)
        return (
            first >= 0
            and stop <= len(chances)
            and bool((chances[first:stop] >= 0).all())
            and _unbroken(searched, first, stop)
            and wider.words <= most_words
            and wider.seconds <= most_seconds
        )

    first, stop = at, at + 1
    if fits(first - 1, stop) and LEANS_BACK.match(lead.text):
        first -= 1
    while fits(first, stop + 1):
        words = Quote(lead, first, stop, 0).words
        if chances[stop] < _LIKELY and (words >= size or (words >= _FEWEST_WORDS and _turns_away(searched, stop))):
            break
        stop += 1
    quote = Quote(lead, first, stop, float(chances[first:stop].sum()))
    chances[first:stop] = -1
    return quote


def _turns_away(searched: Searched, at: int) -> bool:
    """Someone else speaks, or a new topic starts."""
    track = searched.track
    return bool(track.speakers[at] != track.speakers[at - 1] or track.edges[at] > _NEW_TOPIC)


def _unbroken(searched: Searched, first: int, stop: int) -> bool:
    track = searched.track
    return (
        track.modality is not ChunkModality.FRAME
        and track.sections[first] == track.sections[stop - 1]
        and bool(searched.allowed[first:stop].all())
    )
