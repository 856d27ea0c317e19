import io
import struct

import pytest

from tests.ingest.documents.reading import read_with_notices
from tests.support.documents import make_pdf
from tests.support.office import word_file, word_xml, zipped
from vidcite.domain.errors import InvalidInputError, LimitExceededError
from vidcite.domain.limits import MAX_MARKUP_BYTES, MAX_ZIPPED_DOCUMENTS
from vidcite.ingest.documents import PAGES_PER_PART, document_text
from vidcite.ingest.sources.identify import identify


def test_a_zips_documents_are_cited_by_file_and_what_is_not_read_is_named():
    count = PAGES_PER_PART + 1
    archive = zipped(
        {
            "week 10/café.html": "<h1>Café</h1>",
            "week 10/café_files/advert.html": "<p>Buy now.",
            "week 2/gauges.pdf": make_pdf([f"This is about gauge {n}." for n in range(1, count + 1)]),
            "week 1/handout.docx": word_file("# Tides", "The moon pulls."),
            "week 1/cut.pdf": b"%PDF-1.4",
            "week 1/talk.mp4": b"...",
            "__MACOSX/week 1/._handout.docx": b"\0",
        }
    )
    passages, notices = read_with_notices(archive, "course.zip")
    assert [passage.page for passage in passages] == [1, *range(1, count + 3)]
    assert [(p.page_label, p.text) for p in (passages[1], *passages[-2:])] == [
        ("handout.docx, § Tides", "The moon pulls."),
        (f"gauges.pdf, p. {count}", f"This is about gauge {count}."),
        ("café.html, § Café", "Café"),
    ]
    assert notices == [
        "week 1/cut.pdf was not read. The PDF is damaged or cut short. Download or export it again.",
        "Only its documents were read. Unpack it to add the rest (week 1/talk.mp4).",
    ]
    assert document_text(io.BytesIO(archive), "course.zip").split("\n") == [passage.text for passage in passages]


def claiming(size):
    """An archive whose directory gives this as its file's unpacked size."""
    data = bytearray(zipped({"a.txt": "The moon pulls. " * 1000}))
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, size)
    return bytes(data)


def spread_bomb():
    part = word_xml("<w:p><w:r><w:t>a</w:t></w:r></w:p>" + " " * (MAX_MARKUP_BYTES // 2))
    return zipped({"a.docx": part, "b.docx": part})


@pytest.mark.parametrize(
    ("make", "error", "cause"),
    [
        (lambda: zipped({"../a.txt": "Tides"}), InvalidInputError, "leaves it"),
        (lambda: zipped({"/a.txt": "Tides"}), InvalidInputError, "leaves it"),
        (lambda: zipped({"C:\\a.txt": "Tides"}), InvalidInputError, "leaves it"),
        (lambda: zipped({"a.zip": zipped({"a.txt": "Tides"})}), InvalidInputError, "no document"),
        (lambda: claiming(2**31), LimitExceededError, "unpacks"),
        (lambda: claiming(2**29), LimitExceededError, "unpacks"),
        (lambda: claiming(10), InvalidInputError, "damaged"),
        (lambda: zipped({f"{n}.txt": "a" for n in range(MAX_ZIPPED_DOCUMENTS + 1)}), LimitExceededError, "documents"),
        (spread_bomb, LimitExceededError, r"b\.docx"),
    ],
)
def test_a_bomb_or_a_path_that_leaves_the_archive_is_refused(make, error, cause):
    with pytest.raises(error, match=cause):
        identify(io.BytesIO(make()), "course.zip")
