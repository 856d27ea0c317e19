"""Damage is named, and whatever can be derived is rebuilt: by a reader, by `add`, by `reindex` or by a check."""

import os
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tests.release.keep_format import FORMATS, LIBRARY
from tests.support.captions import BEES, BREAD, write_vtt
from tests.support.podcast import hosted
from tests.support.server import vidcite
from vidcite import Library, StorageError
from vidcite.bootstrap import open_core
from vidcite.domain.errors import DamagedError
from vidcite.service import Installation


@pytest.fixture
def library(tmp_path):
    (tmp_path / "tides.md").write_text("The Moon pulls the sea.")
    (library := Library()).add(write_vtt(tmp_path / "bees.vtt", *BEES), title="Hives", tags=["nature"])
    library.add(tmp_path / "tides.md")
    return library


def finds_all(library):
    return [library.search(query)[0].title for query in ("queen eggs", "Moon")] == ["Hives", "tides"]


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def kinds(report):
    return {(problem.kind, problem.repaired) for problem in report.problems}


@pytest.mark.parametrize("harm", [halve, lambda path: path.unlink()], ids=["halved", "deleted"])
def test_any_result_is_rebuilt_from_what_remains(library, home, harm):
    for name in ("analysis.npz", "transcript.json", "0.json", "identity.json", "facts.json"):
        for path in list(home.rglob(name)):
            harm(path)
        assert kinds(library.check()) == {("result", False)}, name
        assert finds_all(Library()), name
        assert Library().transcript("Hives")[0].text == BEES[0]
        assert library.check(repair=True).ok, name
        assert library.check().problems == []


def test_a_source_with_too_little_left_fails_alone_and_by_name_until_it_is_added_again(library, home, tmp_path):
    tides = library.source("tides")
    for name in ("analysis.npz", "0.json", "original.md"):
        next(home.glob(f"blobs/sources/*/{tides.id}/**/{name}")).unlink()
    assert Library().search("Moon or bees")[0].title == "Hives"
    with pytest.raises(DamagedError, match="'tides' is damaged"):
        (core := open_core()).analyses.load(core.sources.get("default", tides.id).ref)
    assert library.source("tides").status == "failed"
    assert kinds(library.check(repair=True)) == {("result", False), ("original", False)}
    assert library.add(tmp_path / "tides.md")[0].status == "ready"
    assert (finds_all(library), library.check().problems) == (True, [])


def test_a_lost_or_damaged_index_is_rebuilt_by_adding_or_by_a_check(library, home, tmp_path):
    shutil.rmtree(home / "index")
    library.add(write_vtt(tmp_path / "bread.vtt", *BREAD))
    assert finds_all(library)
    for path in (home / "index").glob("*.sqlite"):
        halve(path)
    assert kinds(library.check(repair=True)) == {("index", True)}
    assert finds_all(library)


@pytest.mark.parametrize(("harm", "cause"), [(halve, "damaged"), (lambda path: path.unlink(), "missing")])
def test_a_lost_catalog_is_named_and_every_library_is_restored(library, home, tmp_path, harm, cause):
    Library("other").add(write_vtt(tmp_path / "bread.vtt", *BREAD))
    library.remove(library.add(tmp_path / "bread.vtt")[0])
    library.reindex()
    before = [(source.id, source.title, source.tags) for source in library.sources()]
    harm(home / "catalog.sqlite")
    with pytest.raises(StorageError, match=f"is {cause}. Run `vidcite check --repair`"):
        Library().sources()
    assert Library().check(repair=True).ok
    assert [(source.id, source.title, source.tags) for source in Library().sources()] == before
    assert (finds_all(Library()), Library("other").search("yeast")[0].title) == (True, "bread")


def test_a_lost_catalog_costs_no_followed_folder_or_waiting_correction(library, home, tmp_path):
    write_vtt(tmp_path / "shelf/bread.vtt", *BREAD)
    library.add(tmp_path / "shelf")
    library.correct("Bako", "Beiko")
    library.undo(library.correct("call", "meeting").id)
    (home / "catalog.sqlite").unlink()
    assert Library().check(repair=True).ok
    write_vtt(tmp_path / "shelf/call.vtt", "Bako opens the call.")
    Library().sync()
    assert (Library().transcript("call")[0].text, Library().check().problems) == ("Beiko opens the call.", [])


@pytest.mark.parametrize("has_key", [True, False])
@pytest.mark.parametrize("has_sources", [True, False])
def test_a_lost_catalog_leaves_keys_as_required_as_they_were(home, tmp_path, has_key, has_sources):
    Library().add(write_vtt(tmp_path / "bees.vtt", *BEES)) if has_sources else Library().sources()
    if has_key:
        open_core().keys.create("default", "admin")
    (home / "catalog.sqlite").unlink()

    def lets_in():
        with suppress(StorageError):
            return not Installation.on_this_computer().requires_keys()
        return False

    assert lets_in() == (not has_key and not has_sources)
    report = Library().check(repair=True)
    assert (report.ok, lets_in()) == (True, not has_key)
    assert any("still requires keys" in problem.message for problem in report.problems) == (has_key and has_sources)
    Installation.on_this_computer().stop_requiring_keys()
    assert lets_in()


