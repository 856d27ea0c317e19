import pytest

from vidcite.domain.errors import InvalidInputError
from vidcite.domain.youtube import parse_video_id, url_at, watch_url

ID = "aB3_x-9QwEr"


@pytest.mark.parametrize(
    "link",
    [
        f"https://www.youtube.com/watch?v={ID}",
        f"http://m.youtube.com/watch?list=PL1&v={ID}&t=1m30s#comments",
        f"https://music.youtube.com/watch?feature=share&amp;v={ID}",
        f"https://youtu.be/{ID}?si=abc&t=90",
        f"https://youtu.be/{ID}&t=90",
        f" youtube.com/shorts/{ID}/\n",
        f"HTTPS://WWW.YouTube.com/live/{ID}?feature=share",
        f"//www.youtube-nocookie.com/embed/{ID}?start=5",
    ],
)
def test_every_usual_link_names_its_video(link):
    assert parse_video_id(link) == ID


@pytest.mark.parametrize(
    "link",
    [
        "",
        ID,
        f"https://example.com/watch?v={ID}",
        f"https://youtube.com.example.com/watch?v={ID}",
        f"https://youtube.com@example.com/watch?v={ID}",
        f"https://notyoutube.com/watch?v={ID}",
        f"ftp://youtube.com/watch?v={ID}",
        "https://[youtube.com",
        "https://www.youtube.com/playlist?list=PL1",
        "https://www.youtube.com/embed/videoseries?list=PL1",
        "https://www.youtube.com/@tides",
        f"https://youtu.be/{ID}x",
    ],
)
def test_anything_else_is_refused(link):
    with pytest.raises(InvalidInputError):
        parse_video_id(link)


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        (watch_url(ID), f"https://www.youtube.com/watch?v={ID}&t=3661"),
        (f"https://www.youtube.com/watch?t=5s&v={ID}#t=9", f"https://www.youtube.com/watch?v={ID}&t=3661"),
        (f"https://youtu.be/{ID}", f"https://youtu.be/{ID}?t=3661"),
        (f"https://youtu.be/{ID}&t=90", f"https://youtu.be/{ID}?t=3661"),
        (f"https://www.youtube.com/embed/{ID}?start=5&end=9", f"https://www.youtube.com/embed/{ID}?start=3661"),
    ],
)
def test_a_links_own_time_gives_way_to_the_cited_second(link, expected):
    assert url_at(link, 3661.9) == expected
