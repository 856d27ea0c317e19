"""Feeds, direct links and playlists, through the Python API and a server."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from werkzeug import Response

from tests.support.podcast import FEED, hosted
from tests.support.server import serving, settled, vidcite, vidcite_json
from tests.support.youtube import Track, Video, YouTubeServer
from vidcite import InvalidInputError, Library
from vidcite.ingest.sources.feeds import read_feed


@pytest.fixture
def site():
    with hosted() as site:
        yield site


def changes(library, **options):
    return sorted((each.action, each.name) for each in library.sync(**options))


def test_an_episode_has_its_title_date_chapters_transcript_and_page(site):
    site.publish(2, "The harbour dries out at low water.")
    told = set()
    (source,) = (library := Library()).add(site.feed, progress=lambda *each: told.add(each))
    assert (source.title, source.tags, source.kind, source.notices) == ("Q&A 2", ("Shore Talk",), "audio", ())
    assert source.recorded_at == datetime(2026, 3, 2, 8, tzinfo=UTC)
    assert [(each.title, each.start_time) for each in library.chapters(source)] == [("Hello", 0), ("The tide", 6)]
    citation = library.search("When does the harbour dry out?")[0]
    assert "dries out" in citation.quote
    assert citation.source_urls["page"] == "https://shore.example/2"
    assert ("Q&A 2", "Downloading", 1) in told


def test_an_episodes_notes_link_to_their_seconds_and_name_its_page_once(site, home, tmp_path):
    site.publish(2, "The harbour dries out at low water.")
    (source,) = Library().add(site.feed)
    (saved,) = vidcite_json("notes", "--output", tmp_path / "vault")["files"]
    notes = Path(saved["path"]).read_text()
    assert (notes.count("https://shore.example/2"), f"&source={source.id}&t=" in notes) == (1, True)


def test_an_episode_that_names_no_speakers_points_to_the_command_that_finds_them(site):
    site.publish(2)
    site.files["/2.vtt"] = site.files["/2.vtt"].replace("<v Ana>", "")
    (source,) = Library().add(site.feed)
    assert "`vidcite voices`" in vidcite("speakers", source.id).stdout


def test_the_latest_episodes_are_taken_and_sync_adds_only_newer_ones(site):
    for day in range(1, 8):
        site.publish(day)
    library = Library()
    assert [each.title[-1] for each in library.add(site.feed)] == list("76543")
    library.remove("Q&A 7")
    site.publish(8)
    del site.items[6]
    site.requested.clear()
    assert changes(library) == [("added", "Q&A 8")]
    assert site.requested == ["/feed", "/8.mp3", "/8.vtt", "/8.json"]
    assert changes(library, prune=True) == [("removed", "Q&A 6")]
    site.items.clear()
    assert changes(library, prune=True) == [("failed", "Shore Talk")]
    assert len(library.sources()) == 4
    library.unfollow("Shore Talk")
    assert (library.following(), library.sync()) == ([], [])


def test_a_lost_episode_is_taken_up_later_and_a_lost_transcript_costs_a_notice(site):
    site.publish(1)
    audio = site.files.pop("/1.mp3")
    with pytest.raises(InvalidInputError, match="404"):
        (library := Library()).add(site.feed)
    assert library.sources() == []
    site.files = {"/1.mp3": audio, "/1.json": "[]"}
    (change,) = library.sync()
    notices = " ".join(change.source.notices)
    assert "transcript was not used" in notices
    assert "chapters were not used" in notices


def test_a_link_to_a_file_is_named_by_its_server_and_fetched_again_when_it_changes(site):
    def serve(text):
        site.files["/get"] = Response(text, headers={"Content-Disposition": 'attachment; filename="../Tide table.md"'})
        return vidcite_json("add", f"{site.url}/get?token=secret")["sources"][0]

    first, second = serve("High water is at noon."), serve("High water is at dusk.")
    assert (first["title"], first["page_url"]) == ("Tide table", None)
    assert (second["id"], second["action"]) == (first["id"], "updated")


def test_a_feed_that_its_server_sends_line_by_line_is_still_a_feed(site):
    site.publish(2)
    site.files["/lines"] = Response(iter(FEED.format(site.items[2]).splitlines(keepends=True)))
    assert [each.title for each in Library().add(f"{site.url}/lines")] == ["Q&A 2"]


def test_a_web_page_is_not_taken_for_a_document(site):
    site.files["/talk.mp4"] = "<!DOCTYPE html><html><body>Sign in to watch.</body></html>"
    with pytest.raises(InvalidInputError, match="web page"):
        Library().add(f"{site.url}/talk.mp4")


def test_a_playlist_is_read_past_its_first_page_and_past_a_video_without_captions():
    ids = [letter * 11 for letter in "abcd"]
    with YouTubeServer() as youtube:
        youtube.videos = {each: Video(each[0], [Track([("The moon pulls the sea.", 1.0, 4.0)])]) for each in ids}
        youtube.videos[ids[1]].tracks = []
        youtube.playlists["PL1"] = "Oceans", ids[:3]
        with pytest.raises(InvalidInputError, match="Captions are turned off"):
            (library := Library()).add("https://www.youtube.com/playlist?list=PL1")
        assert [(each.title, each.tags) for each in library.sources()] == [("a", ("Oceans",)), ("c", ("Oceans",))]
        youtube.playlists["PL1"] = "Oceans", ids[2:]
        assert changes(library, prune=True) == [("added", ids[3]), ("removed", "a")]


def test_a_server_fetches_nothing_private_for_its_callers(site, home):
    site.publish(1)
    Library().add(site.feed)
    site.requested.clear()
    with serving(home) as client:
        for route in ("links", "sources"):
            refused = client.post(route, json={"url": site.feed})
            assert (refused.is_client_error, "not a public address" in refused.text) == (True, True)
        assert [each["action"] for each in client.post("sync").json()["changes"]] == ["failed"]
    assert site.requested == []


def test_a_server_downloads_after_its_reply_and_a_client_waits_for_it(site, home):
    site.publish(1)
    site.publish(2)
    with serving(home, fetch_private_addresses=True) as client:
        (change,) = client.post("links", json={"url": site.feed, "episodes": 1}).json()["changes"]
        assert (change["source"]["title"], change["source"]["status"]) == ("Q&A 2", "processing")
        assert settled(client, change["source"]["id"])["status"] == "ready"
        library = Library(url=client.root)
        assert [each.status for each in library.add(site.feed)] == ["ready", "ready"]
        site.publish(3)
        assert [(each.action, each.source.status) for each in library.sync()] == [("added", "ready")]
        assert [each.title for each in library.following()] == ["Shore Talk"]
        library.unfollow(site.feed)
        assert library.following() == []


def test_atom_podlove_chapters_and_a_script_in_place_of_a_page():
    feed = b"""<feed xmlns="http://www.w3.org/2005/Atom" xmlns:psc="http://podlove.org/simple-chapters"><entry>
        <title>One</title><id>1</id><updated>2026-03-02T09:00:00Z</updated><link href="javascript:alert(1)"/>
        <link rel="enclosure" href="1.mp3"/><psc:chapters><psc:chapter start="00:01:05.5" title="Waves"/></psc:chapters>
        </entry><entry><title>A blog post</title></entry></feed>"""
    (episode,) = read_feed(feed, "https://shore.example/feed").episodes
    assert (episode.media_url, episode.page_url, episode.published_at.day) == ("https://shore.example/1.mp3", None, 2)
    assert [(each.title, each.start_time) for each in episode.chapters] == [("Waves", 65.5)]


def test_an_episodes_recording_is_taken_before_its_other_enclosures():
    item = '<item><enclosure url="/a.pdf" type="application/pdf"/><enclosure url="/a.mp3" type="audio/mpeg"/></item>'
    (episode,) = read_feed(FEED.format(item).encode(), "https://shore.example/").episodes
    assert episode.media_url == "https://shore.example/a.mp3"


@given(st.text(st.sampled_from("<>/&\"'= :[a9#x;"), max_size=20), st.integers(0, 400))
def test_a_damaged_feed_is_read_as_far_as_it_goes_or_refused(junk, place):
    item = '<item><title>A</title><link>/a</link><enclosure url="/a.mp3"/><podcast:transcript url="/a.vtt"/></item>'
    text = FEED.format(item * 2)
    with suppress(InvalidInputError):
        episodes = read_feed((text[:place] + junk + text[place:]).encode(), "https://shore.example/").episodes
        assert all(each.media_url.startswith("https://") for each in episodes)
