"""Following a feed as publishers really change theirs: no episode is lost, doubled or fetched for nothing."""

import re
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from werkzeug import Request, Response
from werkzeug.utils import redirect

from tests.support.podcast import FEED, audio, hosted
from tests.support.youtube import BOT_CHECK, Track, Video, YouTubeServer
from vidcite import Library, UnavailableError
from vidcite.ingest.sources.episode_matching import hints_of, match_episodes
from vidcite.ingest.sources.feeds import read_feed

OWN = "WEBVTT\n\n00:01.000 --> 00:05.000\nMy own words.\n"


@pytest.fixture
def site():
    with hosted() as site:
        yield site


@pytest.fixture
def library():
    return Library()


def changes(library, **options):
    return sorted((each.action, each.name) for each in library.sync(**options))


def rewrite(site, pattern, replacement):
    site.items = {day: re.sub(pattern, replacement, item) for day, item in site.items.items()}


def said(library, source):
    return library.transcript(source.id)[-1].text


def episodes(*items):
    return read_feed(FEED.format("".join(items)).encode(), "https://shore.example/").episodes


def item(title, date="", more='<enclosure url="/a.mp3"/>'):
    return f"<item><title>{title}</title><pubDate>{date}</pubDate>{more}</item>"


@pytest.mark.parametrize("order", [1, -1], ids=["latest first", "oldest first"])
def test_an_episode_with_an_unreadable_date_keeps_its_place(order):
    dates = {"4": "5 Mar 2026 25:30:00 -0500", "3": "5 Feb 2026 09:00 GMT", "2": "", "1": "5 Jan 2026 09:00 GMT"}

    listed = episodes(*[item(*each) for each in dates.items()][::order])

    assert [each.title for each in listed] == list(dates)


def test_an_episodes_date_keeps_its_publishers_zone():
    (episode,) = episodes(item("Late", "Mon, 02 Mar 2026 21:00:00 -0800"))

    assert (episode.published_at.day, episode.published_at.utcoffset()) == (2, timedelta(hours=-8))


def test_captions_count_as_a_transcript_and_a_translation_does_not():
    more = """<enclosure url="/a.mp3"/><podcast:transcript url="/es.vtt" type="text/vtt" language="es"/>
        <podcast:transcript url="/en.srt" type="application/srt" language="en-US" rel="captions"/>"""
    feed = read_feed(FEED.format(item("One", more=more)).encode(), "https://shore.example/")

    assert (feed.episodes[0].transcript_urls, feed.whole) == (("https://shore.example/en.srt",), True)


def test_a_live_item_is_no_episode_and_does_not_rename_the_show():
    live = """<podcast:liveItem status="live"><title>On air</title><link>https://shore.example/live</link>
        <enclosure url="/stream.mp3"/></podcast:liveItem>"""
    feed = read_feed(FEED.format(live + item("One")).encode(), "https://shore.example/")

    assert (feed.title, [(each.title, each.page_url) for each in feed.episodes]) == (
        "Shore Talk",
        [("One", "https://shore.example/")],
    )


@pytest.mark.parametrize("guid", ["<guid>show</guid>", ""], ids=["one GUID", "none"])
def test_episodes_that_share_a_guid_or_differ_only_in_their_query_are_each_kept(site, library, guid):
    def publish(day):
        site.publish(day, f"It is day {day}.")
        rewrite(site, "<guid.*</guid>", guid)
        rewrite(site, r"(\d)\.mp3", r"play?episode=\1")

    site.files["/play"] = audio()
    publish(1)
    publish(2)
    library.add(site.feed)
    del site.items[1]
    publish(3)

    assert changes(library) == [("added", "Q&A 3")]
    assert {each.title[-1]: said(library, each)[-2] for each in library.sources()} == {"1": "1", "2": "2", "3": "3"}


def test_new_guids_and_a_back_catalogue_add_and_prune_nothing(site, library):
    for day in 4, 5, 6:
        site.publish(day)
    library.add(site.feed, episodes=2)
    library.remove("Q&A 5")
    for day in 1, 2:
        site.publish(day)
    rewrite(site, ">id-", ">other-host-")
    site.requested.clear()

    assert (changes(library, prune=True), site.requested) == ([], ["/feed"])
    site.publish(7)
    assert changes(library) == [("added", "Q&A 7")]


@pytest.mark.parametrize("how", ["redirect", "tag", "added", "unfollowed"])
def test_a_show_that_moves_to_another_host_keeps_its_sources(site, library, how):
    site.publish(1)
    (source,) = library.add(site.feed)
    library.update(source, tags=["Shore Talk", "mine"])
    with hosted() as new:
        new.publish(1)
        new.publish(2)
        new.files["/renamed-1.mp3"] = audio()
        rewrite(new, r"(?<=>)id-|1\.mp3", r"renamed-\g<0>")
        if how == "redirect":
            site.files["/feed"] = redirect(new.feed, 301)
        elif how == "tag":
            site.items[0] = (
                f'<i:new-feed-url xmlns:i="http://www.itunes.com/dtds/podcast-1.0.dtd">{new.feed}</i:new-feed-url>'
            )
        else:
            if how == "unfollowed":
                library.unfollow("Shore Talk")
            library.add(new.feed)
        library.sync()
        site.requested.clear()

        assert (changes(library), site.requested, len(library.following())) == ([], [], 1)
    kept, added = sorted(library.sources(), key=lambda each: each.title)
    assert (kept.id, kept.version, "mine" in kept.tags, added.title) == (source.id, source.version, True, "Q&A 2")


