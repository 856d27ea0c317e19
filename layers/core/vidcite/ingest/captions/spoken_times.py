"""Removing the times that YouTube and Teams repeat in words for screen readers, which copying takes along.

They are found by their numbers, which repeat the clock's, so it works in any language.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from os.path import commonprefix

from vidcite.domain.time import format_clock
from vidcite.ingest.captions.speakers import are_speakers, is_name

_CLOCK = r"[0-9]{1,2}(?::[0-5][0-9]){1,2}"
_LEADING_CLOCK = re.compile(_CLOCK)
_IN_WORDS = r"(?:[0-9]{1,2} ?[^\W\d]{1,12}\.?,? ?(?:[^\W\d]{1,3} )?){1,3}"
_WORDS_THEN_CLOCK = re.compile(rf"(?P<words>{_IN_WORDS})(?P<clock>{_CLOCK})")
_NAME_THEN_WORDS = re.compile(rf"(?P<name>.{{1,60}}?) (?P<words>{_IN_WORDS})")
_AMOUNT = re.compile(r"([0-9]+) ?([^\W\d]+)")
_BETWEEN = re.compile(r" ?([^\s\d.,]{1,12})\.?,? ?(?:[^\s\d]{1,3} )?")
_ENOUGH = 3  # Lines whose common beginning is the unit, and not chance.
_UNIT_CHARS = 12
_STEM = 3  # Letters that tell hours, minutes and seconds apart, in the singular and the plural.


def without_spoken_times(lines: list[str]) -> list[str]:
    return _from_youtube(_from_teams(lines))


def _parts(clock: str) -> list[tuple[int, int]]:
    """Each amount, with the seconds in its unit."""
    return [(int(part), 60**place) for place, part in enumerate(clock.split(":")[::-1])][::-1]


def _from_teams(lines: list[str]) -> list[str]:
    """Turns "Ann Lee", "1 minute 5 seconds1:05" and "Ann Lee 1 minute 5 seconds" into "Ann Lee 1:05"."""
    units: dict[str, int] = {}
    plain = list(lines)
    for at, line in enumerate(lines):
        below = "".join(lines[at + 1 : at + 2])
        is_split = bool(re.fullmatch(_CLOCK, below))
        if both := _WORDS_THEN_CLOCK.fullmatch(line + below * is_split):
            said, parts = _AMOUNT.findall(both["words"]), _parts(both["clock"])
            parts = parts if len(parts) == len(said) else [part for part in parts if part[0]]
            if [int(amount) for amount, _ in said] == [amount for amount, _ in parts]:
                units |= {word[:_STEM]: unit for (_, word), (_, unit) in zip(said, parts, strict=True)}
                plain[at] = "" if is_split else both["clock"]
    names = set(lines)
    if not units:
        units, names = _units_by_order(lines)
    if not units:
        return lines
    kept: list[str] = []
    for line in filter(None, plain):
        label = _NAME_THEN_WORDS.fullmatch(line)
        said = _AMOUNT.findall(label["words"]) if label else []
        if label and label["name"] in names and all(word[:_STEM] in units for _, word in said):
            # Above the label stand the name, the time, and the initials that take the place of a picture.
            initials = re.escape("".join(word[0] for word in label["name"].upper().split()))
            while kept and (kept[-1] == label["name"] or re.fullmatch(f"{_CLOCK}|[{initials}]{{1,2}}", kept[-1])):
                kept.pop()
            line = f"{label['name']} {format_clock(sum(int(amount) * units[word[:_STEM]] for amount, word in said))}"
        kept.append(line)
    return kept


def _units_by_order(lines: list[str]) -> tuple[dict[str, int], set[str]]:
    """Where no clock was copied, the fullest time in words tells the units: seconds come last. Also gives the names.

    Doses and sizes look the same, so the lines must be those of a meeting: speakers come back, and speech follows each.
    """
    found = [
        label if (label := _NAME_THEN_WORDS.fullmatch(line)) and is_name(label["name"]) else None for line in lines
    ]
    labels = [label for label, below in pairwise([*found, None]) if label and not below]
    stems = [[word[:_STEM] for _, word in _AMOUNT.findall(label["words"])] for label in labels]
    fullest = max((each for each in stems if len(set(each)) == len(each)), key=len, default=[])
    is_table = 4 * len(labels) < 3 * sum(map(bool, found))
    if len(fullest) < 2 or is_table or not are_speakers([label["name"] for label in labels]):
        return {}, set()
    return {stem: 60**place for place, stem in enumerate(reversed(fullest))}, {each["name"] for each in found if each}


def _from_youtube(lines: list[str]) -> list[str]:
    """Turns "1:051 minute, 5 secondsthe moon" into "1:05" and "the moon". The words may have a line of their own."""
    echoes: dict[int, tuple[str, int, int, str]] = {}
    known: dict[tuple[int, int], str] = {}
    own_lines, clocks = set(), 0
    for at, line in enumerate(lines):
        if not (clock := _LEADING_CLOCK.match(line)):
            continue
        clocks += 1
        rest = line[clock.end() :] or "".join(lines[at + 1 : at + 2])
        *leading, (amount, unit) = [part for part in _parts(clock[0]) if part[0]] or [(0, 1)]
        for part in leading:
            if between := rest.startswith(str(part[0])) and _BETWEEN.match(rest, len(str(part[0]))):
                known[part[1], _plural_form(part[0])] = between[1]
                rest = rest[between.end() :]
        if last := re.match(rf"{amount} ?(?=[^\W\d])", rest):
            if clock.end() < len(line):
                echoes[at] = clock[0], amount, unit, rest[last.end() :]
            elif len(rest) - last.end() <= _UNIT_CHARS:
                own_lines.add(at + 1)
    if 2 * (len(echoes) + len(own_lines)) <= clocks:
        return lines

    # The last unit runs into the speech. It is what the lines with the same unit and plural form begin with.
    alike: dict[tuple[int, int | None], list[str]] = defaultdict(list)
    for _, amount, unit, rest in echoes.values():
        for form in (_plural_form(amount), None):
            alike[unit, form].append(rest[: _UNIT_CHARS + 1])
    shared = {key: commonprefix(rests) for key, rests in alike.items() if len(rests) >= _ENOUGH}  # noqa: RUF071
    kept: list[str] = []
    for at, line in enumerate(lines):
        if at in echoes:
            time, amount, unit, rest = echoes[at]
            key = unit, _plural_form(amount)
            forms = [known.get(key), shared.get(key), shared.get((unit, None))]
            forms += [word for (its_unit, _), word in known.items() if its_unit == unit and rest.startswith(word)]
            kept += filter(None, [time, rest[_unit_length(rest, forms) :].strip()])
        elif at not in own_lines:
            kept.append(line)
    return kept


def _plural_form(amount: int) -> int:
    """The classes that Slavic languages need. Those with one plural divide no further."""
    return 0 if amount == 1 else 3 if amount // 10 == 1 else {1: 1, 2: 2, 3: 2, 4: 2}.get(amount % 10, 3)


def _unit_length(rest: str, forms: Sequence[str | None]) -> int:
    """Up to a capital or a sign if one comes soon, else the best form known."""
    kinds = enumerate(map(unicodedata.category, rest[: _UNIT_CHARS + 1]))
    word = next((at for at, kind in kinds if at and kind not in ("Ll", "Lo", "Mc", "Mn")), 1)
    form = next((form for form in forms if form), None)
    if form is None:
        return word
    return (
        word if rest[word : word + 1].strip() and rest[word - 1].islower() and 1 < word <= len(form) + 2 else len(form)
    )
