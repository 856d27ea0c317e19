"""A source whose pictures can't be read is still published."""

import sys

from tests.support.media import SAMPLE, SAMPLE_SCRIPT
from vidcite import Library


def test_a_video_is_published_with_a_notice_when_the_reader_of_pictures_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    library = Library()
    library.add(SAMPLE, captions=SAMPLE_SCRIPT)
    (source,) = library.sources()
    (notice,) = source.notices
    assert (source.status, notice.startswith("The text in its pictures wasn't read. RapidOCR")) == ("ready", True)
    assert library.search("gravity of the Moon")
