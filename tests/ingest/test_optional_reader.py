"""A source whose pictures can't be read is still published."""

import sys

import pytest

from tests.support.media import SAMPLE, SAMPLE_SCRIPT
from vidcite import Library
from vidcite.domain.errors import TransientError
from vidcite.ingest.optional_reader import OptionalReader


def test_a_video_is_published_with_a_notice_when_the_reader_of_pictures_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    library = Library()
    library.add(SAMPLE, captions=SAMPLE_SCRIPT)
    (source,) = library.sources()
    (notice,) = source.notices
    assert (source.status, notice.startswith("The text in its pictures wasn't read. RapidOCR")) == ("ready", True)
    assert library.search("gravity of the Moon")


def test_a_busy_reader_is_given_up_only_on_the_last_try():
    class Busy:
        def read(self, picture, page):
            raise TransientError("Textract is busy.")

    with pytest.raises(TransientError):
        OptionalReader(Busy(), will_retry=True).read(b"")
    last = OptionalReader(Busy(), will_retry=False)
    assert (last.read(b""), "Textract is busy." in last.notice) == ((), True)
