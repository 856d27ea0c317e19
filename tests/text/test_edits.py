"""Edits to sentences, and near spellings."""

import random
from itertools import pairwise

import pytest

from vidcite.domain.edits import Attribution, FindAndReplace, Renaming, Replacement, Rewording, SpeakerTurn, vocabulary
from vidcite.domain.evidence import Sentence, Word
from vidcite.text.edits import anchored, apply_edits
from vidcite.text.merging import merge
from vidcite.text.replacing import replaced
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
        ("We use c++ (a.b).", "C++", r"\1 $&", "We use c++ (a.b).", 0),
        ("We use C++ (a.b).", "C++", r"\1 $&", r"We use \1 $& (a.b).", 1),
        ("We use axb.", "a.b", "c", "We use axb.", 0),
        ("Ask O’Neil.", "O'Neil", "O'Neill", "Ask O'Neill.", 1),
        ("So, um, it works um.", "um", "", "So, it works.", 2),
        ("Um.", "um", "", "Um.", 0),
        ("我们用以太方和Geht。", "以太方", "以太坊", "我们用以太坊和Geht。", 1),
        ("我们用Geht。", "Geht", "Geth", "我们用Geth。", 1),
        ("15 of 15,000, 3.15, 9:15 or 15.5, then $15.", "15", "50", "50 of 15,000, 3.15, 9:15 or 15.5, then $50.", 2),
        ("We're to re-run it, says re.", "re", "Ray", "We're to re-run it, says Ray.", 1),
        ("I will ask Will, or WILL.", "Will", "Wil", "I will ask Wil, or Wil.", 2),
        ("It's what it is.", "it", "IT", "It's what IT is.", 1),
        ("He said 'bako' - bako.", "bako", "Beiko", "He said 'Beiko' - Beiko.", 2),
        ("रामायण और राम", "राम", "श्याम", "रामायण और श्याम", 1),
    ],
)
def test_whole_words_are_replaced_as_plain_text(text, find, new, expected, count):
    assert replaced(text, FindAndReplace(find=find, replace=new).as_edit()) == (expected, count)


def test_new_words_take_the_time_of_those_they_replace():
    edits = [Replacement(find="never mind", replace="Nethermind"), Replacement(find="devnet", replace="dev net")]
    (sentence,) = apply_edits([said("Ask never mind about devnet today")], edits).sentences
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
        (after,) = apply_edits([before], [Rewording(start_time=7, original=old, text=new)]).sentences
        assert " ".join(word.text for word in after.words) == after.text == new
        assert (after.start_time, after.end_time, after.original or new) == (7, before.end_time, old)
        times = [7, *(time for word in after.words for time in (word.start_time, word.end_time)), before.end_time]
        assert all(a <= b for a, b in pairwise(times))


def test_edits_apply_in_order_and_those_that_change_nothing_are_told_apart():
    sentences = [said("Yes.", 0, "A"), said("Yes.", 1, "B"), said("No.", 9, "C")]
    swap, reword = Renaming(speakers={"A": "B", "B": "A"}), Rewording(start_time=1, original="Yes.", text="Yep.")
    idle = [Replacement(find="yep", replace="Aye"), Rewording(start_time=30, original="No.", text="Nay.")]
    edited = apply_edits(sentences, [*idle, swap, reword])
    assert [(each.speaker, each.text) for each in edited.sentences] == [("B", "Yes."), ("A", "Yep."), ("C", "No.")]
    assert (edited.effective, edited.orphaned) == ([swap, reword], idle[1:])


CALL = """A: Good morning and welcome to the call.
B: The boiler room was flooded on Sunday.
A: Yes.
B: The code is 4471 for the side door.
A: Yes.
A: Somebody should telephone the plumber today.
B: The insurance covers all but the carpets."""
STRANGERS = """A: Good morning and welcome to the call.
B: Our choir sings in the cathedral next week.
A: Yes.
B: The code is 4471 for the side door.
A: No tenor has learned the second movement.
B: Rehearsals begin an hour earlier than usual.
A: Bring a pencil and your own copy."""


