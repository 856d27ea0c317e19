"""Edits to sentences, and near spellings."""

import random
from itertools import pairwise

import pytest

from vidcite.domain.edits import Renaming, Replacement, Rewording, vocabulary
from vidcite.domain.evidence import Sentence, Word
from vidcite.text.edits import apply_edits, replaced
from vidcite.text.spellings import NearSpellings


def said(text, start=0, speaker=None):
    words = tuple(Word(word, start + at, start + at + 1) for at, word in enumerate(text.split()))
    return Sentence(text, start, words[-1].end_time, speaker, words)


@pytest.mark.parametrize(
    ("text", "find", "new", "expected", "count"),
    [
        ("Ask BAKO, or Bako's team, not Bakos.", "bako", "Beiko", "Ask Beiko, or Beiko's team, not Bakos.", 2),
        ("Don said don't.", "Don", "Dawn", "Dawn said don't.", 1),
        ("Tim met Tim Beiko.", "Tim", "Tim Beiko", "Tim Beiko met Tim Beiko.", 1),
        ("Geth and geth.", "geth", "Geth", "Geth and Geth.", 1),
        ("Teh end of teh day.", "teh", "the", "The end of the day.", 2),
        ("It is the the end.", "the the", "the", "It is the end.", 1),
        ("We use c++ (a.b).", "C++", r"\1 $&", r"We use \1 $& (a.b).", 1),
        ("We use axb.", "a.b", "c", "We use axb.", 0),
        ("Ask O’Neil.", "O'Neil", "O'Neill", "Ask O'Neill.", 1),
        ("So, um, it works um.", "um", "", "So, it works.", 2),
        ("Um.", "um", "", "Um.", 0),
        ("我们用以太方和Geht。", "以太方", "以太坊", "我们用以太坊和Geht。", 1),
        ("我们用Geht。", "Geht", "Geth", "我们用Geth。", 1),
        ("रामायण और राम", "राम", "श्याम", "रामायण और श्याम", 1),
    ],
)
def test_whole_words_are_replaced_as_plain_text(text, find, new, expected, count):
    assert replaced(text, find, new) == (expected, count)


def test_new_words_take_the_time_of_those_they_replace():
    edits = [Replacement(find="never mind", replace="Nethermind"), Replacement(find="devnet", replace="dev net")]
    (sentence,), _ = apply_edits([said("Ask never mind about devnet today")], edits)
    assert [(word.text, word.start_time, word.end_time) for word in sentence.words] == [
        ("Ask", 0, 1),
        ("Nethermind", 1, 3),
        ("about", 3, 4),
        ("dev", 4, 4.5),
        ("net", 4.5, 5),
        ("today", 5, 6),
    ]


def test_any_rewording_keeps_the_sentences_times_and_orders_its_words():
    chance = random.Random(15)
    for _ in range(300):
        old, new = (" ".join(chance.choices("abcde", k=chance.randint(1, 9))) for _ in range(2))
        before = said(old, 7)
        (after,), _ = apply_edits([before], [Rewording(start_time=7, original=old, text=new)])
        assert " ".join(word.text for word in after.words) == after.text == new
        assert (after.start_time, after.end_time, after.original or new) == (7, before.end_time, old)
        times = [7, *(time for word in after.words for time in (word.start_time, word.end_time)), before.end_time]
        assert all(a <= b for a, b in pairwise(times))


def test_edits_apply_in_order_and_those_that_change_nothing_are_told_apart():
    sentences = [said("Yes.", 0, "A"), said("Yes.", 1, "B"), said("No.", 9, "C")]
    swap, reword = Renaming(speakers={"A": "B", "B": "A"}), Rewording(start_time=1, original="Yes.", text="Yep.")
    idle = [Replacement(find="yep", replace="Aye"), Rewording(start_time=30, original="No.", text="Nay.")]
    edited, effective = apply_edits(sentences, [*idle, swap, reword])
    assert [(each.speaker, each.text) for each in edited] == [("B", "Yes."), ("A", "Yep."), ("C", "No.")]
    assert effective == [swap, reword]


def test_the_vocabulary_has_the_spellings_that_stand_newest_first():
    pairs = [("a", "Bako"), ("um", ""), ("b", "Besu"), ("bako", "Beiko"), ("ten", "10")]
    assert vocabulary([Replacement(find=find, replace=new) for find, new in pairs]) == ["Beiko", "Besu"]


def test_near_spellings_may_be_split_or_joined_and_leave_out_what_is_right():
    near = NearSpellings("Nethermine", "Nethermind")
    texts = ["Nethermind team, and never mind's node.", "Never mind agreed.", "Never mind.", "Ask Neithermind or Geth."]
    assert near.best(near.count(texts)) == [("Neithermind", 1), ("Never mind", 3)]
