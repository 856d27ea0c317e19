"""Finds the numbers of a claim that are not in the text it cites, whether in digits or in English words."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
_SMALL = {word: value for value, word in enumerate(f"{_UNITS} seventeen eighteen nineteen".split())}
_TENS = dict(zip("twenty thirty forty fifty sixty seventy eighty ninety".split(), range(20, 100, 10), strict=True))
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_ORDINALS = {"first": "one", "second": "two", "third": "three", "fifth": "five", "eighth": "eight", "ninth": "nine"}
_ORDINAL = re.compile(r"\b(?:(first|second|third|fifth|eighth|ninth)|(\w+)ieth|(twelf)th|(\w+)th)\b", re.IGNORECASE)

_DIGITS = r"\d{1,3}(?:[ \xa0\u202f]\d{3}(?!\d))+|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+"
_WORD = rf"\b(?:{'|'.join([*_SMALL, *_TENS, *_SCALES])})\b"
_JOINT = r"(?:(?<=red|and|ion),? and | point | oh | and a half |[ -])"
_PHRASE = re.compile(rf"(?:{_DIGITS}|{_WORD})(?:{_JOINT}{_WORD})*(?: and a half\b)?", re.IGNORECASE)
_TOKEN = re.compile(rf"{_DIGITS}|[a-z]+")
_LIST_NUMBER = re.compile(r"(?:^|\n) *\d{1,2}[.)](?=\s|$)")
_LONGEST_PHRASE = 200  # Characters. Anything longer is counting aloud or a serial number, not a quantity.


def unsupported_numbers(claim: str, evidence: str) -> list[str]:
    """Each as the claim writes it. A lone "one" is more often a pronoun than a count, and is let pass."""
    known = {
        value
        for text in (evidence, _ORDINAL.sub(_cardinal, evidence))
        for phrase in _PHRASE.findall(text)
        for reading in (*_readings(phrase), *_loose_readings(phrase))
        for value in reading
    }
    stated = dict.fromkeys(_PHRASE.findall(_LIST_NUMBER.sub(" ", claim)))
    return [
        phrase
        for phrase in stated
        if phrase.lower() != "one" and not any(known.issuperset(reading) for reading in _readings(phrase))
    ]


def _cardinal(ordinal: re.Match[str]) -> str:
    irregular, tens, twelve, regular = (group and group.lower() for group in ordinal.groups())
    return _ORDINALS.get(irregular) or (tens and f"{tens}y") or (twelve and "twelve") or regular


def _readings(phrase: str) -> Iterator[Sequence[Decimal]]:
    """The ways to read a phrase, each as the numbers it then holds. "1,500" and "1.500" depend on the language."""
    tokens = _TOKEN.findall(phrase[:_LONGEST_PHRASE].lower())
    if tokens[0].isalpha():
        numbers = _spoken(tokens, None)
        yield numbers
        if len(numbers) > 1:  # A year or a code: "nineteen ninety-eight", "four oh four".
            yield [Decimal("".join(str(int(number)) for number in numbers))]
        return
    written = "".join(tokens[0].split())
    if re.fullmatch(r"\d*\.?\d+|\d{1,3}(?:,\d{2,3})*,\d{3}(?:\.\d+)?", written):
        yield _spoken(tokens[1:], Decimal(written.replace(",", "")))
    elif re.fullmatch(r"\d+,\d+|\d{1,3}(?:\.\d{3})+(?:,\d+)?", written):
        yield _spoken(tokens[1:], Decimal(written.replace(".", "").replace(",", ".")))
    else:  # A version, a date or a list: "3.11.2", "1,2,3".
        yield [Decimal(part) for part in re.findall(r"\d+", written)]


def _loose_readings(phrase: str) -> Iterator[Sequence[Decimal]]:
    """What else a source may have meant: "1.000" as a thousand, and "100 200" as two numbers."""
    if re.fullmatch(r"\d{1,3}(?:\.\d{3})+", phrase):
        yield [Decimal(phrase.replace(".", ""))]
    if re.fullmatch(r"[\d\s]+", phrase):
        yield [Decimal(part) for part in phrase.split()]


def _spoken(words: Sequence[str], start: Decimal | None) -> list[Decimal]:
    """Adds up number words. One that can't continue the number so far starts another, as in "two three"."""
    numbers: list[Decimal] = []
    total, group = Decimal(0), start or Decimal(0)
    room = 0 if start is not None else 100  # The next word must be below this to belong to the same number.
    decimal_place: Decimal | None = None
    for word in words:
        value = 0 if word == "oh" else _SMALL.get(word, _TENS.get(word))
        if word == "point":
            decimal_place = Decimal("0.1")
        elif word == "half":
            group += Decimal("0.5")
        elif word in _SCALES:
            group = (group or Decimal(not total)) * _SCALES[word] or total * (_SCALES[word] - 1)
            if _SCALES[word] > _SCALES["hundred"]:
                total, group = total + group, Decimal(0)
            room, decimal_place = 100, None
        elif value is not None and decimal_place:
            group += value * decimal_place / (10 if value >= 10 else 1)
            decimal_place /= 100 if 10 <= value < 20 else 10
        elif value is not None:
            if value >= room:
                numbers.append(total + group)
                total = group = Decimal(0)
            group += value
            room = 10 if word in _TENS else 0
    return [*numbers, total + group]
