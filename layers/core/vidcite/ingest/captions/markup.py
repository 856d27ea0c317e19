"""Taking tags and entities out of caption text, and protecting text that only looks like them."""

import html
import re
import unicodedata

_RUBY_TEXT = re.compile(r"<(r[tp])(?:[. ][^<>]{0,200})?>[^<]{0,200}(?:</\1>)?")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_TAG = re.compile(r"</?[A-Za-z][\w:.#-]{0,200}(?:\s[^<>]{0,400})?/?>|</>|<\d{1,4}:[\d:.]{6,12}>")
_KNOWN_TAG = re.compile(r"</?(?:[biusc]|em|strong|font|span|v|lang|ruby)\b", re.IGNORECASE)
_COMPARISON = re.compile(r"<(?!v )\w+ (?:[^<>=]* )?(?:and|or|&&) [^<>=]*>")
_OVERRIDE = re.compile(r"\{(?:\\|[A-Za-z]:)[^{}]{0,1000}\}")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9A-Fa-f]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_INVISIBLE = re.compile(
    r"\x1b\[[0-9;]{0,20}m|[\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\x01-\x08\x0e-\x1b\x7f]"
)
_UNWRITABLE = re.compile(r"[\x00\ud800-\udfff]")
_VOICE = re.compile(r"<v ([^<>]{1,400})>")
_LOOKS_LIKE_MARKUP = re.compile(
    r"<(?=[/\w][^<>]{0,600}>)|&(?=#?\w+;)|\{(?=\\|[A-Za-z]:)|\\(?=[Nh])|\[(?=br\])"
    r"|(?<=-)>|(?<=\d):(?=\d\d(?:[\])]|[.,]\d|:\d\d[.,\])]))"
)


def strip_tags(text: str, *, known_only: bool = False) -> str:
    """`known_only` is for formats without tags of their own, where `List<String>` is what was said."""
    if "<" not in text:
        return text

    def replace(tag: re.Match[str]) -> str:
        is_text = (known_only and not _KNOWN_TAG.match(tag[0])) or _COMPARISON.fullmatch(tag[0])
        return tag[0] if is_text else ""

    return _TAG.sub(replace, _BREAK.sub("\n", _RUBY_TEXT.sub("", text)))


def strip_overrides(text: str) -> str:
    """SubStation's codes, which subtitle editors also leave in SRT files."""
    return _OVERRIDE.sub("", text).replace("\\N", "\n").replace("\\h", " ")


def decode_entities(text: str) -> str:
    """Only those with their semicolon: outside WebVTT, `?a=1&copy=2` is no copyright sign."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def plain(text: str) -> str:
    """The text of a format that has no markup of its own, but often carries another's."""
    return decode_entities(strip_tags(text, known_only=True))


def visible(text: str) -> str:
    """Without direction marks, control codes and a terminal's colours, and with accents composed."""
    return unicodedata.normalize("NFC", _UNWRITABLE.sub("\ufffd", _INVISIBLE.sub("", text)))


def voice_of(text: str) -> str | None:
    """The speaker in WebVTT's tag, which other formats borrow."""
    voice = _VOICE.match(text)
    return decode_entities(voice[1]) if voice else None


def escape(text: str) -> str:
    """For formats without escapes of their own, so it touches only what would be read as markup or a time."""
    return _LOOKS_LIKE_MARKUP.sub(lambda mark: {"<": "&lt;", "&": "&amp;"}.get(mark[0], f"&#{ord(mark[0])};"), text)