def spoken(script, start=0):
    sentences = []
    for line in script.splitlines():
        speaker, _, text = line.rpartition(": ")
        sentences.append(said(text, sentences[-1].end_time if sentences else start, speaker or None))
    return sentences


def rewording(position, text):
    sentence = (sentences := spoken(CALL))[position]
    seconds = sentence.end_time - sentence.start_time
    edit = Rewording(start_time=sentence.start_time, seconds=seconds, original=sentence.text, text=text)
    return anchored(edit, sentences, [])


@pytest.mark.parametrize("start", [0, 2, 8, 600])
def test_a_rewording_follows_its_own_sentence_when_the_times_move(start):
    edited = apply_edits(spoken(CALL, start), [rewording(4, "No.")])
    assert [at for at, sentence in enumerate(edited.sentences) if sentence.original] == [4]


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("the code is 4471, for a side door", ["the code is secret, for a side door"]),
        ("The code is 4471.\nB: For the side door.", ["The code is secret.", "For the side door."]),
        ("The code is secret for the side door.", ["The code is secret for the side door."]),
        ("The code is 9000 for the side door.", None),
    ],
)
def test_a_rewording_follows_its_words_into_another_hearing_or_is_orphaned(heard, expected):
    edit = rewording(3, "The code is secret for the side door.")
    edited = apply_edits(spoken(CALL.replace("The code is 4471 for the side door.", heard), 30), [edit])
    assert [each.text for each in edited.sentences[3:-3]] == (expected or [heard])
    assert edited.orphaned == ([] if expected else [edit])


def test_a_merge_into_the_same_words_gives_the_new_wording():
    chance = random.Random(22)
    for _ in range(300):
        old, new = (" ".join(chance.sample("abcdefghij", chance.randint(1, 9))) for _ in range(2))
        assert merge(old, new, ["Before that.", old, "After it."]) == ["Before that.", new, "After it."]


def test_names_follow_the_words_into_a_trimmed_recording_whose_labels_are_swapped():
    edit = anchored(Renaming(speakers={"A": "Ann"}), spoken(CALL), [])
    trimmed = CALL.split("\n", 1)[1].translate(str.maketrans("AB", "BA"))
    assert [each.speaker for each in apply_edits(spoken(trimmed), [edit]).sentences[:2]] == ["A", "Ann"]


def test_voices_and_their_names_follow_the_words_but_not_into_what_was_added():
    bare = CALL.replace("A: ", "").replace("B: ", "")
    turns = [SpeakerTurn(start_time=each.start_time, speaker=each.speaker) for each in spoken(CALL)]
    heard = Attribution(recording="first", turns=turns)
    edits = [anchored(heard, spoken(bare), []), anchored(Renaming(speakers={"B": "Bo"}), spoken(bare), [heard])]
    edited = apply_edits(spoken(f"This hour is brought to you by soap.\n{bare}"), edits)
    assert [each.speaker for each in edited.sentences] == [None, "A", "Bo", "A", "Bo", "A", "A", "Bo"]


def test_no_edit_reaches_strangers_who_use_some_of_the_same_sentences():
    edits = [anchored(Renaming(speakers={"A": "Ann"}), spoken(CALL), []), rewording(2, "No.")]
    edited = apply_edits(spoken(STRANGERS), edits)
    assert (list(edited.sentences), set(map(id, edited.orphaned))) == (spoken(STRANGERS), set(map(id, edits)))


def test_the_vocabulary_has_the_spellings_that_stand_newest_first():
    pairs = [("a", "Bako"), ("um", ""), ("b", "Besu"), ("bako", "Beiko"), ("ten", "10")]
    assert vocabulary([Replacement(find=find, replace=new) for find, new in pairs]) == ["Beiko", "Besu"]


def test_near_spellings_may_be_split_or_joined_and_leave_out_what_is_right():
    near = NearSpellings("Nethermine", "Nethermind")
    texts = ["Nethermind team, and never mind's node.", "Never mind agreed.", "Never mind.", "Ask Neithermind or Geth."]
    assert near.best(near.count(texts)) == [("Neithermind", 1), ("Never mind", 3)]
