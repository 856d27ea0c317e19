"""Turning a text file's bytes into text."""

import re

import chardet

from vidcite.domain.errors import InvalidInputError


def decode(data: bytes) -> str:
    """The file's text, with every kind of line ending as a line feed."""
    # Over the whole file, whose only accent may be on its last line; and among the encodings still in use.
    encoding = chardet.detect(
        data, max_bytes=len(data) + 1, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )["encoding"]
    if encoding is None:
        raise InvalidInputError("The file is not text in any known encoding. Save it as UTF-8 and add it again.")
    return re.sub(r"\r\r\n|\r\n?", "\n", data.decode(encoding, errors="replace").lstrip("\ufeff"))
