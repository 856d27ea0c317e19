"""A source's record as its blobs alone give it, for a catalog that has lost it."""

from contextlib import suppress
from pathlib import PurePosixPath
from uuid import UUID

from pydantic import ValidationError

from vidcite.domain.blob_keys import VersionRef, manifest_key, source_folder, upload_key
from vidcite.domain.errors import NotFoundError
from vidcite.domain.sources import SourceRecord, SourceStatus, source_id_for
from vidcite.ingest.results import Results
from vidcite.ingest.sources import names
from vidcite.ports import Blobs

_UNKNOWN_FILES = {"file_digest": None, "captions_digest": None}


def read_manifest(blobs: Blobs, library: str, source_id: UUID) -> SourceRecord | None:
    with suppress(NotFoundError, ValidationError):
        return SourceRecord.model_validate_json(blobs.get(manifest_key(library, source_id)))
    return None


def recorded_in_blobs(blobs: Blobs, library: str, source_id: UUID) -> SourceRecord | None:
    """From its manifest; or, as release 0.1.0 wrote none, from its newest whole version, without title or tags."""
    stored = {blob.key: blob for blob in blobs.list(source_folder(library, source_id))}
    manifest = read_manifest(blobs, library, source_id)
    if manifest and (manifest.is_pruned or any(key.startswith(manifest.ref.folder) for key in stored)):
        return manifest
    for blob in sorted(stored.values(), key=lambda each: each.modified_at, reverse=True):
        ref = VersionRef(library, source_id, PurePosixPath(blob.key).parent.name)
        facts = Results(blobs, ref).facts() if blob.key == ref.facts_key else None
        if facts and (facts.original_key or ref.captions_key) in stored:
            if manifest:
                return manifest.model_copy(update={**dict(facts), "version": ref.version, **_UNKNOWN_FILES})
            upload = _upload_name(blobs, library, source_id)
            name = PurePosixPath(upload).name if upload else None
            return SourceRecord(
                id=source_id,
                library=library,
                origin=f"upload:{upload}" if upload else f"restored:{source_id}",
                title=names.stem(name) if name else f"Restored {str(source_id)[:8]}",
                file_name=name,
                status=SourceStatus.READY,
                version=ref.version,
                added_at=blob.modified_at,
                updated_at=blob.modified_at,
                **dict(facts),
            )
    return None


def _upload_name(blobs: Blobs, library: str, source_id: UUID) -> str | None:
    root = upload_key(library, "")
    uploads = (blob.key.removeprefix(root) for blob in blobs.list(root))
    return next((name for name in uploads if source_id_for(library, f"upload:{name}") == source_id), None)
