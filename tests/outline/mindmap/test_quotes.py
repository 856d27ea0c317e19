"""Looking up a model's quote, and the marks that it reads and writes."""

import pytest

from vidcite.domain.evidence import Passage, Sentence
from vidcite.outline.mindmap.intervals import mark, read_mark
from vidcite.outline.mindmap.quotes import Quote, QuoteFinder

TEXTS = [
    "Well, um, the café’s “best” coffee costs 3.50 euros, and nobody ever complains.",
    "Tea is cheaper than coffee in every town that we visited.",
    "潮汐是由月球的引力引起的，每天两次。",
    "Okay.",
]
FINDER = QuoteFinder([Sentence(text, at, at + 1) for at, text in enumerate(TEXTS)], 0, len(TEXTS))


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ('the cafe\'s "best" coffee', Quote("the café’s “best” coffee", 0, 1)),
        ("Well, the cafe's best coffee costs 3.50 euros, and nobody ever complains", Quote(TEXTS[0], 0, 1)),
        ("[00:01] Tea is cheaper", Quote("Tea is cheaper", 1, 2)),
        ("So tea is cheaper than coffee in every town that we visited", Quote(TEXTS[1], 1, 2)),
        ("ever complains. Tea is cheaper", Quote("ever complains. Tea is cheaper", 0, 2)),
        ("okay", Quote("Okay.", 3, 4)),
        ("Coffee costs more than tea in all the towns we went to.", None),
        ("coffee", None),
        ("…", None),
        (f"{' '.join(TEXTS)} And here the model goes on with words of its own.", None),
    ],
)
def test_small_slips_are_tolerated_and_nothing_more(quote, found):
    assert FINDER.find(quote, near=0) == found


def test_a_quote_is_found_in_a_script_without_spaces():
    found = FINDER.find("由月球的引力引起", near=0)
    assert found.first == 2
    assert "由月球的引力引起" in found.text in TEXTS[2]


def test_a_quote_ends_with_its_page():
    finder = QuoteFinder([Passage(text, page, "", 0, len(text)) for page, text in enumerate(TEXTS, 1)], 0, 2)
    assert finder.find("nobody ever complains. Tea is cheaper", near=1) == Quote("nobody ever complains.", 0, 1)


@pytest.mark.parametrize(
    ("piece", "written", "place"),
    [
        (Sentence("", 125.9, 130), "[02:05]", 125),
        (Sentence("", 3661, 3670), "[01:01:01]", 3661),
        (Passage("", 2, "127", 0, 0), "[Page 2]", 2),
    ],
)
def test_a_mark_reads_back_as_its_place(piece, written, place):
    assert (mark(piece), read_mark(written)) == (written, place)
