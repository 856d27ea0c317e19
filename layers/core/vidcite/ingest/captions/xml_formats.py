"""Captions in XML: TTML and YouTube's srv1, srv2 and srv3.

pysubs2 reads no TTML that has `dur`, frames, ticks or nested divisions, and its parser expands entities.
"""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from vidcite.domain.errors import InvalidInputError
from vidcite.domain.evidence import Captions, Cue
from vidcite.ingest.captions.markup import decode_entities, plain
from vidcite.ingest.captions.tidying import tidy, trim_overlaps
from vidcite.ingest.captions.timestamps import seconds_of, words_from_starts
from vidcite.ingest.sentences.timing import speaking_time

_XML = "{http://www.w3.org/XML/1998/namespace}"
_OFFSET = re.compile(r"([0-9.]+)(h|ms|m|s|f|t)")
_NOT_SPOKEN = frozenset({"metadata", "set", "desc", "title"})


def read_xml(text: str) -> Captions:
    try:
        root = fromstring(text.lstrip())
    except DefusedXmlException:
        raise InvalidInputError(
            "The XML declares entities, which captions never need. Remove its DOCTYPE, or export it again."
        ) from None
    except ParseError as error:
        raise InvalidInputError(f"The XML is broken or cut short ({error}). Export it again.") from None

    match _name(root.tag):
        case "tt":
            return Captions(tidy(_Ttml(root).cues()), root.get(f"{_XML}lang") or None)
        case "transcript" | "timedtext":
            lines = [_youtube_line(line) for line in root.iter() if line.tag in ("text", "p")]
            return Captions(tidy(trim_overlaps(lines)))
    raise InvalidInputError("The XML is neither TTML nor YouTube's captions. Export the captions as WebVTT or SRT.")


def _name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _youtube_line(line: Element) -> Cue:
    # YouTube escapes the text once as HTML and once more as XML.
    text = decode_entities(plain("".join(_texts(line))))
    if "start" in line.attrib:
        start, length = float(line.attrib["start"]), float(line.get("dur", 0))
    else:
        start, length = float(line.get("t", 0)) / 1000, float(line.get("d", 0)) / 1000
    end = start + (length or speaking_time(text))
    spans = line.findall("s")
    pieces = [(plain(span.text or ""), start + float(span.get("t", 0)) / 1000) for span in spans]
    timed = any("t" in span.attrib or "ac" in span.attrib for span in spans)
    return Cue(text, start, end, None, words_from_starts(pieces, end) if timed else ())


def _texts(element: Element) -> Iterator[str]:
    """Its text, in which only `br` breaks a line."""
    yield (element.text or "").replace("\n", " ")
    for child in element:
        is_ruby_text = any(_name(key) == "ruby" and value == "text" for key, value in child.items())
        if _name(child.tag) == "br":
            yield "\n"
        elif _name(child.tag) not in _NOT_SPOKEN and not is_ruby_text:
            yield from _texts(child)
        is_word = "word" in child.attrib.values()  # Apple's transcripts put no space between these.
        yield (child.tail or " " * is_word).replace("\n", " ")


class _Ttml:
    def __init__(self, root: Element) -> None:
        self._root = root
        settings = {_name(key): value for key, value in root.items()}
        numerator, denominator = map(float, settings.get("frameRateMultiplier", "1 1").split())
        frame = denominator / numerator / float(settings.get("frameRate", 30))
        tick = 1 / float(settings["tickRate"]) if "tickRate" in settings else frame if "frameRate" in settings else 1
        self._units = {"h": 3600, "m": 60, "s": 1, "ms": 0.001, "f": frame, "t": tick}
        self._agents = {
            agent.get(f"{_XML}id"): "".join(agent.itertext()).strip() for agent in root.iterfind(".//{*}agent")
        }

    def cues(self) -> Iterator[Cue]:
        for body in self._root.iterfind("{*}body"):
            yield from self._within(body, 0, None, None)

    def _within(self, element: Element, origin: float, limit: float | None, speaker: str | None) -> Iterator[Cue]:
        """Times count from the parent's beginning or, in a sequence, from the end of the element before."""
        begin = self._seconds(element.get("begin", "0s"))
        if limit is not None and origin <= begin < limit < origin + self._seconds(element.get("end", "0s")):
            origin = 0  # Apple counts from the recording's beginning at every depth.
        start = origin + begin
        if "end" in element.attrib:
            limit = origin + self._seconds(element.attrib["end"])
        elif "dur" in element.attrib:
            limit = start + self._seconds(element.attrib["dur"])
        agent = next((value for key, value in element.items() if _name(key) == "agent"), None)
        speaker = self._agents.get(agent) or agent if agent else speaker

        timed_itself = not element.attrib.keys().isdisjoint({"begin", "end", "dur"})
        timed_inside = any("begin" in child.attrib for child in element)
        if _name(element.tag) in ("p", "span") and (timed_itself or not timed_inside):
            text = plain("".join(_texts(element)))
            yield Cue(text, start, start + speaking_time(text) if limit is None else limit, speaker)
            return
        for child in element:
            if _name(child.tag) in ("div", "p", "span"):
                cues = list(self._within(child, start, limit, speaker))
                yield from cues
                if cues and element.get("timeContainer") == "seq":
                    start = cues[-1].end_time

    def _seconds(self, time: str) -> float:
        if offset := _OFFSET.fullmatch(time.strip()):
            return float(offset[1]) * self._units[offset[2]]
        if time.count(":") == 3:
            clock, _, frames = time.rpartition(":")
            return seconds_of(clock) + float(frames) * self._units["f"]
        return seconds_of(time)
