"""Adding, choosing, editing and removing sources in the browser."""

import re

from playwright.sync_api import expect

from tests.support.lessons import BREAD, PENDULUM, write_captions
from tests.support.media import slide, slideshow, tone, write_recording
from tests.web.app import WHY_TIDES

DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def test_an_uploaded_video_answers_and_its_citation_plays(visit, server, tmp_path):
    video = write_recording(tmp_path / "talk.mp4", slideshow((54, slide("Pendulum")), rate=1), tone(54), rate=1)
    captions = write_captions(tmp_path / "talk.vtt", PENDULUM)
    app, names = visit(server, {"library": "uploads"}), []
    app.page.on("request", lambda sent: sent.url.endswith("/complete") and names.append(sent.post_data_json["name"]))
    expect(app.button("Choose your first source")).to_be_visible()

    app.page.get_by_label("Add files").set_input_files([video, captions])
    expect(app.source("talk").locator("img")).to_have_js_property("naturalWidth", 320)
    expect(app.source("talk")).to_contain_text(re.compile(r"00:54 · .*20\d\d"))
    assert names == ["talk.vtt", "talk.mp4"]

    app.ask("How heavy is the pendulum?")
    app.marker().click()
    [citation, *_] = app.stored_citations(server)
    assert PENDULUM[2] in citation["quote"]
    app.plays_from(citation["timestamp_range"]["start_time"])


def test_a_dropped_file_is_added_and_a_bad_one_says_why_it_failed(visit, server, tmp_path):
    app = visit(server, {"library": "drops"})
    expect(app.library).to_contain_text("No sources yet")
    app.page.evaluate(DROP, ["broken.mp4", "\0\1\2" * 50])
    app.page.evaluate(DROP, ["bread.vtt", write_captions(tmp_path / "bread.vtt", BREAD).read_text()])

    expect(app.source("bread").get_by_role("checkbox")).to_be_checked()
    expect(app.button("Retry", app.source("broken"))).to_be_visible()
    listed = server.get("../drops/sources").json()["sources"]
    expect(app.source("broken").get_by_role("alert")).to_contain_text(next(s["error"] for s in listed if s["error"]))

    app.open_source("bread")
    expect(app.viewer).to_contain_text("nothing to play")
    app.viewer.get_by_text(BREAD[2]).click()
    assert app.address["t"] == "12"


def test_an_upload_shows_its_progress_and_outlives_a_lost_part(visit, server):
    app, held = visit(server, {"library": "flaky"}), []
    app.page.route("**/*signature=*", lambda route: held.append(route), times=1)
    file = {"name": "note.txt", "mimeType": "text/plain", "buffer": b"Bees dance to show the way."}
    app.page.get_by_label("Add files").set_input_files(file)
    expect(app.page.get_by_role("progressbar", name="Upload of note.txt")).to_be_visible()
    app.until(lambda: held)[0].abort()
    expect(app.source("note").get_by_role("checkbox")).to_be_checked()


def test_questions_go_only_to_the_sources_chosen_by_box_tag_or_date(app):
    titles = app.library.get_by_role("list", name="Sources").get_by_role("listitem").locator("strong")
    app.page.get_by_label("Include tides").uncheck()
    app.ask(WHY_TIDES)
    expect(app.turn).to_contain_text("No citations available")

    app.page.get_by_label("Select all").check()
    app.button("Physics").click()
    expect(titles).to_have_text(["pendulum"])
    with app.page.expect_request("**/chat") as sent:
        app.ask("How long is the cable?")
    assert sent.value.post_data_json["tags"] == ["physics"]

    app.button("Clear filters").click()
    app.button("Date").click()
    app.page.get_by_label("To date").fill("2020-03-01")
    expect(titles).to_have_text(["bread"])
    with app.page.expect_request("**/chat") as sent:
        app.ask("How hot is the oven?")
    assert sent.value.post_data_json["recorded_to"] == "2020-03-01"


def test_with_no_source_chosen_nothing_is_asked(app):
    app.page.get_by_label("Select all").uncheck()
    app.question.fill(WHY_TIDES)
    app.button("Ask").click()
    expect(app.question).to_have_js_property("validationMessage", "Choose at least one source first.")
    expect(app.turn).to_have_count(0)


def test_a_source_is_renamed_and_removed_and_its_citation_says_so(visit, serve):
    app = visit(serve())
    app.pick("Options for tides", "Edit details")
    app.page.get_by_label("Title").fill("Lesson 4")
    app.page.get_by_label("Tags, separated by commas").fill("Sea, Week 1")
    app.button("Save").click()
    expect(app.button("Week 1")).to_be_visible()
    app.ask(WHY_TIDES)
    app.marker().click()
    expect(app.viewer.get_by_role("heading")).to_have_text("Lesson 4")

    app.pick("Options for Lesson 4", "Remove")
    app.button("Remove").click()
    expect(app.cards.first).to_contain_text("This source has been removed.")
    expect(app.cards.first).to_contain_text("gravity of the Moon")
    expect(app.media).to_have_count(0)
    assert "source" not in app.address
