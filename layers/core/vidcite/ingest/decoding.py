"""Turning a text file's bytes into text."""

import re

import charset_normalizer

from vidcite.domain.errors import InvalidInputError

# Left to try every code page, the detector takes UTF-8 that holds direction marks for some forgotten one.
_ENCODINGS = (
    "ascii utf_8 utf_16 utf_16_le utf_16_be utf_32 utf_32_le utf_32_be cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 "
    "cp1256 cp874 iso8859_2 iso8859_5 koi8_r cp932 euc_jp iso2022_jp gb18030 big5 cp949"
).split()
# At the default of 0.2, it rules out UTF-8 in which a few lines hold joined emoji or lone accented letters.
_TOLERANCE = 1.5


def decode(data: bytes) -> str:
    """The file's text, with every kind of line ending as a line feed."""
    match = charset_normalizer.from_bytes(data, threshold=_TOLERANCE, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise InvalidInputError("The file is not text in any known encoding. Save it as UTF-8 and add it again.")
    return re.sub(r"\r\r\n|\r\n?", "\n", str(match).lstrip("\ufeff"))
