"""Chapters and mind maps: made on first request, and stored with the version that they describe."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from pydantic import TypeAdapter

from vidcite.answers.asker import Asker
from vidcite.domain.answers import QueryResponse
from vidcite.domain.blob_keys import VersionRef
from vidcite.domain.errors import NotFoundError, StorageError, UnavailableError
from vidcite.domain.evidence import Chapter
from vidcite.domain.mindmap import MindmapNode, Outliner, check_shape
from vidcite.domain.sources import SourceRecord
from vidcite.index.analysis import Analyses, main_track
from vidcite.outline.chapters import chapters
from vidcite.outline.mindmap.branches import Branch
from vidcite.outline.mindmap.explaining import explaining_moments, explaining_question
from vidcite.outline.mindmap.extractive import extractive_map, keyless_root
from vidcite.outline.mindmap.nodes import (
    EMPTY_ROOT_ID,
    MapRef,
    as_nodes,
    branch_citations,
    empty_root,
    no_such_node,
    read_node_id,
)
from vidcite.outline.topics import Topics
from vidcite.playback.links import Linker
from vidcite.ports import Blobs, Catalog, Embedder, Runner
from vidcite.records.sources import SourceRecords

T = TypeVar("T")

_FORMAT = 1  # Part of each stored map's key: raise it to invalidate them all.
_CHAPTERS_NAME = "chapters2"  # Change it to invalidate only the chapters, and keep the maps that a model drew.
_BRANCH = TypeAdapter(Branch)
_CHAPTERS = TypeAdapter(list[Chapter])
_LEASE_SECONDS = 300  # Longer than one call to the model. A drawer that doesn't renew it in this time has died.
_FAILURE_SECONDS = 120  # How long the extractive map stands in before the model is tried again.


@dataclass(frozen=True)
class Maps:
    analyses: Analyses
    sources: SourceRecords
    blobs: Blobs
    catalog: Catalog
    embedder: Embedder
    asker: Asker
    linker: Linker
    outliner: Outliner | None
    runner: Runner

    def chapters(self, source: SourceRecord) -> list[Chapter]:
        analysis = self.analyses.load(source.ref)
        if main_track(analysis) is None:
            return chapters(analysis, self.embedder, source.title)
        key = _key(source.ref, _CHAPTERS_NAME, self.embedder.name)
        return self._kept(source.ref, key, _CHAPTERS, lambda: chapters(analysis, self.embedder, source.title))

    def get(self, source: SourceRecord, depth: int, max_branches: int, base_url: str, wait: bool) -> MindmapNode | None:
        """None while the model is drawing it, unless told to `wait`. If the model fails, the extractive map."""
        check_shape(depth, max_branches)
        analysis = self.analyses.load(source.ref)
        if (track := main_track(analysis)) is None:
            return empty_root(source)
        ref, root, notice = MapRef(source.ref, True, depth, max_branches), None, None
        if self.outliner and (root := self._stored(ref)) is None:
            if wait:
                self.draw(source.ref, depth, max_branches)
            elif not self._failure(ref):
                self._start_drawing(ref)
            if (root := self._stored(ref)) is None and not (notice := self._failure(ref)) and not wait:
                return None
        if root is None:
            ref = replace(ref, modelled=False)
            root = self._kept(
                source.ref,
                self._map_key(ref),
                _BRANCH,
                lambda: extractive_map(Topics(analysis, track, self.embedder), source.title, ref.shape),
            )
        citations = branch_citations(source, analysis, track, root)
        linked = self.linker.attach(source.library, list(citations.values()), base_url)
        nodes = as_nodes(ref, root, dict(zip(citations, linked, strict=True)), source.title, base_url)
        return nodes.model_copy(update={"notice": notice})

    def draw(self, version: VersionRef, depth: int, max_branches: int) -> None:
        """Has the model draw a map, and stores it or why there is none. Does nothing if the version is gone."""
        ref = MapRef(version, True, depth, max_branches)
        if self._stored(ref) or not (source := self._live(version)):
            return
        failure: str | None = "The map could not be drawn."
        try:
            self._put(version, self._map_key(ref), _BRANCH.dump_json(self._modelled(source, ref)))
            failure = None
        except UnavailableError as error:
            failure = str(error)
        finally:
            if failure:
                notice = json.dumps(f"{failure} This map was made from the chapters instead.")
                self.catalog.put(_partition(ref), {_record(ref, "failed"): notice}, time.time() + _FAILURE_SECONDS)
            self.catalog.delete(_partition(ref), [_record(ref, "drawing")])

    def explain(self, source: SourceRecord, node_id: str, base_url: str) -> QueryResponse:
        analysis = self.analyses.load(source.ref)
        if (track := main_track(analysis)) is None:
            if node_id != EMPTY_ROOT_ID:
                raise no_such_node()
            return self.asker.answer_from(source.library, source.title, [], base_url)
        ref, tag, path = read_node_id(source.ref, node_id)
        root = self._stored(ref)
        if root is None or ref.tag(root) != tag or (branch := dict(root.walk()).get(path)) is None:
            raise no_such_node()
        moments = explaining_moments(source, analysis, Topics(analysis, track, self.embedder), branch)
        return self.asker.answer_from(
            source.library, explaining_question(root, branch, source.title), moments, base_url
        )

    def _modelled(self, source: SourceRecord, ref: MapRef) -> Branch:
        from vidcite.outline.mindmap.modelled import modelled_map

        analysis = self.analyses.load(source.ref)
        if self.outliner is None or (track := main_track(analysis)) is None:
            raise UnavailableError("No model is set up to draw maps.")
        topics = Topics(analysis, track, self.embedder)

        def renew_lease() -> None:
            self.catalog.put(_partition(ref), {_record(ref, "drawing"): "1"}, time.time() + _LEASE_SECONDS)

        return modelled_map(topics, keyless_root(topics), self.outliner, source.title, ref.shape, renew_lease)

    def _start_drawing(self, ref: MapRef) -> None:
        """Only the first of many requests starts it. Later ones only read, so that polling never extends the lease."""
        partition, lease = _partition(ref), _record(ref, "drawing")
        if (
            self.catalog.get(partition, lease)
            or self.catalog.increment(partition, lease, time.time() + _LEASE_SECONDS) > 1
        ):
            return
        try:
            self.runner.draw_map(ref.version, ref.depth, ref.max_branches)
        except Exception:
            self.catalog.delete(partition, [lease])
            raise

    def _failure(self, ref: MapRef) -> str | None:
        record = self.catalog.get(_partition(ref), _record(ref, "failed"))
        return str(json.loads(record.body)) if record else None

    def _map_key(self, ref: MapRef) -> str:
        return _key(
            ref.version, ref.name, self.outliner.model if ref.modelled and self.outliner else self.embedder.name
        )

    def _stored(self, ref: MapRef) -> Branch | None:
        try:
            return _BRANCH.validate_json(self.blobs.get(self._map_key(ref)))
        except NotFoundError:
            return None

    def _kept(self, version: VersionRef, key: str, kind: TypeAdapter[T], make: Callable[[], T]) -> T:
        try:
            return kind.validate_json(self.blobs.get(key))
        except NotFoundError:
            made = make()
        with suppress(StorageError):  # A full disk is no reason to withhold it.
            self._put(version, key, kind.dump_json(made))
        return made

    def _put(self, version: VersionRef, key: str, data: bytes) -> None:
        self.blobs.put(key, data)
        if not self._live(version):  # It was replaced or removed meanwhile, and nothing else would delete this.
            self.blobs.delete([key])

    def _live(self, version: VersionRef) -> SourceRecord | None:
        source = self.sources.find(version.library, version.source_id)
        return source if source and source.version == version.version else None


def _key(version: VersionRef, name: str, model: str) -> str:
    return f"{version.folder}maps/{name}-{hashlib.sha256(f'{_FORMAT} {model}'.encode()).hexdigest()[:8]}.json"


def _partition(ref: MapRef) -> str:
    return f"{ref.version.library}/maps"


def _record(ref: MapRef, state: str) -> str:
    return f"{ref.version.source_id}/{ref.version.version}/{ref.name}/{state}"
