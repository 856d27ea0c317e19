import pytest

from vidcite import InvalidInputError
from vidcite.text.phrases import Phrase


@pytest.mark.parametrize(
    ("typed", "text", "found"),
    [
        ("art", "Art, a part, the arts and art's end", ["Art", "art"]),
        ("art*", "Art, a part, the arts", ["Art", "arts"]),
        ("the who", "The  Who, and the whole band", ["The  Who"]),
        ("cafe", "Un CAFÉ, un cafe\u0301 et des cafés", ["CAFÉ", "cafe\u0301"]),
        ("Straße", "die STRASSE, die Straße", ["STRASSE", "Straße"]),
        ("EIP-7702", "EIP 7702, eip7702, EIP-77021", ["EIP 7702", "eip7702"]),
        ("eip7702", "EIP-7702", ["EIP-7702"]),
        ("ice cream", "ice-cream, ice, cream, ice\ncream", ["ice-cream", "ice\ncream"]),
        ("C++", "C, C# and C++.", ["C++"]),
        (".NET", "a net, and .NET", [".NET"]),
        ("3.5", "3.5, 345, 13.5", ["3.5"]),
        ("(a|b)", "a or (a|b)", ["(a|b)"]),
        ("“don't”?", "I don’t", ["don’t"]),
        ("灯台", "古い灯台です", ["灯台"]),
        ("图书馆", "圖書館和图书馆", ["圖書館", "图书馆"]),
        ("Python", "使用Python的人", ["Python"]),
        ("कम", "कम और कमी", ["कम"]),
    ],
)
def test_a_phrase_is_found_as_whole_words(typed, text, found):
    assert [text[start:end] for start, end in Phrase(typed).spans(text)] == found


@pytest.mark.parametrize("typed", ["", "  ", "*", '"?"', "-"])
def test_a_phrase_needs_something_to_look_for(typed):
    with pytest.raises(InvalidInputError, match="nothing to look for"):
        Phrase(typed)