def test_an_original_that_changed_but_kept_its_size_is_named_until_it_is_added_again(library, home, tmp_path):
    original = next(home.rglob("original.md"))
    written = original.stat()
    original.write_text("The Moon pulls the SEA.")
    os.utime(original, ns=(written.st_atime_ns, written.st_mtime_ns))
    (problem,) = library.check(repair=True).problems
    assert (problem.kind, problem.repaired, "'tides'" in problem.message) == ("original", False, True)
    library.add(tmp_path / "tides.md")
    assert library.check().problems == []


def test_a_download_that_changed_but_kept_its_size_is_named(home):
    with hosted() as site:
        site.publish(2)
        (library := Library()).add(site.feed)
    assert library.check().problems == []
    original = next(home.rglob("original.*"))
    original.write_bytes(original.read_bytes()[::-1])
    assert kinds(library.check()) == {("original", False)}


def test_the_command_exits_with_1_until_all_is_well(library, home):
    halve(next(home.rglob("0.json")))
    found, repaired = vidcite("check"), vidcite("check", "--repair")
    assert (found.returncode, "part 1 of 'tides'" in found.stdout, repaired.returncode) == (1, True, 0)
    assert "can't be read. This is now repaired." in " ".join(repaired.stdout.split())


def test_what_is_added_beside_a_reindex_is_found(library, tmp_path):
    for number in range(12):
        (tmp_path / f"{number}.txt").write_text(f"The code is {number}x{number}.")
    with ThreadPoolExecutor(1) as pool:
        adding = pool.submit(Library().add, *tmp_path.glob("*.txt"))
        while not adding.done():
            library.reindex(progress=lambda *_: finds_all(library) or pytest.fail("The old index did not answer."))
    assert (len(adding.result()), library.check().problems) == (12, [])


def test_a_reader_sees_a_source_that_was_removed_and_added_with_other_settings(library, tmp_path, monkeypatch):
    assert library.search("Moon")[0].quote == "The Moon pulls the sea."
    Library().remove("tides")
    monkeypatch.setattr("vidcite.ingest.documents.formats.decode", lambda data: "The Moon lifts the sea.")
    Library().add(tmp_path / "tides.md")
    assert library.search("Moon")[0].quote == "The Moon lifts the sea."


def test_a_removal_on_a_full_disk_frees_the_reserve_or_changes_nothing(library, home, monkeypatch):
    core = open_core()
    put, source = core.catalog.put, core.sources.named("default", "tides")

    def full_while(is_full):
        def write(*arguments):
            if is_full():
                raise StorageError("The disk is full.")
            put(*arguments)

        monkeypatch.setattr(core.catalog, "put", write)

    full_while(lambda: True)
    with pytest.raises(StorageError):
        core.versions.remove(source.library, source.id)
    assert (finds_all(Library()), library.check().problems) == (True, [])
    full_while((home / "reserve").exists)
    core.versions.remove(source.library, source.id)
    assert not list(home.glob(f"blobs/sources/*/{source.id}"))


@pytest.fixture
def released(tmp_path):
    with zipfile.ZipFile(FORMATS / "laptop-1.zip") as archive:
        archive.extractall(tmp_path)
    return Library(LIBRARY)


@pytest.mark.parametrize("upgrade", [lambda: Library(LIBRARY).reindex(), lambda: open_core().upkeep.mend()])
def test_a_library_of_the_first_release_is_sound_and_gains_from_newer_sentences(released, monkeypatch, upgrade):
    from vidcite.ingest import sentences

    report, make = released.check(), sentences.make_sentences
    assert (report.problems, report.outdated) == ([], 3)
    monkeypatch.setattr(sentences, "make_sentences", lambda cues, *rest: make(cues[-1:], *rest))
    assert BEES[0] in released.search("where the flowers are", sources=["bees"])[0].quote
    upgrade()
    report = released.check()
    assert (report.problems, report.outdated) == ([], 0)
    assert [sentence.text for sentence in released.transcript("bees")] == [BEES[1]]
    assert BEES[0] not in " ".join(found.quote for found in released.search("honey bees dance"))
    assert released.mindmap("bees").label


def test_a_library_of_the_first_release_is_restored_without_manifests(released, home):
    assert "vidcite reindex" in vidcite("list", "--library", LIBRARY).stderr
    (home / "catalog.sqlite").unlink()
    assert Library(LIBRARY).check(repair=True).ok
    assert Library(LIBRARY).search("Why does sourdough rise?")[0].title == "bread"
    assert Installation.on_this_computer().requires_keys()
