import pytest

from tests.support.youtube import AGE_RESTRICTED, BOT_CHECK, MISSING, PRIVATE, VIDEO_ID, Track, Video, YouTubeServer
from vidcite.adapters.youtube.captions import YouTubeCaptions
from vidcite.domain.errors import InvalidInputError, TransientError, UnavailableError
from vidcite.domain.evidence import Captions, Cue

HELLO = [("Hello.", 0, 1)]


@pytest.fixture
def youtube():
    with YouTubeServer() as server:
        yield server


def fetch(languages=("en",), proxy=None, timeout=20):
    return YouTubeCaptions(languages, proxy, timeout).captions(VIDEO_ID)


def test_captions_come_with_the_title_and_without_overlaps_or_markup(youtube):
    snippets = [("<i>Tides</i> &\nwaves", 1, 5), (" ", 2, 1), ("aren't alike", 3, 2)]
    youtube.videos[VIDEO_ID] = Video("Tides <1>", [Track(snippets)])
    assert fetch() == Captions((Cue("Tides & waves", 1, 3), Cue("aren't alike", 3, 5)), "en", "Tides <1>")


def test_a_video_needs_no_title(youtube):
    youtube.videos[VIDEO_ID] = Video(None, [Track(HELLO)])
    assert fetch().title is None


@pytest.mark.parametrize(
    ("tracks", "languages", "chosen"),
    [
        (["en auto", "en"], ["en"], "en"),
        (["en auto", "en-GB"], ["en"], "en-GB"),
        (["de", "en auto"], ["en"], "en auto"),
        (["en", "de"], ["de", "en"], "de"),
        (["pt-PT", "pt-BR"], ["pt-BR"], "pt-BR"),
        (["ja auto", "fr"], ["en"], "fr"),
        (["fr", "ja", "ja auto"], ["en"], "ja"),
    ],
)
def test_preferred_languages_come_first_and_people_before_machines(youtube, tracks, languages, chosen):
    offered = [Track([(name, 0, 1)], name.split()[0], generated="auto" in name) for name in tracks]
    youtube.videos[VIDEO_ID] = Video("Tides", offered)
    assert fetch(languages).cues[0].text == chosen


@pytest.mark.parametrize(
    ("video", "error", "message"),
    [
        (Video(), InvalidInputError, "turned off.*caption file"),
        (Video(playability=MISSING), InvalidInputError, "doesn't exist.*Check the link"),
        (Video(playability=PRIVATE), InvalidInputError, "private.*unlisted"),
        (Video(playability=AGE_RESTRICTED), InvalidInputError, "age-restricted"),
        (Video(playability={"status": "UNPLAYABLE", "reason": "Members only"}), InvalidInputError, "Members only"),
        (Video(playability=BOT_CHECK), UnavailableError, "blocked.*PROXY.*caption file"),
        (Video(tracks=[Track([])]), InvalidInputError, "empty"),
        (Video(tracks=[Track([], body="")]), UnavailableError, "can't be read"),
        (Video(tracks=[Track([("Hello.", "nan", 1)])]), UnavailableError, "can't be read"),
    ],
)
def test_each_refusal_has_its_own_message_and_remedy(youtube, video, error, message):
    youtube.videos[VIDEO_ID] = video
    with pytest.raises(error, match=message):
        fetch()


@pytest.mark.parametrize(
    ("status", "error", "message"), [(429, UnavailableError, "blocked"), (503, TransientError, "503")]
)
def test_an_http_error_says_whether_to_try_again(youtube, status, error, message):
    youtube.status = status
    with pytest.raises(error, match=message):
        fetch()


def test_a_server_that_never_answers_times_out(youtube):
    youtube.stalled = True
    with pytest.raises(TransientError, match=r"within 0\.2 s"):
        fetch(timeout=0.2)


def test_every_request_uses_the_proxy_setting_and_no_message_shows_it(youtube, monkeypatch):
    proxy = youtube.url.replace("//", "//ann:secret@")
    monkeypatch.setenv("HTTPS_PROXY", youtube.url)
    youtube.videos[VIDEO_ID] = Video("Tides", [Track(HELLO)])
    fetch(proxy=proxy)
    assert youtube.proxies == [proxy] * 3

    youtube.status = 429
    with pytest.raises(UnavailableError, match="the proxy's address") as refusal:
        fetch(proxy=proxy)
    assert "secret" not in str(refusal.value)


def test_neither_a_track_nor_a_redirect_leads_away_from_youtube(youtube):
    elsewhere = f"{youtube.url}/elsewhere"
    youtube.videos[VIDEO_ID] = Video("Tides", [Track(HELLO, url=elsewhere)])
    with pytest.raises(UnavailableError, match="another site"):
        fetch()
    youtube.redirect = elsewhere
    with pytest.raises(UnavailableError, match="another site"):
        fetch()
    assert "/elsewhere" not in youtube.paths


def test_a_redirect_to_the_captcha_page_is_a_block_and_names_the_setting_that_applies(youtube):
    youtube.redirect = f"{youtube.url}/sorry/index?continue=watch"
    with pytest.raises(UnavailableError, match=r"has blocked this address.*Set the_secret to a proxy"):
        YouTubeCaptions(["en"], None, 20, "the_secret").captions(VIDEO_ID)
    assert "/sorry/index" not in youtube.paths


def test_a_playlist_is_read_to_its_end_in_both_of_youtubes_layouts(youtube):
    ids = [f"video{number:06}" for number in range(105)]
    youtube.playlists["PL1"] = "Oceans", ids
    playlist = YouTubeCaptions(["en"], None, 20).playlist("PL1")
    assert (list(playlist.videos), playlist.whole) == (ids, True)
