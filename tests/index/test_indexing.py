import gc
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.support.shelf import ENGLISH, LIBRARY, Shelf, embedder, quoted, spoken, written
from tests.support.talks import BICYCLE, PHYSICS
from vidcite.adapters.encoders.embedder import OnnxEmbedder
from vidcite.adapters.encoders.encoder import MODEL_FILES
from vidcite.adapters.hub import model_folder
from vidcite.domain.errors import ConflictError, UnavailableError
from vidcite.domain.evidence import Chapter, Evidence, Keyframe
from vidcite.domain.recipe import RECIPE
from vidcite.index.analysis import read_analysis


@pytest.fixture
def shelf(home):
    return Shelf(home)


@pytest.fixture(scope="module")
def other_model():
    """The same files under another name, which the library can't tell from another model."""
    return str(model_folder(ENGLISH, MODEL_FILES, ""))


def test_an_analysis_gives_back_the_evidence_that_went_in(shelf):
    pieces = {"keyframes": (Keyframe(0, 2, 'a "slide"\n\\', "A graph."),), "passages": written("Ünï\u200bcode 文")}
    rest = {"chapters": (Chapter(title="One", end_time=3),), "duration": 61.5, "language": "en"}
    source = shelf.add("all", spoken(*PHYSICS), **pieces, **rest)
    assert shelf.core.analyses.load(source.ref).evidence == Evidence(tuple(spoken(*PHYSICS)), **pieces, **rest)


def test_each_piece_of_a_moment_names_the_stored_chunk_that_holds_it_however_often_it_is_added(shelf):
    shelf.add("bicycle", spoken(*BICYCLE))
    source = shelf.add("bicycle", spoken(*BICYCLE))
    chunks = list(shelf.core.analyses.load(source.ref).chunks())
    assert " ".join(chunk.text for chunk in chunks) == " ".join(each.text for each in spoken(*BICYCLE))
    texts, moment = {chunk.id: chunk.text for chunk in chunks}, shelf.best("brakes")
    assert all(piece.text in texts[chunk_id] for piece, chunk_id in zip(moment.pieces, moment.chunk_ids, strict=True))


def test_discarding_spares_the_versions_to_keep(shelf):
    old = shelf.add("talk", spoken(*BICYCLE))
    new = shelf.add("talk", spoken(*PHYSICS), version="1-2")
    shelf.core.catalog.put(of_format_2 := f"{LIBRARY}/chunks/{old.id}", {f"{old.version}/0000000": "{}"})
    shelf.core.indexer.discard(LIBRARY, new.id, keep={new.version: (RECIPE, [""])})
    assert shelf.core.index.versions(LIBRARY) == {(new.id, new.version)}
    assert list(shelf.core.catalog.scan(of_format_2)) == []
    assert "15 kilograms" in quoted(shelf.best("How heavy is the pendulum?"))


def test_a_version_that_is_not_published_is_not_found(shelf):
    source = shelf.add("talk", spoken(*PHYSICS))
    pending = source.model_copy(update={"version": "1-2"}).ref
    shelf.core.indexer.prepare(pending, Evidence(tuple(spoken(*BICYCLE))))
    shelf.core.indexer.index(pending)
    assert {moment.source.version for moment in shelf.search("oil the chain")} == {source.version}


def test_a_search_follows_a_version_switched_meanwhile_and_skips_a_source_removed(shelf):
    old = shelf.add("talk", spoken(*BICYCLE))
    new = shelf.add("talk", spoken(*PHYSICS), version="1-2")
    shelf.core.blobs.delete([old.ref.analysis_key])
    assert shelf.best("pendulum", old).source.version == new.version
    shelf.core.sources.change(LIBRARY, old.id, lambda _: None)
    assert shelf.search("pendulum", old) == shelf.search("pendulum") == []


def test_another_model_is_refused_until_a_reindex_which_may_be_interrupted(shelf, home, other_model):
    physics = shelf.add("physics", spoken(*PHYSICS))
    shelf.add("bicycle", spoken(*BICYCLE))
    changed = Shelf(home, other_model)
    for attempt in (lambda: changed.search("oil"), lambda: changed.search("oil", physics), lambda: changed.add("new")):
        with pytest.raises(ConflictError, match="vidcite reindex"):
            attempt()

    def progress(stage, done):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        changed.core.indexer.rebuild(LIBRARY, progress)
    assert [Shelf(home).best(query).source.title for query in ("pendulum", "saddle")] == ["physics", "bicycle"]
    changed.core.indexer.rebuild(LIBRARY)
    assert [changed.best(query).source.title for query in ("pendulum", "saddle")] == ["physics", "bicycle"]


def test_reindex_restores_an_index_that_was_lost(shelf, home):
    shelf.add("physics", spoken(*PHYSICS))
    shutil.rmtree(home / "index")
    with pytest.raises(ConflictError, match="vidcite reindex"):
        shelf.search("pendulum")
    shelf.core.indexer.rebuild(LIBRARY)
    assert "pendulum" in quoted(shelf.best("pendulum"))


def test_texts_of_any_length_get_their_own_unit_vectors_in_order():
    texts = ["a red car", "", "a hot meal", "word " * 5000, "a red car"]
    together = embedder(ENGLISH).embed(texts)
    alone = np.concatenate([embedder(ENGLISH).embed([text]) for text in texts])
    assert (together * alone).sum(axis=1) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("files", [(), MODEL_FILES])
def test_a_folder_without_a_readable_model_is_refused_in_one_line(tmp_path, files):
    for name in files:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("cut short")
    with pytest.raises(UnavailableError, match="model") as refusal:
        OnnxEmbedder(str(tmp_path)).embed(["text"])
    assert "\n" not in str(refusal.value)


def test_a_model_that_cannot_be_downloaded_names_the_setting():
    with pytest.raises(UnavailableError, match="VIDCITE_EMBEDDING_MODEL"):
        OnnxEmbedder("nobody/no-such-model").embed(["text"])


def test_analyses_load_in_many_threads_while_the_collector_switches_between_them(shelf):
    ref = shelf.add("physics", spoken(*PHYSICS)).ref

    def load(depth):
        return load(depth - 1) if depth else read_analysis(shelf.core.blobs, ref)

    thresholds = gc.get_threshold()
    gc.callbacks.append(lambda *_: time.sleep(0.0001))
    gc.set_threshold(20, 10**6, 10**6)
    try:
        with ThreadPoolExecutor(8) as pool:
            loaded = list(pool.map(load, range(40)))
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.pop()
    assert {each.evidence for each in loaded} == {shelf.core.analyses.load(ref).evidence}
