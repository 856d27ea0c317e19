"""A file's name is not its identity: what is dropped never costs a source, and a source's files can be changed."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.lessons import BREAD, PENDULUM, write_captions
from tests.support.media import silence, write_recording
from tests.support.server import serving, settled, upload

BROKEN = b"\0\1\2" * 50


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("files")) as server:
        yield server


@pytest.fixture
def app(visit, server, request):
    """On an empty library of its own, which `server` then also speaks of."""
    library = re.sub(r"\W", "", request.node.name)[5:45]
    server.base_url = server.base_url.join(f"../{library}/")
    return visit(server, {"library": library})


@pytest.fixture
def captions(tmp_path):
    return write_captions(tmp_path / "captions.vtt", PENDULUM).read_bytes()


@pytest.fixture
def sound(tmp_path):
    return lambda seconds: write_recording(tmp_path / f"{seconds}.m4a", sound=silence(seconds)).read_bytes()


def drop(app, server, name, content, answer=None):
    """Gives the library's sources by title, once the file has been dealt with."""
    with app.page.expect_response("**/sources/complete"):
        app.drop(name, content)
        if answer:
            app.button(answer, app.page.get_by_role("dialog", name="Keep both, or replace?")).click()
    return listed(server)


def listed(server):
    return {each["title"]: settled(server, each["id"]) for each in server.get("sources").json()["sources"]}


def said(server, source):
    return server.get(f"sources/{source['id']}/transcript?format=txt").text


def rename(app, title, new):
    app.pick(f"Options for {title}", "Edit details")
    app.page.get_by_label("Title").fill(new)
    app.button("Save").click()
    expect(app.source(new)).to_be_visible()


def test_a_broken_video_fails_and_its_namesake_transcript_stays(app, server, captions):
    drop(app, server, "standup.vtt", captions)
    rename(app, "standup", "Monday")
    sources = drop(app, server, "standup.mp4", BROKEN)
    expect(app.library.get_by_role("alert")).to_be_visible()
    assert sources["Monday"]["status"] == "ready"
    assert PENDULUM[2] in said(server, sources["Monday"])


def test_a_name_that_is_taken_is_skipped_kept_twice_or_replaced_as_the_user_says(app, server):
    def words(source):
        return server.get(f"sources/{source['id']}/pages/1").json()["passages"][0]["text"]

    drop(app, server, "notes.txt", "Bees dance.")
    app.drop("notes.txt", "Ants march.")
    app.button("Skip").click()
    sources = drop(app, server, "notes.txt", "Owls hoot.", "Keep both")
    assert {title: words(each) for title, each in sources.items()} == {
        "notes": "Bees dance.",
        "notes (2)": "Owls hoot.",
    }
    assert words(drop(app, server, "notes.txt", "Cats purr.", "Replace")["notes (2)"]) == "Cats purr."
    app.button("Trash").click()
    with app.page.expect_response("**/restore"):
        app.button("Restore", app.page.get_by_role("group", name="notes (2)")).click()
    assert words(listed(server)["notes (2)"]) == "Owls hoot."


@pytest.mark.parametrize(
    ("choice", "first_words"),
    [("Skip", [PENDULUM[0]]), ("Keep both", [PENDULUM[0], BREAD[0]]), ("Replace", [BREAD[0]])],
    ids=["skip", "both", "replace"],
)
def test_a_pair_takes_one_choice(app, server, captions, sound, tmp_path, choice, first_words):
    upload(server, "talk.vtt", captions)
    settled(server, upload(server, "talk.m4a", sound(54)).json()["id"])
    files = [write_captions(tmp_path / "talk.vtt", BREAD), write_recording(tmp_path / "talk.m4a", sound=silence(36))]
    app.page.get_by_label("Add files").set_input_files(files)
    app.button(choice).click()
    expect(app.library.get_by_role("list", name="Uploads").get_by_role("listitem")).to_have_count(0)
    sources = [each for _, each in sorted(listed(server).items())]
    assert [words in said(server, each) for words, each in zip(first_words, sources, strict=True)] == [True] * len(
        sources
    )


def test_a_transcript_gains_its_sound_and_keeps_its_edits_and_citations(app, server, captions, sound):
    before = drop(app, server, "talk.vtt", captions)["talk"]
    rename(app, "talk", "Lesson")
    app.ask("How heavy is the pendulum?")
    [after] = drop(app, server, "talk.m4a", sound(54)).values()
    assert (after["id"], after["title"], after["kind"]) == (before["id"], "Lesson", "audio")
    app.page.reload()
    app.marker().click()
    app.until(app.played)


def test_a_sources_captions_are_shown_changed_and_detached(app, server, captions, sound, tmp_path):
    drop(app, server, "talk.vtt", captions)
    drop(app, server, "talk.m4a", sound(54))
    app.page.reload()
    recording, words = (app.page.get_by_role("group", name=name, exact=True) for name in ("Recording", "Captions"))
    app.pick("Options for talk", "File and captions")
    expect(recording).to_contain_text("talk.m4a")
    expect(words).to_contain_text("talk.vtt")
    with app.page.expect_response("**/sources/complete"), app.page.expect_file_chooser() as chooser:
        app.button("Change", words).click()
        chooser.value.set_files(write_captions(tmp_path / "better.vtt", BREAD))
    assert BREAD[1] in said(server, listed(server)["talk"])

    app.page.reload()
    app.pick("Options for talk", "File and captions")
    expect(words).to_contain_text("better.vtt")
    app.button("Detach", recording).click()
    with app.page.expect_response("**/file"):
        app.button("Detach").click()
    [source] = listed(server).values()
    assert source["kind"] == "transcript"
    assert BREAD[1] in said(server, source)


def test_a_failed_version_is_dismissed(app, server, sound):
    drop(app, server, "quiet.m4a", sound(3))
    drop(app, server, "quiet.m4a", BROKEN, "Replace")
    app.button("Dismiss").click()
    expect(app.library.get_by_role("alert")).to_have_count(0)
    assert listed(server)["quiet"]["status"] == "ready"
