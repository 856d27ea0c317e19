"""Formatting that changes what text means, as plain text: superscripts, subscripts, symbol fonts and deletions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

Position = Literal["baseline", "raised", "lowered", "equation", "removed"]

UNKNOWN = "\ufffd"
OBJECT = "[…]"
"""Stands for a picture or an embedded object in a line, so that the words around it don't pass for the whole."""

_SCRIPTS = {
    "raised": (
        "^",
        dict(
            zip("0123456789+-−–=()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ", strict=True)
        ),
    ),
    "lowered": (
        "_",
        dict(zip("0123456789+-−–=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)),
    ),
}
_ORDINALS = frozenset({"st", "nd", "rd", "th", "er", "re", "ème"})
_GAP = re.compile(r" *\0[\0 ]*")

# Adobe's Symbol encoding, from 0x20 and from 0xA0. The pieces of tall brackets, at its end, are left out.
_SYMBOL = dict(
    enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x20)
) | dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑", 0xA0))
_SYMBOL |= {0xF1: "〉", 0xF2: "∫"}
# The ticks, boxes, bullets, arrows and faces that Office inserts by itself.
_WINGDINGS = dict(
    zip(b" JKLlnopqv\x9f\xa7\xa8\xd8\xdf\xe0\xe7\xe8\xf0\xf3\xfb\xfc\xfd\xfe", " ☺😐☹●■□□□•••☐•←→←→⇨⇔✗✓☒☑", strict=True)
)
_SYMBOL_FONTS = {"symbol": _SYMBOL, "symbolmt": _SYMBOL, "wingdings": _WINGDINGS, "wingdings-regular": _WINGDINGS}
_PRIVATE = re.compile("[\uf020-\uf0ff]")  # Where Windows puts the characters of any symbol font.
_ANY_BYTE = re.compile("[\x21-\x7e\xa1-\xff\uf020-\uf0ff]")


@dataclass(frozen=True, slots=True)
class Run:
    text: str
    position: Position = "baseline"


def join_runs(runs: Iterable[Run]) -> str:
    parts = [""]
    for position, group in groupby((run for run in runs if run.text), key=lambda run: run.position):
        text = "".join(run.text for run in group)
        after_digit = parts[-1][-1:].isdecimal()
        if position == "removed":
            text = "\0"
        elif position == "equation":  # 2 and 1/2 are not 21/2.
            text = " " * (after_digit and text[0].isdecimal()) + text
        elif position != "baseline" and not (after_digit and text.strip() in _ORDINALS):
            text = scripted(text, position)
        parts.append(text)
    return _GAP.sub(lambda gap: " " * (" " in gap[0]), "".join(parts)).strip()


def scripted(text: str, position: Position) -> str:
    """In Unicode's superscripts or subscripts. Where it has none, and for words, as in `10^(2.5)` and `V_(max)`."""
    sign, forms = _SCRIPTS[position]
    core = text.strip()
    if not any(each.isalnum() or each in forms for each in core):  # ®, ° and † read the same on the line.
        return text
    if all(each in forms or each in ", " for each in core) and not re.search("[a-z]{3}", core):
        return text.translate(str.maketrans(forms))
    return text.replace(core, f"{sign}{core}" if len(core) == 1 else f"{sign}({core})")


def from_font(text: str, font: str, *, private_only: bool = False) -> str:
    """What the font draws for the text: Symbol draws "m" as μ."""
    font = font.lower()
    if font not in _SYMBOL_FONTS and not font.startswith(("wingdings", "webdings")):
        return _PRIVATE.sub(UNKNOWN, text)
    table = _SYMBOL_FONTS.get(font, {})
    return (_PRIVATE if private_only else _ANY_BYTE).sub(lambda code: table.get(ord(code[0]) & 0xFF, UNKNOWN), text)
