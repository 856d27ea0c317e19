import os

import av
import pytest

from tests.support.captions import BEES, write_vtt
from tests.support.media import SAMPLE
from tests.support.office import saved, slides, word_file
from tests.support.server import vidcite, vidcite_json
from vidcite import Library


def test_real_speech_is_added_asked_and_clipped(tmp_path):
    assert "Added tides (video, 00:4" in vidcite("add", SAMPLE).stdout
    cited = vidcite_json("ask", "Where are the highest tides?")["citations"][0]
    assert "Canada" in cited["quote"]
    assert cited["timestamp_range"]["start_time"] == pytest.approx(34.6, abs=0.3)

    assert vidcite_json("ask", "When do spring tides happen?")["answer"].startswith("Spring tides happen when")

    clip = vidcite_json("clip", "tides.mp4", "0:15", "19", cwd=tmp_path)
    assert clip["modality"] == "video"
    with av.open(clip["path"]) as saved:
        assert saved.duration / av.time_base == pytest.approx(4, abs=0.2)
    assert vidcite_json("clip", "tides", "15", "19", "-o", tmp_path / "a.mp3")["modality"] == "audio"


def test_word_and_powerpoint_files_are_added_and_cited_by_heading_and_slide(tmp_path):
    (folder := tmp_path / "week 3").mkdir()
    (folder / "handout.docx").write_bytes(word_file("# Tides", "The moon pulls.", "# Ports", "Dover dries out."))
    (folder / "deck.pptx").write_bytes(saved(slides(("Tides", "Twice a day."), ("Ferries", "They leave from Dover."))))
    (folder / "sync.docx").write_bytes(word_file("Ann Lee   0:03\nHello.", "Bob Ray   0:12\nI am in Dover."))
    (folder / "~$andout.docx").write_bytes(b"Word's lock file")
    kinds = {each["title"]: each["kind"] for each in vidcite_json("add", folder)["sources"]}
    assert kinds == {"deck": "document", "handout": "document", "sync": "transcript"}
    places = {each.title: each.place for each in Library().mentions("Dover")}
    assert (places["deck"], places["handout"], places["sync"][:5]) == ("slide 2", "§ Ports", "00:12")


def test_add_goes_on_past_a_bad_file_and_exits_non_zero(tmp_path):
    done = vidcite("add", tmp_path / "missing.mp4", write_vtt(tmp_path / "bees.vtt", *BEES))
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "No such file" in done.stderr
    assert "Added bees" in done.stdout


def test_titles_and_file_names_print_as_text(tmp_path):
    write_vtt(tmp_path / "talks" / os.fsdecode(b"caf\xe9.vtt"), *BEES)
    assert vidcite("add", tmp_path / "talks", "--title", "[red]:smile: \x1b[2J[/]").returncode == 0
    listing = vidcite("list").stdout
    assert "[red]:smile: [2J[/]" in listing


def test_a_source_is_read_reindexed_and_removed(tmp_path):
    (source,) = vidcite_json("add", write_vtt(tmp_path / "bees.vtt", *BEES), "--library", "club")["sources"]
    assert vidcite("transcript", source["id"][:8], "--library", "club").stdout.startswith(f"[00:00] {BEES[0]}")
    assert vidcite_json("reindex", "--library", "club")["sources"] == 1
    assert vidcite_json("remove", "BEES", "--library", "club") == {"removed": [source["id"]]}


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["transcript", "nothing"], {}, "no source named 'nothing'"),
        (["list", "--library", "../x"], {}, "can't name a library"),
        (["list"], {"VIDCITE_LINK_SECONDS": "soon"}, "VIDCITE_LINK_SECONDS"),
    ],
)
def test_bad_input_is_one_line(arguments, variables, cause):
    done = vidcite(*arguments, **variables)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert cause in done.stderr


def test_a_mistyped_library_tag_or_name_does_not_pass_for_a_no(tmp_path):
    Library().add(write_vtt(tmp_path / "honey bees.vtt", *BEES))
    assert "is empty" in vidcite("ask", "do", "bees", "dance", "--library", "other").stderr
    assert "No source passes" in vidcite("search", "bees", "--tag", "insects").stderr
    assert "Did you mean 'honey bees'?" in vidcite("transcript", "honey").stderr
