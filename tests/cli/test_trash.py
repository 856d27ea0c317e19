import json

from typer.testing import CliRunner

from tests.support.captions import BEES, BREAD, write_vtt
from vidcite.cli import app


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_pruned_source_is_listed_restored_and_removed_beside_its_live_namesake(tmp_path):
    run("add", write_vtt(tmp_path / "talks/talk.vtt", *BEES).parent)
    write_vtt(tmp_path / "talks/talk.vtt", *BREAD)
    assert "Moved talk to the trash" in run("sync", "--prune")
    assert "talk (talk.vtt, pruned" in run("trash")
    assert (run("restore", "talk"), run("trash")) == ("Restored talk\n", "The trash is empty.\n")

    write_vtt(tmp_path / "talks/talk.vtt", *BEES)
    run("sync", "--prune")
    assert [each["title"] for each in json.loads(run("trash", "--json"))["trash"]] == ["talk (2)"]
    write_vtt(tmp_path / "talks/talk.vtt", *BREAD)
    run("sync", "--prune")
    assert run("remove", "talk") == "Removed talk\n"
    assert [each["title"] for each in json.loads(run("list", "--json"))["sources"]] == ["talk (2)"]


def test_an_update_says_where_the_earlier_version_is(tmp_path):
    assert "trash" not in run("add", write_vtt(tmp_path / "talk.vtt", *BEES))
    said = run("add", write_vtt(tmp_path / "talk.vtt", *BEES, "That is all."))
    assert "The earlier version of talk is in the trash." in " ".join(said.split())
    assert "talk (talk.vtt, replaced" in run("trash")
