"""Applying edits to sentences. No sentence is added, dropped or moved in time."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import median_low

from vidcite.domain.edits import Attribution, Edit, Renaming, Replacement, Rewording
from vidcite.domain.evidence import Sentence, Word
from vidcite.text.anchors import PhraseIndex
from vidcite.text.merging import merge
from vidcite.text.replacing import may_replace, replaced
from vidcite.text.segmentation import WORD

_SAME_START_SECONDS = 1.0  # A later release may time the same sentence a little differently.
_MOVED_SECONDS = 3.0  # How far a sentence may lie from where the nearest landmarks put it: a caption's length.
_SAME_TURN_SENTENCES = 3  # So many may be heard anew between two that are found, and still be that speaker's.


@dataclass(frozen=True)
class Edited:
    sentences: tuple[Sentence, ...]
    effective: list[Edit]
    """The edits that changed something."""
    orphaned: list[Edit]
    """Rewordings and names whose words are not in these sentences."""
    places: Counter[Replacement]
    """How often each replacement changed the text."""


def apply_edits(sentences: Sequence[Sentence], edits: Sequence[Edit]) -> Edited:
    """Applies each edit in turn. Anchored speakers come last, since a new recording's voices are logged after them."""
    texts, speakers = [s.text for s in sentences], [s.speaker for s in sentences]
    index, effective, orphaned, places = PhraseIndex(sentences), set(), [], Counter[Replacement]()
    for edit in sorted(edits, key=_rank):
        before, is_lost = (texts, speakers), False
        if isinstance(edit, Replacement):
            if may_replace("\n".join(texts), edit):
                results = [replaced(text, edit) for text in texts]
                texts, places[edit] = [text for text, _ in results], sum(count for _, count in results)
        elif isinstance(edit, Attribution):
            speakers = speakers if any(speakers) else _attributed(sentences, edit, index)
        elif isinstance(edit, Renaming):
            now = {old: old for old in edit.speakers} if edit.anchor is None else _labels(index, edit, speakers)
            names = {now[old]: name for old, name in edit.speakers.items() if old in now}
            is_lost = len(names.keys() & speakers) < len(edit.speakers)
            speakers = [names.get(speaker, speaker) if speaker else None for speaker in speakers]
        else:
            reworded = _reworded(sentences, texts, edit, index)
            texts, is_lost = reworded or texts, reworded is None
        if (texts, speakers) != before:
            effective.add(edit.id)
        if is_lost:
            orphaned.append(edit)
    edited = tuple(map(_edited, sentences, texts, speakers))
    return Edited(edited, [edit for edit in edits if edit.id in effective], orphaned, places)


def anchored(edit: Edit, sentences: Sequence[Sentence], earlier: Sequence[Edit]) -> Edit:
    """The edit, tied to the transcript that it was made on. `sentences` are without edits, and `earlier` has those."""
    applied = [edit] if isinstance(edit, Attribution) else earlier
    speakers = [sentence.speaker for sentence in apply_edits(sentences, applied).sentences]
    return edit.model_copy(update={"anchor": PhraseIndex(sentences).anchor_for(edit, speakers)})


def _rank(edit: Edit) -> int:
    return 0 if edit.anchor is None else {"attribution": 1, "renaming": 2}.get(edit.kind, 0)


def _reworded(sentences: Sequence[Sentence], texts: list[str], edit: Rewording, index: PhraseIndex) -> list[str] | None:
    start, slack = edit.start_time, _SAME_START_SECONDS
    if edit.anchor is not None:
        if not (matches := index.find(edit.anchor)):
            return None
        middle = start + edit.seconds / 2
        nearest = sorted(matches, key=lambda match: abs(match.landmark.time - middle))[:3]  # One may be a chance match.
        start, slack = start + median_low(match.time - match.landmark.time for match in nearest), _MOVED_SECONDS
    alike = [(abs(s.start_time - start), at) for at, s in enumerate(sentences) if s.text == edit.original]
    if alike and min(alike)[0] <= slack:
        at = min(alike)[1]
        return [*texts[:at], edit.text, *texts[at + 1 :]]
    # It may have been heard, punctuated or cut into sentences otherwise.
    near = [
        at
        for at, s in enumerate(sentences)
        if s.end_time > start - slack and s.start_time < start + edit.seconds + slack
    ]
    merged = merge(edit.was or edit.original, edit.text, texts[near[0] : near[-1] + 1]) if near else None
    return merged and [*texts[: near[0]], *merged, *texts[near[-1] + 1 :]]


def _labels(index: PhraseIndex, edit: Renaming, speakers: Sequence[str | None]) -> dict[str, str]:
    """Each speaker's label now, by the old one: who says most of their landmarks, and mostly theirs."""
    votes = Counter((match.landmark.speaker, speakers[match.position]) for match in index.find(edit.anchor or ()))
    of_old, of_new = defaultdict[str | None, int](int), defaultdict[str | None, int](int)
    for (old, new), count in votes.items():
        of_old[old] += count
        of_new[new] += count
    return {old: new for (old, new), n in votes.items() if old and new and 2 * n > max(of_old[old], of_new[new])}


def _attributed(sentences: Sequence[Sentence], heard: Attribution, index: PhraseIndex) -> list[str | None]:
    """By time in the recording that it was heard in, and by the words in another."""
    if heard.anchor is None:
        return [_speaker_of(sentence, heard) if heard.turns else None for sentence in sentences]
    known = {match.position: match.landmark.speaker for match in index.find(heard.anchor)}
    for last, following in pairwise(sorted(known)):
        if known[last] == known[following] and following - last - 1 <= _SAME_TURN_SENTENCES:
            known |= dict.fromkeys(range(last, following), known[last])
    return [known.get(at) for at in range(len(sentences))]


def _speaker_of(sentence: Sentence, heard: Attribution) -> str:
    turn = bisect_right(heard.turns, (sentence.start_time + sentence.end_time) / 2, key=lambda each: each.start_time)
    return heard.turns[max(turn - 1, 0)].speaker


def _edited(sentence: Sentence, text: str, speaker: str | None) -> Sentence:
    if text != sentence.text:
        sentence = replace(sentence, text=text, words=tuple(_timed(sentence.words, text)), original=sentence.text)
    return sentence if speaker == sentence.speaker else replace(sentence, speaker=speaker)


def _timed(old: Sequence[Word], text: str) -> Iterator[Word]:
    """Aligns the two wordings with a diff. New words share the time of those that they replace."""
    new = WORD.findall(text) if old else []
    for tag, first, stop, new_first, new_stop in SequenceMatcher(None, [w.text for w in old], new, False).get_opcodes():
        if tag == "equal":
            yield from old[first:stop]
        elif stop - first == new_stop - new_first:
            yield from (replace(w, text=t) for w, t in zip(old[first:stop], new[new_first:new_stop], strict=True))
        elif words := new[new_first:new_stop]:
            start = old[first].start_time if first < len(old) else old[-1].end_time
            step = ((old[stop - 1].end_time if stop > first else start) - start) / len(words)
            for at, word in enumerate(words):
                yield Word(word, round(start + at * step, 3), round(start + (at + 1) * step, 3))
