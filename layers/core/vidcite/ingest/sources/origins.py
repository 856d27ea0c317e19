"""Which source a file on this computer is: the one that was added from its path, or one whose file has moved there."""

from collections.abc import Iterable
from pathlib import Path
from uuid import UUID

from vidcite.domain.blob_keys import original_of
from vidcite.domain.sources import SourceRecord, source_id_for
from vidcite.ingest.sources.discovery import printable

_FILE = "file:"
CHOSEN = "chosen:"


def origin_of(path: Path) -> str:
    return _FILE + printable(path)


def path_of(source: SourceRecord) -> Path:
    """Of the file that it was last given."""
    pending = (source.pending and source.pending.origin) or ""
    return Path((pending if pending.startswith(_FILE) else source.origin).removeprefix(_FILE))


class Origins:
    """The sources of one library that came from files."""

    def __init__(self, library: str, sources: Iterable[SourceRecord]) -> None:
        self._library = library
        self._by_id: dict[UUID, SourceRecord] = {}
        self._by_origin: dict[str, UUID] = {}
        self._by_content: dict[str, set[UUID]] = {}
        self._ids: set[UUID] = set()
        self._by_choice: dict[str, SourceRecord] = {}
        for source in sources:
            left = (source.seen or "").split("-") if source.origin.startswith(CHOSEN) else ()
            self._by_choice |= dict.fromkeys([*left, *source.attached], source)
            if not source.origin.startswith("restored:"):  # Adding its file again gives it its name back.
                self._ids.add(source.id)
            if source.origin.startswith(_FILE):
                self.note(source)

    def note(self, source: SourceRecord) -> None:
        self.forget(source.id)
        self._ids.add(source.id)
        self._by_id[source.id], self._by_origin[source.origin] = source, source.id
        self._by_content.setdefault(original_of(source.version or ""), set()).add(source.id)

    def forget(self, source_id: UUID) -> None:
        if source := self._by_id.pop(source_id, None):
            self._by_origin.pop(source.origin, None)
            self._by_content[original_of(source.version or "")].discard(source_id)

    def at(self, path: Path) -> UUID | None:
        return self._by_origin.get(origin_of(path))

    def source_at(self, path: Path) -> SourceRecord | None:
        return self._by_id[known] if (known := self.at(path)) else None

    def chosen_for(self, version: str) -> SourceRecord | None:
        """The source that a file of this content was attached to, or was replaced in by `attach` or `detach`."""
        return self._by_choice.get(original_of(version))

    def id_for(self, path: Path, version: str) -> UUID:
        """A copy under another name, or with other captions, is a source of its own while both files exist."""
        if known := self.at(path):
            return known
        for source in map(self._by_id.__getitem__, self._by_content.get(original_of(version), ())):
            is_same = (source.file_name, source.seen or source.version) == (printable(path.name), version)
            if is_same or not path_of(source).exists():
                return source.id
        usual = source_id_for(self._library, origin_of(path))
        taken = usual in self._ids  # By a source whose file has since moved, or been changed for another.
        return source_id_for(self._library, f"{origin_of(path)}:{version}") if taken else usual
