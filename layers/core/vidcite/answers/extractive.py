"""The answerer that needs no model: it quotes the key sentences of the moments that it is given."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from vidcite.answers.citing import LONGEST_QUICK_SPAN
from vidcite.domain.answers import EXTRACTIVE, Pointer, Support, Turn, Writing, wording
from vidcite.domain.citations import MERGE_GAP_SECONDS, OMISSION, preview
from vidcite.domain.evidence import Keyframe, Passage, Piece, Sentence
from vidcite.domain.moments import Moment
from vidcite.retrieval.overview import overview_subject
from vidcite.retrieval.slides import key_lines

_LONGEST_PIECE = 600  # Characters. A dense slide or a table is cut here; its citation quotes it whole.


class _Pick(NamedTuple):
    moment: int
    position: int
    piece: Piece


class ExtractiveAnswerer:
    model = EXTRACTIVE

    def answer(self, question: str, moments: Sequence[Moment], history: Sequence[Turn]) -> Iterator[Writing]:
        overview = overview_subject(question) is not None
        titled = overview and len({moment.source.id for moment in moments}) > 1
        source = None
        for claim in _claims(moments):
            before, source = source, moments[claim[0].moment].source
            gap = "\n\n" if before else ""
            if titled and source != before:
                yield f"{gap}{preview(source.title)}:"
                yield Support(())  # A title is no part of the claim under it.
                gap = "\n"
            yield gap + _text(claim, "" if overview else question)
            yield Support(tuple(Pointer(pick.moment, pick.position, pick.position + 1) for pick in claim))


def _claims(moments: Sequence[Moment]) -> list[list[_Pick]]:
    """The key pieces, grouped so that each group makes one citation. Words already used are not used again."""
    claims: list[list[_Pick]] = []
    used: set[str] = set()
    for index, moment in enumerate(moments):
        for position in moment.key or (0,):
            pick = _Pick(index, position, moment.pieces[position])
            if (words := wording(pick.piece).casefold()) in used:
                continue
            used.add(words)
            last = moments[claims[-1][-1].moment] if claims else None
            if last and last.source.id == moment.source.id and _continues(claims[-1], pick):
                claims[-1].append(pick)
            else:
                claims.append([pick])
    return claims


def _continues(claim: Sequence[_Pick], pick: _Pick) -> bool:
    first, last, piece = claim[0].piece, claim[-1].piece, pick.piece
    if isinstance(first, Sentence) and isinstance(last, Sentence) and isinstance(piece, Sentence):
        return (
            last.start_time <= piece.start_time <= last.end_time + MERGE_GAP_SECONDS
            and piece.end_time - first.start_time <= LONGEST_QUICK_SPAN
        )
    if isinstance(last, Passage) and isinstance(piece, Passage):
        return _adjacent(claim[-1], pick) and last.page == piece.page
    return False


def _adjacent(before: _Pick, pick: _Pick) -> bool:
    return (before.moment, before.position + 1) == (pick.moment, pick.position)


def _text(claim: Sequence[_Pick], question: str) -> str:
    if isinstance(claim[0].piece, Keyframe):
        return _slide(claim[0].piece, question)
    text = _shown(claim[0].piece, None)
    for before, pick in pairwise(claim):
        text += (" " if _adjacent(before, pick) else OMISSION) + _shown(pick.piece, before.piece)
    return text


def _slide(keyframe: Keyframe, question: str) -> str:
    """The lines that bear on the question, set apart."""
    lines = keyframe.text.split("\n")
    kept = key_lines(lines, question)
    text = lines[0] + "".join((" · " if at == last + 1 else OMISSION) + lines[at] for last, at in pairwise(kept))
    text += OMISSION if kept[-1] < len(lines) - 1 else ""
    return preview(wording(replace(keyframe, text=text)), _LONGEST_PIECE)


def _shown(piece: Piece, before: Piece | None) -> str:
    """A speaker is named when the voice changes."""
    same_voice = isinstance(piece, Sentence) and isinstance(before, Sentence) and piece.speaker == before.speaker
    return preview(piece.text if same_voice else wording(piece), _LONGEST_PIECE)
