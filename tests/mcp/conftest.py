"""One library for this folder: three meetings, a course, a video and two documents."""

import pytest

from tests.support.archive import add_meetings
from tests.support.captions import write_vtt
from tests.support.course import SECONDS_EACH, SENTENCES
from tests.support.documents import make_pdf
from tests.support.media import slide, slideshow, write_recording
from tests.support.server import serving
from vidcite import Library


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("assistant")
    library = add_meetings(Library(home=folder / "home"), folder)
    library.add(write_vtt(folder / "course.vtt", *SENTENCES, seconds=SECONDS_EACH), tags=["school"])
    write_recording(
        folder / "kites.mp4", slideshow((2.4, slide("Box kites")), (2, slide("Sled kites", background="red")))
    )
    write_vtt(folder / "kites.vtt", "This one flies high.", "That one folds away.")
    (folder / "harbour.pdf").write_bytes(make_pdf(["The harbour is very old.", "The keeper trims the lamp at dusk."]))
    (folder / "log.md").write_text("\n\n".join(f"On day {day} the wind blew from the west." for day in range(60)))
    library.add(folder / "kites.mp4", folder / "harbour.pdf", folder / "log.md")
    with serving(folder / "home", rate_limit=10_000) as server:
        server.key = server.core.keys.create("default", "ask")[1]
        yield server
