"""From the order in which Arabic and Hebrew stand on the page to the order in which they are written.

Programs draw them in either order, and pdfium reverses some runs and not others. So only the places are trusted.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from vidcite.ingest.documents.glyphs import Glyph
from vidcite.ingest.documents.reading_order import RIGHT_TO_LEFT

# Over one letter for each glyph: R and L for letters, N for digits, a comma for what parts them.
# Numbers and Latin words keep their order.
_LEFT_TO_RIGHT_RUN = re.compile(r"N*L(?:[^R]*[LN])?|N(?:,?N)*%?")
_RIGHT_TO_LEFT_RUN = re.compile(r"R(?:[^L]*R)?")
_CLASSES = {"R": "R", "AL": "R", "L": "L", "EN": "N", "AN": "N", "CS": ",", "ES": "-", "ET": "%"}
_ALEF_LAM = re.compile("[اأإآ]ل")
_OPENING, _CLOSING = str.maketrans(")]}»", "([{«"), str.maketrans("([{«", ")]}»")
_SPACE = 0.22  # In ems. Letters that don't join stand up to 0.18 apart.


def as_they_stand(glyphs: Sequence[Glyph]) -> list[Glyph]:
    """One line's glyphs from the left, with each vowel mark on its letter and a space between words."""
    letters: list[Glyph] = []
    marks = []
    for glyph in (glyph for glyph in glyphs if glyph.text != " "):
        if not unicodedata.combining(glyph.text[0]):
            letters.append(replace(glyph, text=_ligature(glyph.text)))
        elif letters and glyph.style is letters[-1].style and abs(letters[-1].left - glyph.right) < 0.01:
            letters[-1].text += glyph.text  # They were drawn as one, and pdfium has shared out the box.
            letters[-1].left = glyph.left
        else:
            marks.append(glyph)
    letters.sort(key=lambda letter: letter.centre)
    centres = [letter.centre for letter in letters]
    for mark in marks if letters else ():
        at = bisect_left(centres, mark.centre)
        min(letters[max(0, at - 1) : at + 1], key=lambda letter: abs(letter.centre - mark.centre)).text += mark.text
    spaces = {bisect_left(centres, each.centre): each for each in glyphs if each.text == " " and not each.guessed}
    placed = letters[:1]
    for at, letter in enumerate(letters[1:], 1):
        gap, space = (letter.left - placed[-1].right) / letter.style.size, spaces.get(at)
        if gap > _SPACE or (space and (gap > 0.15 or space.right - space.left > 0.1 * letter.style.size)):
            placed.append(replace(letter, text=" ", left=placed[-1].right, right=letter.left))
        placed.append(letter)
    return placed


def as_written(glyphs: Sequence[Glyph]) -> list[Glyph]:
    """Undoes the Unicode bidirectional algorithm. The line runs the way that most of its letters do."""
    classes = "".join(_CLASSES.get(unicodedata.bidirectional(glyph.text[0]), " ") for glyph in glyphs)
    if any("\u0590" <= glyph.text < "\u0600" for glyph in glyphs):  # In Hebrew, a hyphen holds a number together.
        classes = re.sub("(?<=N)-(?=N)", ",", classes)
    ordered = list(glyphs)
    letters = re.sub("[^RL]", "", classes)
    spans = [run.span() for run in _RIGHT_TO_LEFT_RUN.finditer(classes)]
    if 2 * letters.count("R") >= len(letters) or letters[0] == letters[-1] == "R":
        spans = [(0, len(classes))]
    for start, end in spans:
        for run in _LEFT_TO_RIGHT_RUN.finditer(classes, start, end):
            ordered[slice(*run.span())] = ordered[slice(*run.span())][::-1]
        ordered[start:end] = ordered[start:end][::-1]
    # Some programs store a bracket as it looks and others as it is meant, so the spaces around it decide.
    apart = [True, *(glyph.text in " .,،:;!؟?" for glyph in ordered), True]
    for at, glyph in enumerate(ordered):
        if apart[at] != apart[at + 2]:
            glyph.text = glyph.text.translate(_OPENING if apart[at] else _CLOSING)
    return ordered


def _ligature(text: str) -> str:
    """pdfium reverses the letters of a ligature with those of its word. Lam and alef join in one order only."""
    if RIGHT_TO_LEFT.match(text) and not _ALEF_LAM.fullmatch(text[::-1]):
        return text[::-1]
    return text
