"""A file's name is not its identity: no upload loses a source, or has one quoted for another's words."""

import time

import pytest

from tests.support.captions import BEES, BREAD, vtt, write_vtt
from tests.support.media import silence, write_recording
from tests.support.server import serving, settled, upload
from vidcite import ConflictError, InvalidInputError, Library
from vidcite.domain.evidence import Captions, Cue

HEARD = "The ferry leaves the harbour at noon on every day of the week."
NOTES = b"[00:00] Remember to ask about parking.\n[00:02] Book a table for lunch.\n[00:04] Buy postcards.\n"


class Speech:
    """Which words are heard is no concern of these tests."""

    def transcribe(self, sound, job, progress, vocabulary=()):
        return Captions((Cue(HEARD, 0, 3),))


def lasting_problems(client):
    """An old version is swept just after the new one is ready, and is a leftover until then."""
    deadline = time.monotonic() + 30
    while (problems := client.get("check").json()["problems"]) and time.monotonic() < deadline:
        time.sleep(0.05)
    return problems


@pytest.fixture
def client(home):
    with serving(home) as client:
        client.core.speech = Speech()
        yield client
        assert lasting_problems(client) == []


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    def make(seconds, name="sound.m4a"):
        write_recording(path := tmp_path_factory.mktemp("sound") / "sound.mp4", (), silence(seconds))
        return path.rename(path.with_name(name))

    return make


def drop(client, name, data, **details):
    return settled(client, upload(client, name, data, **details).raise_for_status().json()["id"])


def send(client, name, data, **request):
    started = client.post("sources", json={"name": name, "size": len(data), **request}).raise_for_status().json()
    client.put(started["parts"][0]["url"], content=data).raise_for_status()
    return started, {"name": name, "size": len(data), "upload_id": started["upload_id"]}


def complete(client, done):
    return settled(client, client.post("sources/complete", json=done).raise_for_status().json()["id"])


def words(client, source):
    return client.get(f"sources/{source['id']}/transcript?format=txt").text


def titles(client):
    return sorted(source["title"] for source in client.get("sources").json()["sources"])


def test_a_broken_recording_fails_alone(client, sound):
    transcript = drop(client, "standup.vtt", vtt(*BEES), title="Monday", tags=["team"])
    broken = drop(client, "standup.mp4", b"no recording")
    assert (broken["status"], client.get(f"sources/{transcript['id']}").json()) == ("failed", transcript)
    assert drop(client, "standup.vtt", vtt(*BREAD))["id"] == transcript["id"]
    assert drop(client, "standup.mp4", sound(5).read_bytes())["id"] == transcript["id"]
    assert titles(client) == ["Monday"]


def test_where_a_recording_is_found_broken_late_the_transcript_stays(client):
    client.core.is_recording = lambda key: True
    transcript = drop(client, "standup.vtt", vtt(*BEES), title="Monday")
    failed = drop(client, "standup.mp4", b"no recording")
    assert (failed["version"], failed["status"], bool(failed["error"])) == (transcript["version"], "ready", True)
    assert client.post(f"sources/{failed['id']}/dismiss").json() == transcript
    assert "yeast" in words(client, drop(client, "standup.vtt", vtt(*BREAD)))


def test_a_dismissed_replacement_leaves_the_library_whole(client):
    source = drop(client, "standup.vtt", vtt(*BEES))
    assert drop(client, "standup.vtt", b"WEBVTT\n")["error"]
    assert client.post(f"sources/{source['id']}/dismiss").json() == source
    assert lasting_problems(client) == []


def test_a_transcript_gains_its_sound_and_keeps_its_edits_and_citations(client, sound):
    transcript = drop(client, "talk.vtt", vtt(*BEES), title="Hives", tags=["nature"])
    conversation = client.post("chat", json={"question": "How do honey bees dance?"}).headers["x-conversation-id"]
    source = drop(client, "talk.m4a", sound(5).read_bytes())
    assert [source[field] for field in ("id", "title", "tags", "kind", "file_name", "captions_name")] == [
        *(transcript["id"], "Hives", ["nature"], "audio", "talk.m4a", "talk.vtt")
    ]
    cited = client.get(f"conversations/{conversation}/messages").json()["messages"][-1]["citations"][0]
    assert (cited["source_state"], client.get(cited["source_urls"]["audio"]).status_code) == ("current", 200)
    for name in ("talk.vtt", "talk.m4a"):  # An event that is delivered again.
        assert client.core.intake.reconcile("default", name).pending is None


