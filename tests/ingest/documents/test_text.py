import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.ingest.documents.reading import read, read_with_notices
from vidcite import Library
from vidcite.domain.errors import InvalidInputError, LimitExceededError
from vidcite.domain.limits import MAX_TEXT_BYTES
from vidcite.ingest.documents import probe_document

NOTES = """---
title: Tides
---
# Tides #

The moon pulls the nearer water more than it pulls the rest of the
Earth. Dr. Lee measured 3.5 m at the café.

Kinds
-----
- Spring tides
- [x] Neap tides. They are weak.
1. Wait

> The sea is patient.

```sh
# not a heading
```

| Port | Range |
|---|---|
| Dover | 6 m |

[1]: https://example.com
"""


def test_front_matter_is_skipped_also_with_spaces_after_its_lines():
    assert [each.text for each in read(b"--- \ntitle: Tides \n--- \nThe moon pulls. \n", "a.md")] == ["The moon pulls."]


def test_markdown_gives_headings_sentences_items_and_rows():
    assert [(passage.text, passage.heading_level) for passage in read(NOTES.encode(), "notes.md")] == [
        ("Tides", 1),
        ("The moon pulls the nearer water more than it pulls the rest of the\nEarth.", None),
        ("Dr. Lee measured 3.5 m at the café.", None),
        ("Kinds", 2),
        ("Spring tides", None),
        ("Neap tides.", None),
        ("They are weak.", None),
        ("Wait", None),
        ("The sea is patient.", None),
        ("# not a heading", None),
        ("Port | Range", None),
        ("Port: Dover | Range: 6 m", None),
    ]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_encoding_and_line_ending_change_no_passage(encoding, newline):
    assert read(NOTES.replace("\n", newline).encode(encoding), "notes.md") == read(NOTES.encode(), "notes.md")


def test_markdown_is_cited_by_heading():
    found = read(b"Notes\n\n# Tides\n\nThe moon pulls.\n\nPorts\n---\nDover is deep.", "a.md")
    assert [passage.page_label for passage in found] == ["1", "§ Tides", "§ Tides", "§ Ports", "§ Ports"]


@pytest.mark.parametrize("marks", ["~~{}~~", "<del>{}</del>", "<S>{}</S>", "<!-- {} -->"])
def test_struck_out_and_hidden_markdown_is_left_out_with_a_notice(marks):
    gone, more = marks.format("not"), marks.format("Cats too.\nAbout ~5 birds. Fish too.")
    text = f"# {gone} Rules\n\nDogs are {gone} allowed.{more} Wipe\n{gone}\nfeet.\n\nA | B\n-|-\n{gone} 1 | 2 \\| 3\n"
    found, notices = read_with_notices(text.encode(), "a.md")
    assert [each.text.split() for each in found] == [
        each.split() for each in ("Rules", "Dogs are allowed.", "Wipe feet.", "A | B", "A: 1 | B: 2 | 3")
    ]
    assert (found[1].text, found[1].page_label) == ("Dogs are allowed.", "§ Rules")
    assert text[found[1].start_index : found[1].end_index] == f"Dogs are {gone} allowed."
    assert notices == [f"{'Hidden' if '!' in marks else 'Struck-out'} text was left out."]


def test_marks_in_code_strike_nothing_out():
    found = read(b"Type `~~a~~` or \\~~b~~ here.\n\n```\n<!-- c --> ~~d~~\n```", "a.md")
    assert [each.text for each in found] == ["Type `~~a~~` or \\~~b~~ here.", "<!-- c --> ~~d~~"]


def test_a_quote_ends_before_the_next_heading(tmp_path):
    (tmp_path / "a.md").write_text("# Rules\n\nDogs are allowed in the hall.\n\n## Ports\n\nDover is deep.\n")
    Library().add(tmp_path / "a.md")
    [citation] = Library().ask("Are dogs allowed in the hall?").citations
    assert (citation.quote, citation.page_label) == ("Dogs are allowed in the hall.", "§ Rules")


def test_short_lines_of_plain_text_stand_alone():
    found = read(b"Shopping\nTide table\nRope for the\nAnchor", "list.txt")
    assert [passage.text for passage in found] == ["Shopping", "Tide table", "Rope for the\nAnchor"]


@given(st.lists(st.sampled_from(["# ", "- ", "> ", "```\n", "---", "\n", "\n\n", " ", "Tide. ", "sea ", "x" * 700])))
def test_every_passage_is_a_short_slice_of_the_text_at_its_offsets(pieces):
    text = "Notes\n" + "".join(pieces)
    passages = read(text.encode(), "notes.md")
    assert all(text[p.start_index : p.end_index] == p.text and 0 < len(p.text) <= 600 for p in passages)
    assert "".join(passage.text for passage in passages).count("x") == text.count("x")


@pytest.mark.parametrize(
    ("data", "error"),
    [
        (b" \n", InvalidInputError),
        (bytes(range(256)) * 9, InvalidInputError),
        (bytes(MAX_TEXT_BYTES + 1), LimitExceededError),
    ],
    ids=["blank", "binary", "too large"],
)
def test_text_that_cannot_be_used_is_refused(data, error):
    with pytest.raises(error):
        probe_document(io.BytesIO(data), "notes.txt")
