import io
import threading

import av
import pytest

from tests.support.captions import BEES, BREAD, vtt, write_vtt
from tests.support.media import SAMPLE, SAMPLE_SCRIPT
from tests.support.server import serving, settled, upload
from vidcite import Library
from vidcite.domain.limits import MAX_FILE_BYTES


@pytest.fixture
def client(home):
    with serving(home) as client:
        yield client


def uploaded(client, name, data, **details):
    return settled(client, upload(client, name, data, **details).raise_for_status().json()["id"])


def titles(client, **params):
    return sorted(source["title"] for source in client.get("sources", params=params).json()["sources"])


def test_an_uploaded_video_answers_with_links_that_all_work(client, home):
    upload(client, "tides.vtt", SAMPLE_SCRIPT.read_bytes())
    source = uploaded(client, "tides.mp4", SAMPLE.read_bytes(), youtube_url="https://youtu.be/abcdefghijk?t=99")
    assert (source["status"], source["kind"], titles(client)) == ("ready", "video", ["tides"])
    assert client.get(source["media_url"]).content == SAMPLE.read_bytes()

    cited = client.post("query", json={"question": "When do spring tides happen?"}).json()["citations"][0]
    links, span = cited["source_urls"], cited["timestamp_range"]
    assert not (home / "blobs/clips").exists()
    assert links.pop("youtube") == "https://www.youtube.com/watch?v=abcdefghijk&t=23"
    fetched = {name: client.get(link).raise_for_status() for name, link in links.items()}
    assert {name: response.headers["content-type"] for name, response in fetched.items()} == {
        "transcript": "application/json",
        "audio": "audio/mpeg",
        "video": "video/mp4",
        "frame": "image/jpeg",
        "thumbnail": "image/jpeg",
    }
    assert fetched["transcript"].json()["sentences"][0]["words"][0]["text"] == "Spring"
    for name in ("audio", "video"):
        with av.open(io.BytesIO(fetched[name].content)) as clip:
            assert clip.duration / av.time_base == pytest.approx(span["end_time"] - span["start_time"], abs=0.2)
    assert client.get(links["video"], headers={"Range": "bytes=0-9"}).status_code == 206
    assert client.get(links["video"].replace("/23600-", "/0-")).status_code == 403

    slide = client.post("search", json={"query": "syzygy"}).json()["citations"][0]
    assert (slide["modality"], round(slide["timestamp_range"]["start_time"])) == ("frame", 23)
    assert client.get(slide["source_urls"]["frame"]).status_code == 200

    clip = client.get(f"sources/{source['id']}/clip", params={"start": 42.5, "end": 99, "kind": "audio"}).json()
    assert (clip["modality"], clip["timestamp_range"]["end_time"]) == ("audio", pytest.approx(source["duration"]))
    assert clip["quote"] == "Always check the tide table before you walk along the shore."
    assert client.get(f"sources/{source['id']}/clip", params={"start": 99, "end": 100}).status_code == 422

    corrected = uploaded(client, "tides.vtt", SAMPLE_SCRIPT.read_bytes().replace(b"Canada", b"Acadia"))
    assert (corrected["id"], titles(client)) == (source["id"], ["tides"])
    assert "Acadia" in client.get(f"sources/{source['id']}/transcript?format=txt").text

    client.delete(f"sources/{source['id']}").raise_for_status()
    assert not [path for path in (home / "blobs").rglob("*") if path.is_file()]


def test_the_same_upload_again_is_the_same_version(client):
    first = uploaded(client, "week 1/bées + co.vtt", vtt(*BEES))
    assert (first["title"], first["tags"]) == ("bées + co", ["week 1"])
    assert upload(client, "week 1/bées + co.vtt", vtt(*BEES)).json()["stage"] is None


def test_a_bad_upload_fails_with_its_reason_and_can_be_retried(client):
    source = uploaded(client, "talk.mp4", b"no recording at all")
    assert source["status"] == "failed"
    assert source["error"] in client.get(f"sources/{source['id']}/transcript").json()["detail"]
    assert client.post(f"sources/{source['id']}/retry").status_code == 202
    assert settled(client, source["id"])["error"] == source["error"]


def test_a_failed_replacement_leaves_the_old_version_answering(client):
    uploaded(client, "bees.vtt", vtt(*BEES))
    source = settled(client, upload(client, "bees.vtt", b"WEBVTT\n", on_conflict="replace").json()["id"])
    assert (source["status"], bool(source["error"])) == ("ready", True)
    assert client.post("query", json={"question": "How do honey bees dance?"}).json()["citations"]


def test_an_upload_that_a_stopped_server_left_is_finished_by_the_next(home):
    with serving(home) as client:
        client.core.runner._ingesting.submit = lambda task: None
        source = upload(client, "bees.vtt", vtt(*BEES)).json()
    with serving(home) as client:
        assert settled(client, source["id"])["status"] == "ready"


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({}, 422),
        ({"name": "../a.mp4", "size": 1}, 422),
        ({"name": "/a.mp4", "size": 1}, 422),
        ({"name": "a" * 300, "size": 1}, 422),
        ({"name": "a.mp4", "size": 0}, 422),
        ({"name": "a.mp4", "size": MAX_FILE_BYTES + 1}, 413),
        ({"url": "file:///a.mp4"}, 422),
    ],
)
def test_a_bad_request_to_add_is_a_problem(client, body, status):
    response = client.post("sources", json=body)
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")


def test_sources_page_and_filter(client, tmp_path):
    library = Library()
    library.add(write_vtt(tmp_path / "bees.vtt", *BEES), tags=["animals"], recorded_at="2020-05-01T23:00")
    library.add(write_vtt(tmp_path / "bread.vtt", *BREAD))
    first = client.get("sources", params={"limit": 1}).json()
    second = client.get("sources", params={"limit": 1, "cursor": first["next_cursor"]}).json()
    assert {first["sources"][0]["title"], second["sources"][0]["title"]} == {"bees", "bread"}
    assert second["next_cursor"] is None
    assert titles(client, tag="animals") == titles(client, recorded_to="2020-05-01") == ["bees"]
    assert titles(client, recorded_from="2020-05-02") == ["bread"]


def test_a_link_that_stalls_costs_only_its_own_citation(client, tmp_path, monkeypatch):
    (stuck,) = Library().add(write_vtt(tmp_path / "a.vtt", *BEES))
    Library().add(write_vtt(tmp_path / "b.vtt", *BEES, *BREAD))
    released, sign = threading.Event(), client.core.signer.sign
    monkeypatch.setattr(
        client.core.signer, "sign", lambda path, *rest: (str(stuck.id) in path and released.wait()) or sign(path, *rest)
    )
    found = client.post("search", json={"query": "honey bees"}).json()["citations"]
    released.set()
    assert {each["title"]: bool(each["source_urls"]) for each in found} == {"a": False, "b": True}


def test_a_documents_page_gives_its_stored_words(client):
    source = uploaded(client, "notes.md", b"# Hives\n\nBring a veil. Move slowly.")
    passages = client.get(f"sources/{source['id']}/pages/1").json()["passages"]
    assert [passage["text"] for passage in passages] == ["Hives", "Bring a veil.", "Move slowly."]
    assert client.get(f"sources/{source['id']}/pages/2").status_code == 404
