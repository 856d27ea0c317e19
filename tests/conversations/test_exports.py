from datetime import UTC, date, datetime
from html import escape

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.support.lessons import moment, source
from vidcite.answers.citing import cite
from vidcite.conversations.exports import markdown
from vidcite.conversations.references import Reference
from vidcite.domain.conversations import Message, time_ordered_id
from vidcite.domain.evidence import Keyframe, Passage
from vidcite.domain.sources import SourceKind

URL = "https://app.example/"
YOUTUBE = "https://www.youtube.com/watch?v=abcdefghijk&t=3661"
TODAY = date(2026, 9, 3)


def citation(title="Tides", piece="The moon pulls."):
    return cite(moment([piece], of=source(title), start=3661), [0])


def message(role, content, *citations):
    return Message(id=time_ordered_id(), role=role, content=content, created_at=datetime.now(UTC), citations=citations)


def rendered(*messages):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown("default", messages, URL))


def test_a_citation_at_1_01_01_links_to_second_3661():
    cited = citation()
    assert markdown("default", [message("user", "Why?"), message("assistant", "The moon. [1]", cited)], URL) == (
        "## Why?\n\nThe moon. [1]\n\n**Sources**\n\n"
        f"1. [Tides, 1:01:01 - 1:01:06]({URL}?library=default&source={cited.source_id}&t=3661)\n"
        "   > The moon pulls.\n"
    )


def test_of_a_citations_links_only_youtubes_is_exported():
    cited = citation().model_copy(update={"source_urls": {"youtube": YOUTUBE, "video": f"{URL}signed"}})
    text = markdown("default", [message("assistant", "So. [1]", cited)], URL)
    assert YOUTUBE in text
    assert "signed" not in text


def test_a_page_is_shown_as_printed_and_linked_by_position():
    html = rendered(message("assistant", "So. [1]", citation(piece=Passage("Text.", 2, "127", 0, 5))))
    assert 'page=2&amp;at=0">Tides, p. 127</a>' in html


def test_a_description_is_not_exported_as_a_quote():
    html = rendered(message("assistant", "So. [1]", citation(piece=Keyframe(0, 5, description="A boat."))))
    assert "description of the picture: A boat." in html
    assert "blockquote" not in html


@given(st.lists(st.sampled_from([*"\\`*_[]()<>!#-+=|~&;:.1a \n", "amp", "http://a.b"]), max_size=12).map("".join))
@example("<script>alert(1)</script> ![x](http://evil.example) &lt;")
@example("1. one")
def test_users_text_stays_text_in_markdown(text):
    text = " ".join(text.split()) or "x"
    html = rendered(message("user", text), message("assistant", text, citation(text, text)))
    shown = escape(text, quote=False)
    assert all(
        part in html for part in (f"<h2>{shown}</h2>\n<p>{shown}</p>", f">{shown}, 1:01", f"quote>\n<p>{shown}<")
    )
    assert html.count("<a ") == 1


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ("apa", f"Tides [Video]. (2024, March 9). YouTube. (1:01:01–1:01:06). {YOUTUBE}"),
        ("mla", f"“Tides.” YouTube, 9 Mar. 2024, 1:01:01–1:01:06, {YOUTUBE}. Accessed 3 Sept. 2026."),
    ],
)
def test_a_reference_gives_title_date_time_and_link(style, expected):
    assert Reference(citation(), YOUTUBE, SourceKind.YOUTUBE, date(2024, 3, 9), TODAY).written(style) == expected


def test_a_reference_invents_no_date():
    assert "(n.d.)" in Reference(citation(), URL, SourceKind.AUDIO, None, TODAY).written("apa")


def test_a_title_cannot_break_out_of_its_bibtex_field():
    entry = Reference(citation("R&D}, url = {x} 100%\n\\input{a}"), URL, None, None, TODAY).written("bibtex")
    assert entry.splitlines()[1] == (
        r"  title = {{R\&D\textbraceright{}, url = \textbraceleft{}x\textbraceright{} 100\% "
        r"\textbackslash{}input\textbraceleft{}a\textbraceright{}}},"
    )
    assert f"url = {{{URL}}}" in entry