def test_another_length_fetches_the_file_only_if_it_has_changed_and_a_users_captions_stay(site, library, tmp_path):
    site.publish(1)
    (source,) = library.add(site.feed)
    (tmp_path / "own.vtt").write_text(OWN)
    library.attach(source, tmp_path / "own.vtt", "captions")
    methods, content = [], audio()
    site.files["/1.mp3"] = Request.application(lambda request: methods.append(request.method) or Response(content))

    rewrite(site, 'length="1"', 'length="2"')
    assert (changes(library), methods) == ([("unchanged", "Q&A 1")], ["HEAD"])

    content += bytes(100)
    rewrite(site, 'length="2"', 'length="3"')
    assert (changes(library), methods[-1]) == ([("updated", "Q&A 1")], "GET")
    assert said(library, source) == "My own words."


def test_an_update_waits_for_a_transcript_that_cannot_be_had(site, library):
    site.publish(1, "The old words.")
    (source,) = library.add(site.feed)
    rewrite(site, r"1\.vtt", "corrected.vtt")
    site.files["/corrected.vtt"] = Response(status=500)

    assert (changes(library), said(library, source)) == ([("failed", "Q&A 1")], "The old words.")
    site.files["/corrected.vtt"] = OWN
    site.requested.clear()
    assert (changes(library), said(library, source)) == ([("updated", "Q&A 1")], "My own words.")
    assert "/1.mp3" not in site.requested


def test_a_new_episode_gets_its_transcript_once_that_can_be_had(site, library):
    site.publish(1)
    site.files["/1.vtt"] = Response(status=503)
    (source,) = library.add(site.feed)
    assert "tries again" in " ".join(source.notices)

    site.files["/1.vtt"] = OWN
    assert (changes(library), said(library, source)) == ([("updated", "Q&A 1")], "My own words.")
    assert changes(library) == []


def test_a_pruned_episode_comes_back_with_its_edits_when_it_is_listed_again(site, library):
    site.publish(1)
    site.publish(2)
    library.add(site.feed)
    source = library.update("Q&A 1", title="The first")
    first = site.items.pop(1)

    assert (changes(library), changes(library, prune=True)) == ([], [("removed", "The first")])
    site.items[1] = first
    site.requested.clear()
    library.sync()
    assert (source.id, "The first") in [(each.id, each.title) for each in library.sources()]
    assert "/1.mp3" not in site.requested


def test_an_unchanged_feed_is_not_sent_again_unless_an_episode_is_still_owed(site, library):
    site.publish(1)
    library.add(site.feed)
    assert (changes(library), site.statuses[-1]) == ([], 304)

    site.publish(2)
    file = site.files.pop("/2.mp3")
    assert changes(library) == [("failed", "Q&A 2")]
    site.files["/2.mp3"] = file
    assert changes(library) == [("added", "Q&A 2")]
    assert (changes(library), site.statuses[-1]) == ([], 304)


def test_a_block_by_youtube_stops_a_playlist_and_sync_takes_up_the_rest(library):
    ids = [letter * 11 for letter in "abc"]
    with YouTubeServer() as youtube:
        youtube.playlists["PL1"] = "Oceans", ids
        youtube.videos = {each: Video(playability=BOT_CHECK) for each in ids}
        with pytest.raises(UnavailableError, match="blocked"):
            library.add("https://www.youtube.com/playlist?list=PL1")
        assert youtube.paths.count("/watch") == 1

        youtube.videos = {each: Video(each, [Track([("The moon pulls the sea.", 1.0, 4.0)])]) for each in ids}
        assert changes(library) == [("added", each) for each in ids]


@given(st.permutations(range(1, 7)), st.sampled_from(["guid", "path", "title", "date"]), st.booleans())
def test_episodes_are_known_again_in_any_order_whichever_one_hint_changes(days, changed, one_guid):
    def listed(days, changed=None):
        def one(day):
            guid, path, title, date = (day + 10 * (changed == hint) for hint in ("guid", "path", "title", "date"))
            more = f'<guid>{guid // 10 if one_guid else guid}</guid><enclosure url="/{path}.mp3"/>'
            return item(title, f"{date} Mar 2026 09:00 GMT", more)

        return hints_of([episodes(one(day))[0] for day in days])

    known = dict(zip("12345", listed(range(1, 6)), strict=True))

    assert match_episodes(listed(days, changed), known) == {at: str(day) for at, day in enumerate(days) if day < 6}
