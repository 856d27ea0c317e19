import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.ingest.documents.reading import read, read_with_notices, texts
from tests.support.documents import Text, dejavu, make_pdf, paragraph, scanned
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


def test_a_scan_is_read_despite_a_long_typed_stamp_which_is_kept(reader):
    stamp = "This copy was supplied by the library for private study, and may not be copied again. " * 4
    found = texts(make_pdf([[scanned(PAGE), *paragraph(stamp, y=700, size=8)]]), reader=reader)
    assert " ".join(found) == f"{LEFT} {RIGHT} {stamp}".strip()


def test_a_scanned_table_keeps_its_rows_and_its_rules_are_not_unread_print(reader):
    rows = [("Port", "Range"), ("Dover", "6 m"), ("Brest", "7 m")]
    page = [Text(cell, 100 + 150 * x, 300 + 30 * y, 13) for y, row in enumerate(rows) for x, cell in enumerate(row)]
    page.append(lambda canvas: canvas.grid([90, 240, 390], [512, 482, 452, 422]))
    passages, said = read_with_notices(make_pdf([scanned(page)]), reader=reader)
    found = [passage.text.replace(" ", "") for passage in passages]  # OCR may drop a narrow space.
    assert (found, said) == (["Port|Range", "Port:Dover|Range:6m", "Port:Brest|Range:7m"], [])


def test_a_scan_in_russian_or_greek_gives_a_notice_and_no_scraps(reader):
    picture = Image.new("L", (1224, 1584), 255)
    lines = [
        "The ferry leaves at seven.",
        "Касса открыта с 6 до 20 часов.",
        "Касса",
        "Το πλοίο αναχωρεί από τη βόρεια προβλήτα.",
    ]
    ImageDraw.Draw(picture).text((150, 400), "\n\n".join(lines), 0, ImageFont.truetype(dejavu(), 28))
    passages, [notice] = read_with_notices(make_pdf([picture]), reader=reader)
    assert [passage.text for passage in passages] == lines[:1]
    assert notice.endswith("such as Cyrillic or Greek (page 1).")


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
