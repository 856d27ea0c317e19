"""Documents that an earlier release misread are read again, and never for the worse."""

import pytest

from tests.support.documents import Text, make_pdf, scanned
from tests.support.office import MISREAD, SAFETY_NOTES, as_read_before
from vidcite import Library
from vidcite.adapters.ocr import RapidOcrReader
from vidcite.bootstrap import open_core
from vidcite.domain.errors import UnavailableError
from vidcite.ports import TextLine


def test_reindex_reads_a_document_again_and_its_old_citation_still_has_links(tmp_path):
    (tmp_path / "lab.docx").write_bytes(SAFETY_NOTES)
    [source] = Library().add(tmp_path / "lab.docx")
    as_read_before(open_core(), source.id, MISREAD)
    old = Library().search("enzyme")[0]
    assert "50 g" in old.quote

    Library().reindex()
    assert "50 μg" in Library().search("enzyme")[0].quote
    assert Library().source("lab").notices == ("Struck-out text was left out.",)
    [linked] = open_core().linker.attach("default", [old], "http://localhost/")
    assert (linked.source_state, list(linked.source_urls)) == ("current", ["document"])


@pytest.fixture
def scan(tmp_path, monkeypatch):
    line = TextLine("The ferry leaves at seven.", ((0.1, 0.1), (0.4, 0.1), (0.4, 0.2), (0.1, 0.2)))
    monkeypatch.setattr(RapidOcrReader, "read", lambda *_, **__: [line])
    (tmp_path / "scan.pdf").write_bytes(make_pdf([scanned([Text(line.text)])]))
    return Library().add(tmp_path / "scan.pdf")[0]


def test_a_scan_keeps_its_words_if_ocr_fails_when_it_is_read_again(scan, monkeypatch):
    def fail(*_, **__):
        raise UnavailableError("OCR is away.")

    as_read_before(open_core(), scan.id, "The ferry leaves at 7.")
    monkeypatch.setattr(RapidOcrReader, "read", fail)
    Library().reindex()
    assert Library().search("ferry")[0].quote == "The ferry leaves at 7."
