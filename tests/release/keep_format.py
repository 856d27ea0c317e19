"""Keeps a small library as this version writes it, in both homes: `python -m tests.release.keep_format N`.

An archive holds the stored files, and `expected.json`: a key, and what the API gave when the library was made.
"""

import json
import os
import sys
import tempfile
import zipfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from fastapi.testclient import TestClient

import tests.conftest  # noqa: F401 - for its dummy credentials
from tests.support.aws import AwsServer
from tests.support.captions import BEES, vtt
from tests.support.documents import make_pdf
from tests.support.media import slide, slideshow, tone, write_recording
from tests.support.opensearch import proxied
from tests.support.youtube import VIDEO_ID, Track, Video, YouTubeServer
from vidcite.api.app import create_app
from vidcite.bootstrap import open_core
from vidcite.domain.access import Role
from vidcite.domain.blob_keys import upload_key
from vidcite.domain.sources import Details
from vidcite.ingest.pipeline import run_unattended

FORMATS = Path(__file__).parent / "formats"
LIBRARY = "kept"
_SIGNED = {"source_urls", "media_url", "thumbnail_url", "picture_url", "boxes_url"}


@contextmanager
def aws_core(aws, search_url):
    """The AWS home over a new bucket and table. Its model comes from this computer's cache."""
    secret = aws.client("secretsmanager").create_secret(Name=(bucket := aws.new_bucket()), SecretString="links")
    resources = {
        "BUCKET": bucket,
        "TABLE": aws.new_table(),
        "SEARCH_ENDPOINT": search_url,
        "LINK_SECRET": secret["ARN"],
    }
    with mock.patch.dict(os.environ, {f"VIDCITE_{name}": value for name, value in resources.items()}):
        core = open_core(backend="aws")
        core.embedder = open_core().embedder
        yield core


def client_of(core, key):
    return TestClient(create_app(core), f"http://localhost/v1/libraries/{LIBRARY}/", headers={"X-Api-Key": key})


def lasting(value):
    """Without links, which are signed anew on every read."""
    if isinstance(value, dict):
        return {k: lasting(v) for k, v in value.items() if k not in _SIGNED}
    return [lasting(each) for each in value] if isinstance(value, list) else value


def _fill(core, scratch):
    core.runner = SimpleNamespace(ingest=partial(run_unattended, core.steps))
    write_recording(scratch / "bees.mp4", slideshow((2, slide("Waggle Dance")), (2, slide("Royal Jelly"))), tone(4))
    files = {
        "hive/bees.vtt": vtt(*BEES),
        "hive/bees.mp4": (scratch / "bees.mp4").read_bytes(),
        "bread.pdf": make_pdf(
            ["About this book.", "Sourdough rises because of wild yeast."], labels={2: ("ARABIC", 127)}
        ),
        "broken.mp4": b"no recording",
    }
    for name, data in files.items():
        core.blobs.put(upload_key(LIBRARY, name), data)
        core.intake.reconcile(LIBRARY, name)
    with YouTubeServer() as youtube:
        youtube.videos[VIDEO_ID] = Video("Tides", [Track([("The Moon pulls the sea.", 61.0, 4.0)])])
        core.intake.add_link(LIBRARY, f"https://youtu.be/{VIDEO_ID}", Details(tags=["ocean"]))
    key = core.keys.create(LIBRARY, Role.ADMIN)[1]
    client = client_of(core, key)
    conversation = client.post("chat", json={"question": "How do honey bees dance?"}).headers["x-conversation-id"]
    client.post("chat", json={"question": "Why does sourdough rise?", "conversation_id": conversation})
    client.post("corrections", json={"find": "flowers", "replace": "blossoms"}).raise_for_status()
    paths = ["sources", "corrections", "conversations", f"conversations/{conversation}/messages"]
    for source in client.get("sources").json()["sources"]:
        if source["status"] == "ready":
            client.get(f"sources/{source['id']}/mindmap").raise_for_status()
            paths.append(f"sources/{source['id']}/{'pages/2' if source['page_count'] else 'transcript'}")
    return {"key": key, "responses": {path: lasting(client.get(path).raise_for_status().json()) for path in paths}}


def _keep(path, expected, files):
    with zipfile.ZipFile(path, "x", zipfile.ZIP_DEFLATED) as archive:
        for name, data in {"expected.json": json.dumps(expected, indent=1), **files}.items():
            archive.writestr(name, data)


def main(number):
    FORMATS.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        scratch, home = Path(folder), Path(folder, "home")
        expected = _fill(open_core(home=home), scratch)
        (home / "reserve").unlink()  # Random ballast, larger than all the rest.
        files = {file.relative_to(scratch).as_posix(): file.read_bytes() for file in home.rglob("*") if file.is_file()}
        _keep(FORMATS / f"laptop-{number}.zip", expected, files)

        with AwsServer() as aws, proxied() as search, aws_core(aws, search.url) as core:
            expected = _fill(core, scratch)
            items = aws.client("dynamodb").scan(TableName=core.resources.table)["Items"]
            files = {f"s3/{blob.key}": core.blobs.get(blob.key) for blob in core.blobs.list("")}
            files["dynamodb.json"] = json.dumps(items, indent=1)
            _keep(FORMATS / f"aws-{number}.zip", expected, files)


if __name__ == "__main__":
    main(sys.argv[1])
