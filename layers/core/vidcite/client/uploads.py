"""Sending files and links to a server. What the laptop would refuse is refused before a byte is sent."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from uuid import UUID

from vidcite.client.connection import Connection
from vidcite.domain.errors import InvalidInputError
from vidcite.domain.sources import Details, FileRole, Source, Upload
from vidcite.domain.youtube import parse_video_id
from vidcite.ingest.sources import names
from vidcite.ingest.sources.discovery import Candidate, printable
from vidcite.ingest.sources.identify import identify
from vidcite.ingest.sources.user_files import check_usable, read_captions_at, reading
from vidcite.ports import Progress, ignore

_BLOCK_BYTES = 2**20


@dataclass(frozen=True)
class Uploader:
    """`known` are the library's sources before anything is sent."""

    connection: Connection
    details: Details
    known: Sequence[Source]
    _taken: dict[str, Path] = field(default_factory=dict)

    def send_link(self, url: str, captions: Path | None) -> Source:
        if captions:  # The way in where YouTube blocks the server, so it must not be asked.
            read_captions_at(captions)
            upload = self._send(f"{parse_video_id(url)}.vtt", captions, ignore)
            details = {"title": printable(captions.stem), **_given(self.details), "youtube_url": url}
            return self.connection.call("POST", "sources/complete", Source, json=upload | details)
        return self.connection.call("POST", "sources", Source, json={"url": url, **_given(self.details)})

    def send_file(self, file: Candidate, captions: Path | None, progress: Progress) -> Source:
        with reading(file.path) as opened:
            identity = identify(opened, printable(file.path.name))
        folder = self._folder(file)
        name = folder + _segment(file.path.name)
        if (other := self._taken.setdefault(name, file.path)) != file.path:
            raise InvalidInputError(f"It would replace {printable(other)} as {name}. Add a folder that holds both.")
        files = {name: file.path}
        if captions := captions or next(iter(file.captions), None):
            if not identity.media:
                raise InvalidInputError("Captions belong to a video or audio file. Add them as a source of their own.")
            read_captions_at(captions)
            files = {folder + _captions_name(file): captions} | files
        # The server pairs them by name. The captions are completed first, so that no speech is recognised in vain,
        # but only once the recording has arrived too, so that they are never left on their own.
        *before, last = [
            self._send(name, path, ignore if path == captions else progress) for name, path in files.items()
        ]
        for upload in before:
            self.connection.call("POST", "sources/complete", Source, json=upload)
        return self.connection.call("POST", "sources/complete", Source, json=last | _given(self.details))

    def send_to(self, source_id: UUID, role: FileRole, path: Path, progress: Progress) -> Source:
        check_usable(path, role)
        upload = self._send(_segment(path.name), path, progress, source_id=str(source_id), role=role)
        return self.connection.call("POST", "sources/complete", Source, json=upload)

    def _folder(self, file: Candidate) -> str:
        """A file's folders name it on the server, so one that was sent as part of a tree keeps its place there."""
        *above, name = map(_segment, file.path.parts[1:])
        for source in self.known:
            same = name == source.file_name or names.may_caption(name, source.file_name or "")
            if same and len(source.tags) > len(file.tags) and list(source.tags) == above[-len(source.tags) :]:
                return "".join(f"{tag}/" for tag in source.tags)
        return "".join(f"{_segment(tag)}/" for tag in file.tags)

    def _send(self, name: str, path: Path, progress: Progress, **target: str) -> dict[str, object]:
        """Sends the parts, and gives the request that completes the upload."""
        with reading(path) as file:
            size = file.seek(0, os.SEEK_END)

            def content(start: int, stop: int) -> Iterator[bytes]:
                file.seek(start)
                while (position := file.tell()) < stop:
                    if not (block := file.read(min(_BLOCK_BYTES, stop - position))):
                        raise InvalidInputError("The file changed while it was being uploaded. Add it again.")
                    yield block
                    progress("Uploading", file.tell() / size)

            request = {"name": name, "size": size, **target}
            upload, start = self.connection.call("POST", "sources", Upload, json=request), 0
            for part in upload.parts:
                self.connection.put_part(part.url, part.size, partial(content, start, start + part.size))
                start += part.size
        return {"name": name, "size": size, "upload_id": upload.upload_id}


def _given(details: Details) -> dict[str, object]:
    return details.model_dump(mode="json", exclude_none=True)


def _captions_name(recording: Candidate) -> str:
    """That of the captions beside it, which others thereby replace. The server tells the format by the content."""
    return _segment(recording.captions[0].name if recording.captions else f"{names.stem(recording.path.name)}.vtt")


def _segment(name: str) -> str:
    """A folder's or file's name as the server takes it: not hidden, and with no backslash or control character."""
    return "".join("_" if each < " " or each == "\\" else each for each in printable(name).lstrip(".")) or "_"
