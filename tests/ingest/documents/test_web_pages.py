import io
from email.message import EmailMessage

import pytest

from tests.ingest.documents.reading import notices, read, texts
from tests.support.office import epub
from vidcite.domain.errors import InvalidInputError, LimitExceededError
from vidcite.domain.limits import MAX_MARKUP_TAGS
from vidcite.ingest.sources.identify import identify

PAGE = """<!doctype html><title>Club</title><style>p{color:red}</style><script>let a = "<p>No</p>"</script>
<nav><a href="/">Home</a></nav><h1>The <b>club</b></h1><p>The caf&eacute; opens
at <b>ni</b>ne.<p>It shuts at five.<h2>Fees</h2><ul><li>Adults pay 5 €<li>Children go free</ul>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_web_page_is_cited_by_heading_without_its_menus_and_scripts(encoding):
    assert [(passage.text, passage.page_label) for passage in read(PAGE.encode(encoding), "club.html")] == [
        ("The club", "§ The club"),
        ("The café opens at nine.", "§ The club"),
        ("It shuts at five.", "§ The club"),
        ("Fees", "§ Fees"),
        ("Adults pay 5 €", "§ Fees"),
        ("Children go free", "§ Fees"),
    ]


@pytest.mark.parametrize("name", ["club.html", "club.htm", "club"])
def test_a_web_page_is_known_by_its_content(name):
    assert identify(io.BytesIO(PAGE.encode()), name).document.media_type == "text/html"


def test_a_podcasts_transcript_in_html_is_still_a_transcript():
    page = "".join(f"<cite>Ann:</cite><time>0:{n}0</time><p>We talk about the tides today.</p>" for n in range(4))
    assert identify(io.BytesIO(f"<html>{page}".encode()), "show.html").kind == "transcript"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            "<style>.a{display:none} .a.b{display:inline}</style>One <i class=a>two</i> <i class='a b'>three</i>",
            "One three",
        ),
        ("<style>sup{vertical-align:baseline;top:-1em}</style>10<sup>6</sup>", "10⁶"),
        ('It rose to 85.<sup><a href="#note">[2]</a></sup>', "It rose to 85."),
        ("Mark <math><mfrac><mn>3</mn><mrow><mi>x</mi><mo>+</mo><mn>4</mn></mrow></mfrac></math>", "Mark 3/(x+4)"),
        ('<i style="display:none"><math><msup><mi>x</mi><mn>2</mn></msup></math></i><img alt="x^2">', "x²"),
        ('50 <font face="Symbol">m</font>g', "50 μg"),
        ("<b>" * 2000 + "Deep", "Deep"),
    ],
    ids=range(7),
)
def test_a_page_is_read_as_it_is_shown(markup, expected):
    assert texts(markup.encode(), "a.html") == [expected]


def test_a_table_with_merged_cells_gives_each_row_its_headings():
    table = """<table><tr><th rowspan=2>Port<th colspan=2>Range<tr><th>Neap<th>Spring
    <tr><td rowspan=2>Dover<td>3<td>6<tr><td>4<td>7<tr hidden><td>Brest<td>0<td>0</table>"""
    assert texts(table.encode(), "a.html")[2:] == [
        "Port: Dover | Range Neap: 3 | Range Spring: 6",
        "Port: Dover | Range Neap: 4 | Range Spring: 7",
    ]
    assert notices(table.encode(), "a.html") == ["Hidden text was left out."]


def test_a_page_saved_as_one_file_is_read_with_its_style_sheets():
    saved = EmailMessage()
    saved["From"] = "<Saved by Blink>"
    saved.set_content('<link rel=stylesheet href="cid:a"><p>The café is <i>not </i>open.', subtype="html")
    saved.add_related("i {text-decoration: line-through}", subtype="css", headers=["Content-Location: cid:a"])
    assert texts(saved.as_bytes(), "club.mhtml") == ["The café is open."]


def test_an_epub_is_read_in_the_order_of_its_spine_and_cited_by_heading_or_contents():
    book = epub("<p>By Ann.</p>", "<h1>Tides</h1><p>They rise.</p>", "<p>They fall.</p>", titles={2: "1. Tides"})
    assert [(p.page, p.page_label, p.text) for p in read(book, "book.epub")] == [
        (1, "section 1", "By Ann."),
        (2, "§ Tides", "Tides"),
        (2, "§ Tides", "They rise."),
        (3, "§ 1. Tides", "They fall."),
    ]


LOCK = {"META-INF/encryption.xml": '<encryption><CipherReference URI="b/text/part%201.xhtml"/></encryption>'}


@pytest.mark.parametrize(
    ("make", "name", "error", "cause"),
    [
        (lambda: epub("<p>Tides</p>", more=LOCK), "a.epub", InvalidInputError, "DRM"),
        (lambda: b"<!doctype html><script>draw()</script>", "a.html", InvalidInputError, "no text"),
        (lambda: epub("<p>" * MAX_MARKUP_TAGS), "a.epub", LimitExceededError, "tags"),
    ],
)
def test_a_page_or_book_that_cannot_be_read_is_refused_with_the_cause(make, name, error, cause):
    with pytest.raises(error, match=cause):
        identify(io.BytesIO(make()), name)
