"""YouTube on loopback, speaking what youtube-transcript-api expects.

    with YouTubeServer() as youtube:
        youtube.videos[VIDEO_ID] = Video("Tides", [Track([("The moon pulls the sea.", 1.0, 4.0)])])

While it is open, whatever this process sends to www.youtube.com through httpx2 arrives here.
"""

import base64
import html
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock
from urllib.parse import parse_qs, urlsplit

import httpx2

VIDEO_ID = "aB3_x-9QwEr"
ORIGIN = "https://www.youtube.com"

PRIVATE = {"status": "LOGIN_REQUIRED", "reason": "This video is private"}
BOT_CHECK = {"status": "LOGIN_REQUIRED", "reason": "Sign in to confirm you’re not a bot"}
AGE_RESTRICTED = {"status": "LOGIN_REQUIRED", "reason": "This video may be inappropriate for some users."}
MISSING = {"status": "ERROR", "reason": "This video is unavailable"}


@dataclass
class Track:
    """`snippets` are (text, start, duration). `body` and `url` replace what would be served for them."""

    snippets: list
    language: str = "en"
    generated: bool = False
    body: str | None = None
    url: str | None = None


@dataclass
class Video:
    """With no tracks, its captions are turned off."""

    title: str | None = None
    tracks: list = field(default_factory=list)
    playability: dict = field(default_factory=lambda: {"status": "OK"})


class YouTubeServer:
    def __init__(self):
        self.videos = {}
        self.playlists = {}  # By id: a title and video ids, which come two to a page.
        self.status = 200  # 429 is how YouTube blocks an address.
        self.stalled = False
        self.redirect = None
        self.paths = []
        self.proxies = []
        self.closing = threading.Event()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.youtube = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        send, self._direct = httpx2.HTTPTransport.handle_request, httpx2.HTTPTransport()

        def reroute(transport, request):
            if not str(request.url).startswith(f"{ORIGIN}/"):
                return send(transport, request)
            self.proxies.append(_proxy_of(transport._pool))
            url = self.url + str(request.url).removeprefix(ORIGIN)
            options = {"headers": request.headers, "stream": request.stream, "extensions": request.extensions}
            return send(self._direct, httpx2.Request(request.method, url, **options))

        self._patch = mock.patch.object(httpx2.HTTPTransport, "handle_request", reroute)
        self._patch.start()
        return self

    def __exit__(self, *_):
        self._patch.stop()
        self._direct.close()
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def player(self, video_id):
        video = self.videos.get(video_id, Video(playability=MISSING))
        answer = {"playabilityStatus": video.playability}
        if video.title:
            answer["videoDetails"] = {"videoId": video_id, "title": video.title}
        tracks = [
            {
                "baseUrl": track.url or f"{ORIGIN}/api/timedtext?v={video_id}&track={number}&fmt=srv3",
                "name": {"runs": [{"text": track.language}]},
                "languageCode": track.language,
            }
            | ({"kind": "asr"} if track.generated else {})
            for number, track in enumerate(video.tracks)
        ]
        if tracks:
            answer["captions"] = {"playerCaptionsTracklistRenderer": {"captionTracks": tracks}}
        return json.dumps(answer)

    def playlist(self, playlist_id, start=0):
        title, ids = self.playlists.get(playlist_id, (None, []))
        rows = [{"playlistVideoRenderer": {"videoId": each, "title": {"runs": [{"text": each}]}}} for each in ids]
        more = {"continuationCommand": {"token": f"{playlist_id} {start + 2}"}}
        layouts = (
            {"continuationItemViewModel": {"continuationCommand": {"innertubeCommand": more}}},
            {"continuationItemRenderer": {"continuationEndpoint": more}},
        )
        ending = [layouts[start // 2 % 2]] if ids[start + 2 :] else []
        contents = {"playlistVideoListRenderer": {"contents": rows[start : start + 2] + ending}}
        return json.dumps({"contents": contents, "metadata": {"playlistMetadataRenderer": {"title": title}}})

    def timed_text(self, video_id, number):
        track = self.videos[video_id].tracks[number]
        lines = "".join(
            f'<text start="{start}" dur="{duration}">{html.escape(html.escape(text))}</text>'
            for text, start, duration in track.snippets
        )
        return f"<transcript>{lines}</transcript>" if track.body is None else track.body


def _proxy_of(pool):
    if url := getattr(pool, "_proxy_url", None):
        login = dict(pool._proxy_headers).get(b"Proxy-Authorization", b"").removeprefix(b"Basic ")
        return f"http://{base64.b64decode(login).decode()}{'@' if login else ''}{url.host.decode()}:{url.port}"
    return None


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        link = urlsplit(self.path)
        if link.path == "/api/timedtext":
            query = parse_qs(link.query)
            self._answer(self.server.youtube.timed_text(query["v"][0], int(query["track"][0])))
        elif link.path == "/playlist":
            data = self.server.youtube.playlist(parse_qs(link.query)["list"][0])
            self._answer(f"<html><script>var ytInitialData = {data};</script></html>")
        else:
            self._answer('<html><script>ytcfg.set({"INNERTUBE_API_KEY": "test-key"})</script></html>')

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "continuation" in request:
            playlist_id, start = request["continuation"].split()
            self._answer(self.server.youtube.playlist(playlist_id, int(start)))
        else:
            self._answer(self.server.youtube.player(request["videoId"]))

    def _answer(self, text):
        youtube = self.server.youtube
        youtube.paths.append(urlsplit(self.path).path)
        if youtube.stalled:
            youtube.closing.wait()
            return
        body = text.encode()
        self.send_response(302 if youtube.redirect else youtube.status)
        if youtube.redirect:
            self.send_header("Location", youtube.redirect)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
