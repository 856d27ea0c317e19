"""What counts as the same words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidcite import InvalidInputError
from vidcite.text.quotations import Quotation
from vidcite.text.terms import fold


def runs(quote, *texts):
    return list(Quotation(quote).runs([fold(text) for text in texts]))


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("“the  TENTS\ncost”", "Well, the tents — cost a lot."),
        ("we dont know", "We don’t know."),
        ("a well known email", "A well-known e-mail."),
        ("a well-known e-mail", "A well known email."),
        ("in the US", "In the U.S. today."),
        ("an example", "An exam-\nple."),
        ("1000 cafes", "1,000 cafés"),
        ("up 5 %", "Up 5%."),
        ("it is -3.5", "It is −3.5."),
        ("it costs 3", "It costs 3. Then 5."),
        ("EIP 7702", "EIP-7702"),
        ("潮汐 是由月球", "他说，潮汐是由月球引起的。"),
        ("पानी ठंडा", "यह पानी ठंडा है।"),
    ],
)
def test_case_accents_punctuation_and_spacing_may_differ(quote, text):
    assert runs(quote, text) == [(0, 1)]
    assert Quotation(quote).may_be_in(fold(text))


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("we will ship", "We will not ship."),
        ("we can", "We can't."),
        ("able to", "Unable to."),
        ("it is nowhere", "It is now here."),
        ("it is now here", "It is nowhere."),
        ("so … we left", "So, um, we left."),
        ("35 pounds", "3.5 pounds"),
        ("it costs 3", "It costs 3.5."),
        ("5 pounds", "3.5 pounds"),
        ("it is 5", "It is -5."),
        ("it is -5", "It is 5."),
        ("pay $5", "Pay €5."),
        ("C++ is old", "C is old."),
        ("पानी ठंडा", "पान ठंडा"),
    ],
)
def test_no_word_number_or_sign_may_differ(quote, text):
    assert runs(quote, text) == []


def test_a_quote_needs_a_word():
    with pytest.raises(InvalidInputError, match="no words"):
        Quotation(" “…” ")


WORDS = st.lists(st.sampled_from(["a", "an", "na", "ana", "nan"]), min_size=1, max_size=4)


@given(WORDS, st.lists(WORDS, max_size=5))
def test_the_runs_are_those_of_a_plain_scan(quote, sentences):
    said = [(word, number) for number, sentence in enumerate(sentences) for word in sentence]
    spans = (said[at : at + len(quote)] for at in range(len(said)))
    expected = {(span[0][1], span[-1][1] + 1) for span in spans if [word for word, _ in span] == quote}
    found = runs(", ".join(quote).upper(), *(f"{' '.join(sentence)}." for sentence in sentences))
    assert found == sorted(expected)
