import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from vidcite import Library


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "drive" / "notes").mkdir(parents=True)
    for name in ("tides", "bees"):
        (folder / f"{name}.md").write_text(f"This note is about {name}.")
    Library().add(folder)
    return folder


def changes(**options):
    return sorted((each.action, each.name) for each in Library().sync(**options))


def titles():
    return sorted(each.title for each in Library().sources())


def test_sync_adds_and_updates_and_only_prune_removes(folder):
    assert changes() == []
    (folder / "bread.md").write_text("Bread needs yeast.")
    (folder / "tides.md").write_text("This note is about tides and the moon.")
    (folder / "bees.md").unlink()
    assert changes() == [("added", "bread.md"), ("updated", "tides.md")]
    assert titles() == ["bees", "bread", "tides"]
    assert changes(prune=True) == [("removed", "bees")]


def test_a_moved_file_keeps_its_source_and_a_removed_source_stays_out(folder):
    (library := Library()).remove("bees")
    (before,) = library.sources()
    (folder / "sea").mkdir()
    (folder / "tides.md").rename(folder / "sea" / "tides.md")
    library.sync(prune=True)
    assert [each.id for each in library.sources()] == [before.id]


@pytest.mark.parametrize("leaves_a_mount_point", [False, True])
def test_an_unplugged_drive_removes_nothing(folder, tmp_path, leaves_a_mount_point):
    folder.parent.rename(tmp_path / "away")
    if leaves_a_mount_point:
        folder.mkdir(parents=True)
    assert changes(prune=True) == [("skipped", str(folder))]
    assert titles() == ["bees", "tides"]


def test_nor_does_a_drive_that_was_mounted_or_linked_inside_the_folder(folder, tmp_path, monkeypatch):
    for place in (folder / "usb", tmp_path / "disk"):
        place.mkdir()
        (place / f"{place.name}.md").write_text(f"Kept on {place.name}.")
    (folder / "disk.md").symlink_to(tmp_path / "disk" / "disk.md")
    with monkeypatch.context() as mounted:
        mounted.setattr("os.path.ismount", lambda path: Path(path).name == "usb")
        Library().sync()
    (folder / "usb" / "usb.md").unlink()
    shutil.rmtree(tmp_path / "disk")
    Library().sync(prune=True)
    assert titles() == ["bees", "disk", "tides", "usb"]


def test_watch_takes_each_file_as_it_comes(folder):
    (folder / "first.md").write_text("It was there before.")
    command = [sys.executable, "-m", "vidcite", "sync", "--watch", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as watching:
        try:
            assert json.loads(watching.stdout.readline())["name"] == "first.md"
            (folder / "second.md").write_text("It came later.")
            assert json.loads(watching.stdout.readline())["name"] == "second.md"
        finally:
            watching.kill()
