"""Reading: the reader marks the words that answer, and each sentence gets its chance of being the answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from vidcite.domain.moments import Marked
from vidcite.index.boundaries import Floats
from vidcite.index.tracks import Positions
from vidcite.ports import Reader, Reading
from vidcite.retrieval.candidates import CandidateWindow, Ranking, ScoredTrack
from vidcite.retrieval.linear import softmax, weigh
from vidcite.retrieval.query import Query
from vidcite.retrieval.windows import offset_in
from vidcite.text.english import is_question
from vidcite.text.numbers import has_number

_READ_FIRST, _READ_AT_MOST = 4, 7  # Candidates.
_SETTLED = 2.0  # A margin over "no answer" after which more reading seldom changes the answer.
_FLOOR = -12.0  # Below this a logit only says "no".
_TOPIC_LASTS, _TOPIC_FORESHADOWED = 600, 200  # Words after and before a candidate in which its pull falls to 1/e.
_ELSEWHERE = 8.0  # What a candidate's score loses at any distance, or in another source.
_NAMED_BEFORE, _NAMED_AFTER = 4, 1  # Sentences around one, in which the question's terms count for it.


@dataclass(frozen=True, eq=False)
class ReadSentence:
    """A piece that was read, with the likeliest answer that starts in it."""

    scored: ScoredTrack
    position: int
    text: str
    marked: Marked
    logit: float
    margin: float
    """Over "no answer"."""
    share: float
    """The logarithm of its share of the reader's answers in its candidate."""
    rerank: float
    cross_encoder: float


@dataclass(frozen=True, eq=False)
class ReadSentences:
    sentences: Sequence[ReadSentence]
    features: Mapping[str, Floats]
    chances: Floats
    """They sum to 1, as if there were an answer. Whether there is one is the confidence's matter."""


def read(query: Query, ranking: Ranking, reader: Reader, weights: Mapping[str, float]) -> ReadSentences | None:
    best: dict[tuple[ScoredTrack, int], ReadSentence] = {}
    for batch in (range(_READ_FIRST), range(_READ_FIRST, _READ_AT_MOST)):
        ranks = [rank for rank in batch if rank < len(ranking.candidates)]
        readings = reader.read(query.for_models, [ranking.candidates[rank].text for rank in ranks])
        for rank, reading in zip(ranks, readings, strict=True):
            scores = ranking.scores[rank], ranking.features["cross_encoder"][rank]
            for each in _sentences(ranking.candidates[rank], reading, *scores):
                place = each.scored, each.position
                best[place] = _stronger(best.get(place, each), each)
        if any(each.margin > _SETTLED for each in best.values()):
            break
    if not (sentences := list(best.values())):
        return None
    features = _features(query, ranking, sentences)
    return ReadSentences(sentences, features, softmax(weigh(weights, features)))


def _sentences(candidate: CandidateWindow, reading: Reading, rerank: float, cross_encoder: float) -> list[ReadSentence]:
    edges = np.cumsum([0, *(len(part) + 1 for part in candidate.parts)]).tolist()
    logits = np.array([span.logit for span in reading.spans])
    owners = np.searchsorted(edges, [span.start_index for span in reading.spans], "right") - 1
    total = np.logaddexp.reduce(logits)
    sentences = []
    for at, piece in enumerate(candidate.scored.track.pieces(candidate.first, candidate.stop)):
        own = np.flatnonzero(owners == at)
        if len(own) and candidate.scored.allowed[candidate.first + at]:
            logit, span = float(np.logaddexp.reduce(logits[own])), reading.spans[own[logits[own].argmax()]]
            start, end = (
                offset_in(piece, candidate.parts[at], i - edges[at]) for i in (span.start_index, span.end_index)
            )
            marked = Marked(start, len(piece.text[:end].rstrip()))
            scores = logit, logit - reading.no_answer, logit - total, rerank, cross_encoder
            sentences.append(ReadSentence(candidate.scored, candidate.first + at, piece.text, marked, *scores))
    return sentences


def _stronger(one: ReadSentence, other: ReadSentence) -> ReadSentence:
    """Candidates overlap, so a sentence may be read twice. It keeps the better of each score."""
    names = "logit", "margin", "share", "rerank", "cross_encoder"
    surer = max(one, other, key=lambda each: each.margin)
    scores = (max(getattr(one, name), getattr(other, name)) for name in names)
    return ReadSentence(one.scored, one.position, one.text, surer.marked, *scores)


def _features(query: Query, ranking: Ranking, sentences: Sequence[ReadSentence]) -> dict[str, Floats]:
    features = {
        name: np.maximum([getattr(each, name) for each in sentences], _FLOOR)
        for name in ("logit", "margin", "share", "cross_encoder")
    }
    features["rerank"] = np.array([each.rerank for each in sentences])
    features["is_number"] = np.array(
        [query.wants_number and has_number(each.text[slice(*each.marked)]) for each in sentences], float
    )
    features["is_question"] = np.array([is_question(each.text) for each in sentences], float)
    features["topic"], features["terms_nearby"], own_terms = np.zeros((3, len(sentences)))
    for scored in {each.scored for each in sentences}:
        rows = [at for at, each in enumerate(sentences) if each.scored is scored]
        positions = np.array([sentences[at].position for at in rows])
        features["topic"][rows] = _topic(ranking, scored, positions)
        features["terms_nearby"][rows] = _terms_in(ranking, scored, positions - _NAMED_BEFORE, positions + _NAMED_AFTER)
        own_terms[rows] = _terms_in(ranking, scored, positions, positions)
    # Bare keywords ask for where they are said.
    features["keyword_terms"] = own_terms * (query.form == "keywords")
    return features


def _topic(ranking: Ranking, scored: ScoredTrack, positions: Positions) -> Floats:
    """The pull of all the candidates, which fades with distance: several that lie together mark the right talk."""
    edges = scored.windows.word_edges
    middles = [(edges[e.first] + edges[e.stop]) / 2 if e.scored is scored else np.inf for e in ranking.candidates]
    distances = (edges[positions] + edges[positions + 1])[:, None] / 2 - middles
    fading = np.maximum(distances / _TOPIC_LASTS, -distances / _TOPIC_FORESHADOWED).clip(max=_ELSEWHERE)
    return np.asarray(np.logaddexp.reduce(ranking.scores - fading, axis=1))


def _terms_in(ranking: Ranking, scored: ScoredTrack, firsts: Positions, lasts: Positions) -> Floats:
    """The share of the question's terms in each run of pieces, the rarer counting more."""
    tracks = {each.scored for each in ranking.candidates}
    size, found, most = sum(len(each.track) for each in tracks), np.zeros(len(firsts)), 1e-6
    for term, uses in scored.uses.items():
        if count := sum(len(each.uses[term]) for each in tracks):
            rarity = np.log1p(size / (count + 1))
            found += rarity * (uses.searchsorted(lasts, "right") > uses.searchsorted(firsts))
            most += rarity
    return found / most