def test_old_captions_stay_only_with_a_recording_of_the_same_length(client, sound):
    drop(client, "audio.m4a", sound(5).read_bytes())
    drop(client, "audio.vtt", vtt(*BEES))
    assert "bees" in words(client, drop(client, "audio.m4a", sound(5.1).read_bytes()))
    other = drop(client, "audio.m4a", sound(9).read_bytes())
    assert (HEARD in words(client, other), other["captions_name"], len(other["notices"])) == (True, None, 1)
    assert client.core.intake.reconcile("default", "audio.vtt").pending is None
    assert "bees" in words(client, drop(client, "audio.vtt", vtt(*BEES)))


def test_captions_sent_along_with_a_new_recording_are_its_own(client, sound):
    drop(client, "audio.m4a", sound(5).read_bytes())
    _, recording = send(client, "audio.m4a", sound(9).read_bytes())
    drop(client, "audio.vtt", vtt(*BREAD))
    assert "yeast" in words(client, complete(client, recording))


def test_notes_with_times_are_a_source_of_their_own_but_a_correction_is_not(client, sound):
    recording = drop(client, "speech.m4a", sound(5).read_bytes())
    notes = drop(client, "speech.txt", NOTES)
    assert (notes["id"] != recording["id"], HEARD in words(client, recording)) == (True, True)
    client.delete(f"sources/{notes['id']}")
    corrected = drop(client, "speech.txt", vtt(HEARD.replace("noon", "nine")))
    assert (corrected["id"], "nine" in words(client, corrected)) == (recording["id"], True)


def test_a_taken_name_is_refused_kept_beside_or_replaced(client):
    first = drop(client, "notes.txt", b"Bring a veil.")
    assert client.post("sources", json={"name": "notes.txt", "size": 9, "on_conflict": "refuse"}).status_code == 409
    both = [send(client, "notes.txt", text, on_conflict="keep_both") for text in (b"Bring gloves.", b"Bring smoke.")]
    assert [started["name"] for started, _ in both] == ["notes (2).txt", "notes (3).txt"]
    assert [complete(client, done)["title"] for _, done in both] == ["notes (2)", "notes (3)"]
    assert client.get(f"sources/{first['id']}").json()["version"] == first["version"]
    assert drop(client, "notes.txt", b"Bring boots.")["id"] == first["id"]


def test_a_recording_goes_on_without_captions_that_cannot_be_read(client, sound):
    _, recording = send(client, "talk.m4a", sound(5).read_bytes())
    drop(client, "talk.vtt", b"WEBVTT\n")
    source = complete(client, recording)
    assert source["status"] == "failed"
    client.delete(f"sources/{source['id']}/captions").raise_for_status()
    assert (settled(client, source["id"])["status"], HEARD in words(client, source)) == ("ready", True)
    assert client.core.intake.reconcile("default", "talk.vtt").pending is None


@pytest.mark.parametrize("remote", [False, True])
def test_a_sources_file_and_captions_are_changed_and_detached(client, sound, tmp_path, monkeypatch, remote):
    monkeypatch.setattr("vidcite.bootstrap.LocalCore.speech", Speech())
    library = Library(url=client.root) if remote else Library()
    (source,) = library.add(path := write_vtt(tmp_path / "talk.vtt", *BEES), title="Mine")

    def state(changed):
        assert (changed.id, changed.title) == (source.id, "Mine")
        return changed.kind, changed.file_name, changed.captions_name, library.transcript(source)[0].text

    assert state(library.attach(source, sound(5, "other.m4a"))) == ("audio", "other.m4a", "talk.vtt", BEES[0])
    assert state(library.detach(source, "captions")) == ("audio", "other.m4a", None, HEARD)
    with pytest.raises(ConflictError, match="no caption file"):
        library.detach(source, "file")
    fixed = write_vtt(tmp_path / "fixed.vtt", *BREAD)
    with pytest.raises(InvalidInputError, match="would be lost"):
        library.attach(source, fixed)
    assert state(library.attach(source, fixed, "captions")) == ("audio", "other.m4a", "fixed.vtt", BREAD[0])
    assert state(library.detach(source, "file")) == ("transcript", "fixed.vtt", None, BREAD[0])
    assert library.add(path)[0].id != source.id


