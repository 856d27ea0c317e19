"""A podcast's host on loopback."""

import json
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from xml.sax.saxutils import escape

from werkzeug import Request, Response

from tests.support.loopback import served
from tests.support.media import tone, write_recording

FEED = """<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:podcast="https://podcastindex.org/namespace/1.0" xmlns:psc="http://podlove.org/simple-chapters">
<channel><title>Shore Talk</title><link>https://shore.example/</link><language>en</language>{}</channel></rss>"""


@cache
def audio():
    with tempfile.TemporaryDirectory() as folder:
        return write_recording(Path(folder, "a.mp3"), (), tone(12), audio_codec="mp3", sound_rate=16_000).read_bytes()


class Site:
    """`files` has bytes, text or a WSGI app for each path."""

    def __init__(self):
        self.files, self.items, self.requested, self.statuses = {}, {}, [], []

    def __call__(self, environ, start_response):
        self.requested.append(path := Request(environ).path)
        found = self.files.get(path)
        if path == "/feed" and found is None:
            (found := Response(FEED.format("".join(self.items.values())))).add_etag()
            self.statuses.append(found.make_conditional(environ).status_code)
        reply = found if callable(found) else Response(found or b"", 404 if found is None else 200)
        return reply(environ, start_response)

    @property
    def feed(self):
        return f"{self.url}/feed"

    def publish(self, day, says="The tide turns twice a day."):
        """An episode on that day of March 2026, with a transcript and two chapters."""
        chapters = [{"startTime": 0, "title": "Hello"}, {"startTime": 6, "title": "The tide"}]
        self.files |= {
            f"/{day}.mp3": audio(),
            f"/{day}.vtt": f"WEBVTT\n\n00:01.000 --> 00:03.000\nHello.\n\n00:07.000 --> 00:11.000\n<v Ana>{says}\n",
            f"/{day}.json": json.dumps({"version": "1.2.0", "chapters": chapters}),
        }
        self.items[day] = f"""<item><title>{escape(f"Q&A {day}")}</title><guid isPermaLink="false">id-{day}</guid>
            <pubDate>{day} Mar 2026 09:00:00 +0100</pubDate>
            <podcast:transcript url="{self.url}/{day}.vtt" type="text/vtt"/>
            <podcast:transcript url="{self.url}/{day}.html" type="text/html"></podcast:transcript>
            <link>https://shore.example/{day}</link>
            <enclosure url="{self.url}/{day}.mp3" type="audio/mpeg" length="1"/>
            <podcast:chapters url="/{day}.json" type="application/json+chapters"/></item>"""


@contextmanager
def hosted():
    with served(site := Site()) as site.url:
        yield site
