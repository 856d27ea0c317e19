import io
import zipfile
from contextlib import suppress

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.ingest.documents.reading import read, texts
from tests.support.office import saved, slides, word_file
from vidcite.domain.errors import InvalidInputError, LimitExceededError
from vidcite.domain.limits import MAX_OFFICE_XML_BYTES
from vidcite.ingest.sources.identify import identify

HANDOUT = word_file("Week 3", "# Tides", "The moon pulls. So does the sun.", "## Ports", [("Dover", "6 m")])
DECK = saved(slides(("Tides", "The moon pulls.")))


def test_a_word_file_is_cited_by_heading():
    assert [(p.text, p.page_label, p.heading_level) for p in read(HANDOUT, "a.docx")] == [
        ("Week 3", "1", None),
        ("Tides", "§ Tides", 1),
        ("The moon pulls.", "§ Tides", None),
        ("So does the sun.", "§ Tides", None),
        ("Ports", "§ Ports", 2),
        ("Dover | 6 m", "§ Ports", None),
    ]


def test_tracked_changes_are_read_as_accepted_and_content_controls_are_read():
    document = docx.Document()
    changes = "<w:del><w:r><w:delText>Low</w:delText></w:r></w:del><w:ins><w:r><w:t>High</w:t></w:r></w:ins>"
    xml = f"<w:sdt {nsdecls('w')}><w:sdtContent><w:p>{changes}</w:p></w:sdtContent></w:sdt>"
    document.element.body.insert(0, parse_xml(xml))
    assert texts(saved(document), name="a.docx") == ["High"]


def test_slides_are_cited_by_number_with_their_groups_tables_and_notes():
    deck = slides(*((f"Title {n}", f"Body {n}") for n in range(1, 43)))
    last = deck.slides[-1]
    last.shapes.add_group_shape().shapes.add_textbox(0, 6_000_000, 9, 9).text = "In a group"
    last.shapes.add_table(1, 1, 0, 6_500_000, 9, 9).table.cell(0, 0).text = "In a table"
    last.notes_slide.notes_text_frame.text = "In the notes"
    passages = read(saved(deck), "a.pptx")
    assert [p.page for p in passages if p.heading_level] == list(range(1, 43))
    found = [p.text for p in passages if p.page_label == "slide 42"]
    assert found == ["Title 42", "Body 42", "In a group", "In a table", "In the notes"]


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, content)
    return file


def test_a_file_that_unpacks_past_the_limit_is_refused_unread():
    with pytest.raises(LimitExceededError, match="unpacks"):
        identify(zipped("word/document.xml", bytes(MAX_OFFICE_XML_BYTES + 1)), "a.docx")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (HANDOUT[:2000], "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
        (b"<html>Sign in</html>", "but isn't"),
        (zipped("xl/workbook.xml", "").getvalue(), "not a Word or PowerPoint"),
    ],
    ids=["cut short", "locked", "a web page", "a workbook"],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(data, cause):
    with pytest.raises(InvalidInputError, match=cause):
        identify(io.BytesIO(data), "a.docx")


@settings(max_examples=40)
@given(st.sampled_from([HANDOUT, DECK]), st.integers(4, 40_000), st.binary(min_size=1, max_size=4))
def test_a_damaged_file_gives_its_own_words_or_a_refusal(data, at, noise):
    at %= len(data)
    with suppress(InvalidInputError):
        assert "The moon pulls." in texts(data[:at] + noise + data[at + len(noise) :], name="a.docx")
