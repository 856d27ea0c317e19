import pytest
from PIL import Image

from tests.ingest.documents.reading import read, texts
from tests.support.documents import Text, make_pdf, paragraph, scanned
from vidcite.adapters.ocr import RapidOcrReader

LEFT = "The moon pulls the nearer water more than it pulls the earth."
RIGHT = "Each coast passes through both bulges in about a day."
PAGE = [*paragraph(LEFT, 90, 250, width=32, size=13), *paragraph(RIGHT, 330, 250, width=30, size=13)]


@pytest.fixture(scope="module")
def reader():
    return RapidOcrReader()


@pytest.mark.parametrize("angle", [83, 180])
def test_a_sideways_or_upside_down_scan_is_read_in_column_order(reader, angle):
    assert texts(make_pdf([scanned(PAGE, angle)]), reader=reader) == [LEFT, RIGHT]


def test_a_crooked_scan_gives_its_words_and_number_even_if_it_is_stamped(reader):
    page = [scanned([*PAGE, Text("127", 300, 750)], -4), Text("Library copy", y=30, size=8)]
    assert (LEFT, "127") in [(passage.text, passage.page_label) for passage in read(make_pdf([page]), reader=reader)]


class Recorder:
    def __init__(self):
        self.sizes = []

    def read(self, picture, *, page=False):
        self.sizes.append(len(picture))
        return []


def test_blank_pages_and_pages_with_text_need_no_ocr():
    recorder = Recorder()
    assert texts(make_pdf([[], LEFT, "Fin."]), reader=recorder) == [LEFT, "Fin."]
    assert recorder.sizes == []


def test_even_a_huge_page_of_noise_fits_textracts_limit():
    recorder = Recorder()
    read(make_pdf([Image.effect_noise((900, 900), 120)], size=(14_400, 14_400)), reader=recorder)
    assert 0 < max(recorder.sizes) < 5_000_000
