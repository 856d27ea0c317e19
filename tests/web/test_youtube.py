"""A YouTube link, from pasting it to playing its citation. YouTube itself is a stand-in on both sides."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.lessons import PENDULUM
from tests.support.youtube import VIDEO_ID, Track, Video, YouTubeServer


def stand_in(page):
    embed = Path(__file__).with_name("youtube_embed.html")
    page.route("https://www.youtube-nocookie.com/embed/*", lambda route: route.fulfill(path=embed))
    page.route("https://i.ytimg.com/**", lambda route: route.fulfill(status=404))


@pytest.fixture
def youtube():
    with YouTubeServer() as youtube:
        youtube.videos[VIDEO_ID] = Video("Swing", [Track([(line, 6 * at, 5) for at, line in enumerate(PENDULUM)])])
        yield youtube


def paste(app, link):
    app.page.get_by_label("YouTube link").fill(link)
    app.button("Add").click()


def test_a_pasted_link_is_added_and_its_citation_plays_in_the_embed(visit, server, youtube):
    app = visit(server, {"library": "tube"}, stand_in)
    paste(app, f"https://youtu.be/{VIDEO_ID}?t=5")
    expect(app.source("Swing").get_by_role("checkbox")).to_be_checked()
    app.ask("How heavy is the pendulum?")
    start, end = app.stored_citations(server)[0]["timestamp_range"].values()
    expect(app.viewer.locator("iframe")).to_have_count(0)

    app.marker().click()
    assert f"/embed/{VIDEO_ID}?start={int(start)}&" in app.viewer.locator("iframe").get_attribute("src")
    expect(app.button("Play")).to_be_visible()
    embed = app.viewer.locator("iframe").content_frame.locator("html")
    app.until(lambda: ["pauseVideo"] in embed.evaluate("() => player.commands"))
    assert ["seekTo", start, True] in embed.evaluate("() => player.commands")
    assert embed.evaluate("() => player.time") >= end

    app.viewer.get_by_text(PENDULUM[7]).click()
    app.until(lambda: ["seekTo", 42, True] in embed.evaluate("() => player.commands"))


def test_a_link_that_cannot_be_added_says_why(visit, server, youtube):
    youtube.status = 429
    app = visit(server, {"library": "blocked"}, stand_in)
    paste(app, f"https://youtu.be/{VIDEO_ID}")
    expect(app.library.get_by_role("alert")).to_contain_text("proxy")


def test_a_playlist_is_added_as_far_as_it_can_be_and_the_rest_is_named(visit, server, youtube):
    youtube.playlists["PL1"] = "Physics", [VIDEO_ID, "x" * 11]
    app = visit(server, {"library": "playlist"}, stand_in)
    paste(app, "https://www.youtube.com/playlist?list=PL1")
    expect(app.source("Swing").get_by_role("checkbox")).to_be_checked()
    expect(app.page.get_by_role("alert")).to_contain_text("doesn't exist or was removed")
