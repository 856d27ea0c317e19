"""One browser and one stocked library for all the web app's tests. An error in a page fails its test."""

import shutil
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.documents import make_pdf
from tests.support.lessons import BREAD, PENDULUM, write_captions
from tests.support.media import SAMPLE, SAMPLE_SCRIPT, slide, slideshow, tone, write_recording
from tests.support.server import serving
from tests.web.app import PATIENCE_SECONDS, App
from tests.web.browser import CHROMIUM, NO_CHROMIUM, chromium
from vidcite import Library

DESKTOP = {
    "viewport": {"width": 1280, "height": 720},
    "permissions": ["clipboard-read", "clipboard-write"],
    "reduced_motion": "reduce",
}
PAGES = [
    "This handbook is about keeping bees in a small garden.",
    "A queen bee lays up to two thousand eggs a day. She may live for five years.",
    "Honey is harvested in late summer, when the combs are capped.",
]
NOTES = "# Sailing\n\nA reef knot joins two ropes.\n\n## Anchoring\n\nLet out five times the depth in chain.\n"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.xdist_group("web"))


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip(NO_CHROMIUM)
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def stock(browser, tmp_path_factory):
    """A home with a video, one that browsers can't play, a sound recording, a PDF and a Markdown file."""
    files, home = tmp_path_factory.mktemp("files"), tmp_path_factory.mktemp("stock")
    Library(home=home).add(SAMPLE, captions=SAMPLE_SCRIPT, tags=["Ocean"])
    with mock.patch.dict("os.environ", VIDCITE_MAX_KEYFRAMES="0"):
        library = Library(home=home)
    frames = slideshow((54, slide("Pendulum", size=(320, 180))), rate=2)
    old = write_recording(files / "pendulum.avi", frames, tone(54), video_codec="mpeg4", audio_codec="ac3", rate=2)
    library.add(old, captions=write_captions(files / "pendulum.vtt", PENDULUM), tags=["Physics"])
    podcast = write_recording(files / "bread.m4a", sound=tone(36))
    long_ago = datetime(2020, 3, 1, tzinfo=UTC)
    library.add(podcast, captions=write_captions(files / "bread.vtt", BREAD), tags=[], recorded_at=long_ago)
    (files / "bees.pdf").write_bytes(make_pdf(PAGES, labels={2: ("ARABIC", 127)}))
    (files / "sailing.md").write_text(NOTES)
    library.add(files / "bees.pdf", files / "sailing.md", tags=[])
    return home


@pytest.fixture(scope="package")
def server(stock, tmp_path_factory):
    """For tests that change no source."""
    with serving(shutil.copytree(stock, tmp_path_factory.mktemp("shared") / "home")) as client:
        yield client


@pytest.fixture
def serve(stock, home):
    """Starts a server of the test's own, on a copy of the stock."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(serving(shutil.copytree(stock, home), **settings))


@pytest.fixture(scope="package")
def desktop(browser):
    """A window that stays open, since a new tab costs far less than a new window."""
    with browser.new_context(**DESKTOP) as context:
        context.new_page()
        yield context


@pytest.fixture
def visit(browser, desktop, serve):
    """Opens the app. It depends on `serve` so that pages close before their servers do."""
    opened, faults = ExitStack(), []

    def visit(server, query=None, prepare=None, **options):
        page = opened.enter_context(browser.new_page(**DESKTOP | options) if options else desktop.new_page())
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        if prepare:
            prepare(page)
        page.goto(f"{server.root}?{urlencode(query or {})}")
        return App(page)

    with opened:
        yield visit
    assert not faults


@pytest.fixture
def app(visit, server):
    return visit(server)


@pytest.fixture(scope="package")
def ids(server):
    return {source["title"]: source["id"] for source in server.get("sources").json()["sources"]}