def test_adding_a_folder_again_repeats_no_file_that_was_attached_or_replaced(sound, tmp_path):
    library, folder = Library(), write_vtt(tmp_path / "talks/talk.vtt", *BEES).parent
    (source,) = library.add(folder)
    library.attach(source, sound(5).rename(folder / "better.m4a"))
    library.attach(source, write_vtt(folder / "draft.vtt", HEARD), "captions")
    source = library.attach(source, write_vtt(folder / "fixed.vtt", *BREAD), "captions")
    library.add(folder)
    assert [(each.id, each.version) for each in library.sources()] == [(source.id, source.version)]


def test_a_file_stands_for_its_source_until_an_attached_one_is_ready(client, home):
    def attach(data):
        return complete(client, send(client, "new.vtt", data, source_id=source["id"], role="file")[1])

    source, uploaded = drop(client, "talk.vtt", vtt(*BEES)), home / "blobs/uploads/default/talk.vtt"
    assert (bool(attach(b"WEBVTT\n")["error"]), uploaded.exists()) == (True, True)
    assert client.post(f"sources/{source['id']}/dismiss").json() == source
    assert drop(client, "talk.vtt", vtt(HEARD))["id"] == source["id"]
    assert attach(vtt(*BREAD))["file_name"] == "new.vtt"
    assert drop(client, "talk.vtt", vtt(*BEES))["id"] != source["id"]


def test_files_on_this_computer_follow_the_same_rules(sound, tmp_path, monkeypatch):
    monkeypatch.setattr("vidcite.bootstrap.LocalCore.speech", Speech())
    library, recording = Library(), tmp_path / "talk.m4a"
    (transcript,) = library.add(write_vtt(tmp_path / "talk.vtt", *BEES), title="Hives")
    (source,) = library.add(sound(5).rename(recording))
    assert (source.id, source.title, source.captions_name) == (transcript.id, "Hives", "talk.vtt")
    (source,) = library.add(sound(9).replace(recording))
    assert (library.transcript(source)[0].text, library.add(recording)[0].version) == (HEARD, source.version)
    (tmp_path / "talk.vtt").unlink()
    (tmp_path / "talk.txt").write_bytes(NOTES)
    assert library.add(tmp_path / "talk.txt")[0].id != source.id
    assert library.add(recording)[0].version == source.version


def test_a_finished_upload_takes_no_more_parts(client):
    started, done = send(client, "bees.vtt", vtt(*BEES))
    source = complete(client, done)
    assert client.put(started["parts"][0]["url"], content=vtt(*BEES).upper()).status_code == 404
    assert client.post("sources/complete", json=done).status_code == 404
    assert BEES[0] in words(client, source)


@pytest.mark.parametrize(("name", "mebibytes"), [("a.pdf", 513), ("a.vtt", 65), ("a.txt", 65), ("a.md", 17)])
def test_an_upload_past_its_limit_is_refused_at_the_start(client, name, mebibytes):
    assert client.post("sources", json={"name": name, "size": mebibytes << 20}).status_code == 413


def test_a_word_file_may_be_as_large_as_any_document(client):
    assert client.post("sources", json={"name": "a.docx", "size": 512 << 20}).is_success


@pytest.mark.parametrize("names", [("a.md", "a.md/b.md"), ("a.md/b.md", "a.md")])
def test_one_name_may_be_a_file_and_a_folder(client, home, names):
    sources = [drop(client, name, f"This is {name}.".encode()) for name in names]
    assert ([source["status"] for source in sources], titles(client)) == (["ready"] * 2, ["a", "b"])
    client.delete(f"sources/{sources[0]['id']}")
    assert drop(client, names[1], b"It has changed.")["id"] == sources[1]["id"]
    client.delete(f"sources/{sources[1]['id']}")
    assert not [path for path in (home / "blobs").rglob("*") if path.is_file()]
