"""Random documents in every format give back each word and number, in order, and nothing else."""

import io
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer, Table

from tests.ingest.documents.reading import texts
from tests.support.office import NAMESPACES, epub, run, saved, slides, word_xml, zipped

# A word is a plain start, and an ending in one of these formats. `shown` is what a reader should get for the ending.
SYMBOLS = {"m": "μ", "a": "α", "p": "π", "±": "±", "£": "≤", "-": "−", "°": "°"}
DIGITS = {"raised": "⁰¹²³⁴⁵⁶⁷⁸⁹", "lowered": "₀₁₂₃₄₅₆₇₈₉"}
PLAIN = st.sampled_from("tide Moon café not of R&D a<b 85 2.50 1,200 40% 2026".split())
NUMBER = st.integers(0, 999).map(str)
ENDING = st.one_of(
    st.just(("plain", "")),
    st.tuples(st.sampled_from(["plain", "bold", "raised", "lowered"]), NUMBER),
    st.tuples(st.sampled_from(["struck", "hidden"]), PLAIN),
    st.tuples(st.just("symbol"), st.sampled_from(sorted(SYMBOLS))),
)
WORD = st.tuples(PLAIN, ENDING)
HEADINGS = ["Port", "Owner", "Range"]


def tables(columns):
    row = st.lists(st.lists(WORD, min_size=1, max_size=6), min_size=columns, max_size=columns)
    return st.lists(row, min_size=1, max_size=3)


# Each section is a paragraph, and perhaps a table.
DOCUMENTS = st.lists(
    st.tuples(st.lists(WORD, min_size=1, max_size=30), st.none() | st.integers(2, 3).flatmap(tables)),
    min_size=1,
    max_size=2,
)


def shown(kind, text):
    if kind in DIGITS:
        return text.translate(str.maketrans("0123456789", DIGITS[kind]))
    return "" if kind in ("struck", "hidden") else SYMBOLS[text] if kind == "symbol" else text


def written(document, as_run, as_paragraph, as_table):
    """The document's blocks in one format."""

    def line(words):
        runs = [each for start, end in words for each in (("plain", f" {start}"), end)]
        return "".join(as_run(kind, text) for kind, text in [("plain", runs[0][1].strip()), *runs[1:]] if text)

    for words, rows in document:
        yield as_paragraph(line(words))
        if rows:
            headings = [as_run("bold", heading) for heading in HEADINGS[: len(rows[0])]]
            yield as_table([headings, *([line(cell) for cell in row] for row in rows)])


def expected(document):
    def as_table(rows):
        named = [[f"{name}: {cell}" for name, cell in zip(rows[0], row, strict=True)] for row in rows[1:]]
        return " ".join(cell for row in [rows[0], *named] for cell in row)

    return " ".join(written(document, shown, str, as_table)).split()


def markup(templates):
    return lambda kind, text: templates.get(kind, "{}").format(escape(text))


def grid(table, row, cell):
    return lambda rows: table.format("".join(row.format("".join(map(cell.format, cells))) for cells in rows))


def as_word(document):
    formats = {
        "bold": "<w:b/>",
        "raised": '<w:vertAlign w:val="superscript"/>',
        "lowered": '<w:vertAlign w:val="subscript"/>',
        "struck": "<w:strike/>",
        "hidden": "<w:vanish/>",
    }

    def as_run(kind, text):
        if kind == "symbol":
            return f'<w:r><w:sym w:font="Symbol" w:char="F0{ord(text):X}"/></w:r>'
        return run(escape(text), formats.get(kind, ""))

    as_table = grid("<w:tbl>{}</w:tbl>", "<w:tr>{}</w:tr>", "<w:tc><w:p>{}</w:p></w:tc>")
    return word_xml("".join(written(document, as_run, "<w:p>{}</w:p>".format, as_table)))


