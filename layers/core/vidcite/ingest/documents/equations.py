"""Office's equations (OMML) and MathML as one line of plain text, such as `x = (−b ± √(b² − 4ac))/(2a)`."""

import re
from collections.abc import Iterable
from typing import Any
from xml.etree.ElementTree import Element

from vidcite.ingest.documents.runs import scripted

_ATOM = re.compile(r"(?:\d+(?:[.,]\d+)?|[^\W\d_]+|\([^()]*\)|.)[²³¹⁰-ₜ]*|")
_INVISIBLE = dict.fromkeys(range(0x2062, 0x2065)) | {0x2061: " ", 0x200B: None}


class _Fraction(str):
    """It needs brackets beside a factor."""


def omml_text(node: Element) -> str:
    """Tags are without their namespaces."""

    def part(name: str) -> str:
        return _row(map(omml_text, node.iterfind(name)))

    def setting(name: str, default: str) -> str:
        found = node.find(f"{node.tag}Pr/{name}")
        return default if found is None else found.get("val", default)

    def each(name: str, separator: str) -> str:
        return separator.join(map(omml_text, node.iterfind(name)))

    match node.tag:
        case "t":
            return (node.text or "").translate(_INVISIBLE)
        case "del" | "moveFrom":
            return ""
        case "f" if setting("type", "bar") == "noBar":
            return f"{part('num')}¦{part('den')}"
        case "f":
            return _fraction(part("num"), part("den"))
        case "sSup" | "sSub" | "sSubSup":
            return _with_scripts(part("e"), part("sub"), part("sup"))
        case "sPre":
            return _with_scripts("", part("sub"), part("sup")) + part("e")
        case "limLow":
            return _with_scripts(part("e"), part("lim"), "")
        case "limUpp":
            return _with_scripts(part("e"), "", part("lim"))
        case "nary":
            return f"{_with_scripts(setting('chr', '∫'), part('sub'), part('sup'))} {part('e')}"
        case "rad":
            return _root(part("e"), part("deg"))
        case "d":
            return setting("begChr", "(") + each("e", setting("sepChr", "|")) + setting("endChr", ")")
        case "func":
            return f"{part('fName')} {part('e')}"
        case "acc":
            return _bracketed(part("e")) + setting("chr", "\u0302")
        case "bar":
            return _bracketed(part("e")) + "\u0305"
        case "mr":
            return each("e", ", ")
        case "m" | "eqArr" | "oMathPara" if node.find("oMathPara") is None:
            return "; ".join(omml_text(child) for child in node if not child.tag.endswith("Pr"))
    return _row(map(omml_text, node))


def mathml_text(node: Any) -> str:
    """Takes an element of a parsed web page."""
    tag = node.tag.rpartition(":")[2]
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    parts = [mathml_text(child) for child in node.children if hasattr(child, "tag")]
    match tag, parts:
        case _, []:
            return " " if tag == "mspace" else str(node.text).strip(" \t\n").translate(_INVISIBLE)
        case "mfrac", [above, below]:
            return f"{above}¦{below}" if node.attr("linethickness") in ("0", "0px", "0em") else _fraction(above, below)
        case "mover", [base, accent] if len(accent) == 1 and not accent.isalnum():
            return _bracketed(base) + accent
        case "msup" | "mover", [base, above]:
            return _with_scripts(base, "", above)
        case "msub" | "munder", [base, below]:
            return _with_scripts(base, below, "")
        case "msubsup" | "munderover", [base, below, above]:
            return _with_scripts(base, below, above)
        case "mroot", [base, degree]:
            return _root(base, degree)
        case "msqrt", _:
            return _root(_row(parts), "")
        case "mfenced", _:
            return f"{node.attr('open', '(')}{', '.join(parts)}{node.attr('close', ')')}"
        case "mtable" | "mtr" | "mmultiscripts", _:
            return ("; " if tag == "mtable" else ", ").join(filter(None, parts))
    return _row(parts)


def _row(parts: Iterable[str]) -> str:
    found = [part for part in parts if part]
    if len(found) == 1:
        return found[0]
    text = ""
    for part, following in zip(found, [*found[1:], ""], strict=False):
        if isinstance(part, _Fraction):
            if text[-1:].isdecimal() and part.replace("/", "").isdecimal():  # A mixed number.
                part = f" {part}"
            elif text[-1:].isalnum() or following[:1].isalnum() or following[:1] in ("(", "√"):
                part = f"({part})"
        text += part
    return text


def _bracketed(text: str) -> str:
    return text if _ATOM.fullmatch(text.strip()) else f"({text})"


def _fraction(above: str, below: str) -> str:
    return _Fraction(f"{_bracketed(above)}/{_bracketed(below)}")


def _root(base: str, degree: str) -> str:
    return f"{scripted(degree, 'raised')}√{_bracketed(base)}"


def _with_scripts(base: str, below: str, above: str) -> str:
    return _bracketed(base) + scripted(below, "lowered") + scripted(above, "raised")
