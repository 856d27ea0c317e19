"""A source's notes, and a list of citations played in a row or saved as one file."""

import io

import av
from playwright.sync_api import expect

from tests.support.captions import write_vtt
from tests.support.media import tone, write_recording
from tests.support.server import serving
from vidcite import Library


def test_a_line_of_notes_plays_its_sentence_and_the_notes_stay_in_view(visit, server, ids):
    notes = server.get(f"sources/{ids['bread']}/notes").json()
    app = visit(server, {"source": ids["bread"]})
    app.button("Notes").click()
    panel = app.page.get_by_role("region", name="Notes")
    expect(panel).to_contain_text("A language model would add")
    expect(panel.get_by_role("listitem").last).to_contain_text(notes["citations"][-1]["quote"])
    panel.get_by_role("button").last.click()
    app.plays_from(notes["citations"][-1]["timestamp_range"]["start_time"])
    expect(panel).to_be_visible()
    assert app.download("Export notes", "Markdown")[1].startswith(b'---\ntitle: "bread"')


def test_mentions_play_in_a_row_across_sources_and_download_as_one(visit, home, tmp_path):
    library, said = Library(home=home), ["The otter swims.", "It is late.", "We go home.", "So does the otter."]
    for name, hertz in (("first", 440), ("second", 550)):
        recording = write_recording(tmp_path / f"{name}.m4a", sound=tone(4, hertz))
        library.add(recording, captions=write_vtt(tmp_path / f"{name}.vtt", *said, seconds=1))
    with serving(home) as server:
        app = visit(server, {"view": "search", "q": "otter"})
        app.button("Play all").click()
        expect(app.button("Stop (4 of 4)")).to_be_visible()
        expect(app.button("Play all")).to_be_visible()
        assert app.media_state("currentTime") > 3.5
        held, waiting = [], app.page.get_by_text("Cutting…")
        app.page.route("**/reels", lambda route: held.append(route), times=1)
        with app.page.expect_download() as started:
            app.pick("Download as one", "Sound (MP3)")
            expect(waiting).to_be_visible()
            app.until(lambda: held)[0].continue_()
        expect(waiting).to_be_hidden()
        content = started.value.path().read_bytes()
        app.page.close()
    with av.open(io.BytesIO(content)) as file:
        titles = sorted(chapter["metadata"]["title"] for chapter in file.chapters())
    assert titles == ["first, 00:00", "first, 00:03", "second, 00:00", "second, 00:03"]