def as_slides(document):
    formats = {
        "bold": 'b="1">',
        "raised": 'baseline="30000">',
        "lowered": 'baseline="-25000">',
        "struck": 'strike="sngStrike">',
        "hidden": 'strike="dblStrike">',  # A slide can't hide a run.
        "symbol": '><a:latin typeface="Symbol"/>',
    }

    def as_run(kind, text):
        return f"<a:r><a:rPr {formats.get(kind, '>')}</a:rPr><a:t>{escape(text)}</a:t></a:r>"

    table = "<p:graphicFrame><a:graphic><a:graphicData><a:tbl>{}</a:tbl></a:graphicData></a:graphic></p:graphicFrame>"
    as_table = grid(table, "<a:tr>{}</a:tr>", "<a:tc><a:txBody><a:p>{}</a:p></a:txBody></a:tc>")
    shapes = "".join(written(document, as_run, "<p:sp><p:txBody><a:p>{}</a:p></p:txBody></p:sp>".format, as_table))
    deck = slides(("", ""))
    tree = deck.slides[0].shapes.element
    tree[2:] = etree.fromstring(f'<p:all xmlns:p="{tree.nsmap["p"]}" {NAMESPACES}>{shapes}</p:all>')
    return saved(deck)


TAGS = {"bold": "<b>{}</b>", "raised": "<sup>{}</sup>", "lowered": "<sub>{}</sub>", "struck": "<strike>{}</strike>"}
CSS = ".raised {vertical-align: super} .lowered {vertical-align: sub} .struck {text-decoration: line-through}"
CSS += ".hidden {display: none} .symbol {font-family: Symbol}"


def as_html(document, templates=TAGS | {"hidden": "<i hidden>{}</i>", "symbol": '<font face="Symbol">{}</font>'}):
    as_table = grid("<table>{}</table>", "<tr>{}</tr>", "<td>{}</td>")
    return "".join(written(document, markup(templates), "<p>{}</p>".format, as_table)).encode()


def as_epub(document):
    classes = {
        kind: f'<span class="{kind}">{{}}</span>' for kind in ("raised", "lowered", "struck", "hidden", "symbol")
    }
    return epub(*(as_html([section], TAGS | classes).decode() for section in document), css=CSS)


def as_pdf(document, ruled):
    style, as_run = (
        ParagraphStyle("body", fontSize=10, leading=13),
        markup(TAGS | {"hidden": '<font color="white">{}</font>'}),
    )
    lines = [("GRID", (0, 0), (-1, -1), 0.5, "black")] if ruled else [("BOTTOMPADDING", (0, 0), (-1, -1), 8)]
    blocks = written(
        document,
        lambda kind, text: as_run(kind, SYMBOLS[text] if kind == "symbol" else text),
        lambda text: Paragraph(text, style),
        lambda rows: Table([[Paragraph(cell, style) for cell in row] for row in rows], 130, style=lines),
    )
    SimpleDocTemplate(file := io.BytesIO(), topMargin=130).build(
        [part for each in blocks for part in (each, Spacer(1, 20))]
    )
    return file.getvalue()


def as_markdown(document):
    def as_table(rows):
        return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])

    def as_run(kind, text):
        return {"struck": f"~~{text}~~", "hidden": f"<!--{text}-->"}.get(kind) or shown(kind, text)

    return "\n\n".join(written(document, as_run, str, as_table)).encode()


WRITERS = {
    "a.docx": as_word,
    "a.pptx": as_slides,
    "a.html": as_html,
    "a.epub": as_epub,
    "ruled.pdf": lambda document: as_pdf(document, ruled=True),
    "plain.pdf": lambda document: as_pdf(document, ruled=False),
    "a.md": as_markdown,
    "a.zip": lambda document: zipped({f"{at}.docx": as_word([section]) for at, section in enumerate(document)}),
}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=40)
@given(document=DOCUMENTS)
def test_every_word_and_number_comes_back_in_order_and_none_is_added(name, document):
    found = " ".join(texts(WRITERS[name](document), name)).replace("|", " ").replace("µ", "μ")
    assert found.split() == expected(document)
