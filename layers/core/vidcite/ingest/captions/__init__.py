"""Reading a caption file or transcript of any format, which is recognised by its content."""

import io
import re
from dataclasses import replace

from vidcite.domain.errors import InvalidInputError, LimitExceededError
from vidcite.domain.evidence import Captions
from vidcite.domain.limits import MAX_CAPTION_BYTES
from vidcite.ingest.captions.boilerplate import first_credit
from vidcite.ingest.captions.json_formats import read_json
from vidcite.ingest.captions.marked_text import is_full_of_times, read_marked_text
from vidcite.ingest.captions.markup import decode_entities, strip_tags, visible
from vidcite.ingest.captions.subtitles import (
    SCENARIST,
    SUBSTATION,
    is_subrip,
    read_scenarist,
    read_subrip,
    read_substation,
)
from vidcite.ingest.captions.tables import read_table
from vidcite.ingest.captions.webvtt import SIGNATURE, read_webvtt
from vidcite.ingest.captions.xml_formats import read_xml
from vidcite.ingest.decoding import decode
from vidcite.ingest.documents.archives import ZIP
from vidcite.ingest.documents.chat import is_chat
from vidcite.ingest.documents.formats import word_text
from vidcite.ingest.sentences import WholeSentence

__all__ = ["NotCaptionsError", "read_captions"]

_JSON = re.compile(r'(?:\[\s*)*+(?:\{\s*(?:["}]|\Z)|\]\s*\Z)|(?:\[\s*){3}')
_PODCAST_HTML = re.compile(r"<cite>([^<>]{0,60}?):?</cite>\s*<time>([\d:.]{1,12})</time>")
_XML = re.compile(
    r"(?:<!--.{0,2000}?-->\s*)?<(?:\?xml|!DOCTYPE (?!html)|(?:\w+:)?tt[\s>]|transcript\b|timedtext\b)", re.S
)


class NotCaptionsError(InvalidInputError):
    """Readable text that is no transcript at all, so it may be a document."""

    is_full_of_times = False


def read_captions(data: bytes) -> Captions:
    """The cues in order of start, as clean text. Only a speech recogniser's result may have none."""
    if len(data) > MAX_CAPTION_BYTES:
        raise LimitExceededError(f"The captions are larger than {MAX_CAPTION_BYTES >> 20} MiB. Split the file.")
    text = visible(word_text(io.BytesIO(data)) if data.startswith(ZIP) else decode(data))
    if not text.strip():
        raise InvalidInputError("The file is empty. Check that it was saved or downloaded in full.")
    try:
        if _JSON.match(text.lstrip()):
            return read_json(text)
        captions = _read_text(text)
    except RecursionError:
        raise InvalidInputError("The file is nested too deeply to be a transcript. Export it again.") from None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        # A field is missing or of the wrong kind, which can happen at any depth of any of the formats.
        cause = f"{error} is missing" if isinstance(error, KeyError) else "a time or a text is empty or unreadable"
        raise InvalidInputError(f"The captions are damaged ({cause}). Export them again.") from None
    if not captions.cues:
        raise InvalidInputError("The captions hold no words with a readable time. Export them again.")
    if not isinstance(captions.cues[0], WholeSentence) and (credit := first_credit(text)):
        notice = f"The service's own lines, such as {credit[:60]!r}, were not taken as speech."
        return replace(captions, notices=(*captions.notices, notice))
    return captions


def _read_text(text: str) -> Captions:
    if _XML.match(text.lstrip()):
        return read_xml(text)
    if SIGNATURE.match(text):
        return read_webvtt(text)
    if SUBSTATION.match(text.lstrip()):
        return read_substation(text)
    if SCENARIST.match(text):
        return read_scenarist(text)
    if is_subrip(text):
        return read_subrip(text)
    if is_chat(text):
        raise NotCaptionsError("The file is a meeting's chat, and no transcript. Add it by itself.")
    if _PODCAST_HTML.search(text[:2000]):
        text = decode_entities(strip_tags(_PODCAST_HTML.sub(r"\n\1 \2\n", text)))
    if captions := read_table(text) or read_marked_text(text):
        return captions
    refusal = NotCaptionsError(
        "The file is not a transcript with times. Give WebVTT, SRT or text with marks like [01:30]."
    )
    refusal.is_full_of_times = is_full_of_times(text)
    raise refusal
