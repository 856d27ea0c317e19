"""A YouTube video becomes a source through its captions. The video itself is never downloaded."""

from collections.abc import Callable
from dataclasses import dataclass

from vidcite.domain.blob_keys import version_of
from vidcite.domain.evidence import Captions
from vidcite.domain.sources import Details, IngestJob, SourceRecord, source_id_for
from vidcite.domain.youtube import parse_video_id, watch_url
from vidcite.ingest.results import CUES
from vidcite.ingest.versions import Versions
from vidcite.ports import Blobs, YouTube


@dataclass(frozen=True)
class Fetched:
    video_id: str
    captions: Captions
    job: IngestJob


@dataclass(frozen=True)
class YouTubeIntake:
    youtube: Callable[[], YouTube]
    versions: Versions
    blobs: Blobs

    def fetch(self, library: str, url: str, given: Captions | None = None) -> Fetched:
        """Captions that the user gives stand in for YouTube's, as where it blocks the address."""
        video_id = parse_video_id(url)
        captions = given or self.youtube().captions(video_id)
        version = version_of(video_id, repr(captions.cues))
        job = IngestJob(library=library, source_id=source_id_for(library, f"youtube:{video_id}"), version=version)
        return Fetched(video_id, captions, job)

    def begin(self, fetched: Fetched, *, attended: bool = False, tags: tuple[str, ...] = ()) -> SourceRecord:
        job = fetched.job.model_copy(update={"attended": attended})
        source = self.versions.begin(
            job, f"youtube:{fetched.video_id}", title=fetched.captions.title or fetched.video_id, tags=tags
        )
        if source.pending:
            self.blobs.put(job.ref.captions_key, CUES.dump_json(fetched.captions))
        return self.versions.update_details(source, Details(youtube_url=watch_url(fetched.video_id)))
