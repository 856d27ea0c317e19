"""A file's name is not its identity: what is dropped never costs a source, and a source's files can be changed."""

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
    library = request.node.name[5:40]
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
    assert words(drop(app, server, "notes.txt", "Cats purr.", "Replace")["notes"]) == "Cats purr."


def test_old_captions_stay_only_with_a_recording_of_the_same_length(app, server, captions, sound):
    drop(app, server, "audio.vtt", captions)
    assert PENDULUM[2] in said(server, drop(app, server, "audio.m4a", sound(54))["audio"])
    other = drop(app, server, "audio.m4a", sound(5), "Replace")["audio"]
    assert (other["captions_name"], said(server, other).strip()) == (None, "")


def test_a_recording_that_is_replaced_together_with_its_captions_takes_them(app, server, captions, sound, tmp_path):
    upload(server, "talk.vtt", captions)
    settled(server, upload(server, "talk.m4a", sound(54)).json()["id"])
    files = [write_captions(tmp_path / "talk.vtt", BREAD), write_recording(tmp_path / "talk.m4a", sound=silence(36))]
    app.page.get_by_label("Add files").set_input_files(files)
    app.page.get_by_label("Do the same for the other files").check()
    app.button("Replace").click()
    expect(app.source("talk")).to_contain_text("00:36")
    assert BREAD[1] in said(server, listed(server)["talk"])


def test_notes_with_a_few_times_are_a_source_of_their_own(app, server, captions, sound):
    drop(app, server, "speech.vtt", captions)
    drop(app, server, "speech.m4a", sound(54))
    notes = "My notes on the talk\n\n0:10 good opening\n0:30 ask about the cable\n0:45 slides were hard to read\n"
    drop(app, server, "speech.txt", notes)
    expect(app.library.get_by_role("list", name="Sources").get_by_role("listitem")).to_have_count(2)
    [recording] = [each for each in server.get("sources").json()["sources"] if each["kind"] == "audio"]
    assert PENDULUM[2] in said(server, recording)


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


def test_a_failed_version_is_dismissed_and_a_recording_carries_on_without_empty_captions(app, server, sound):
    upload(server, "quiet.vtt", b"WEBVTT\n\n")
    drop(app, server, "quiet.m4a", sound(3))
    app.button("Carry on without the captions").click()
    expect(app.source("quiet").get_by_role("checkbox")).to_be_checked()

    drop(app, server, "quiet.m4a", BROKEN, "Replace")
    app.button("Dismiss").click()
    expect(app.library.get_by_role("alert")).to_have_count(0)
    assert listed(server)["quiet"]["status"] == "ready"
