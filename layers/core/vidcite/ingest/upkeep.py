"""The hourly round that keeps every library tidy, whole and up to date, on the laptop and on AWS."""

import logging
import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from vidcite.domain.blob_keys import CLIPS, INBOX, PARTS
from vidcite.domain.errors import VidciteError
from vidcite.domain.sources import SourceRecord
from vidcite.ingest.checking import Checker
from vidcite.ingest.trash import Trash
from vidcite.ports import Blobs, Catalog
from vidcite.records.sources import SourceRecords
from vidcite.records.uploads import INBOX_DAYS

logger = logging.getLogger(__name__)

_HOURS = 24  # Each round reads the blobs of this share of the sources, so all are read once a day.


@dataclass(frozen=True)
class Upkeep:
    catalog: Catalog
    blobs: Blobs
    sources: SourceRecords
    trash: Trash
    checker: Checker
    clip_days: float

    def purge(self) -> dict[str, int]:
        """Deletes expired records, old clips, forgotten uploads and what has had its time in the trash. Counts them."""
        return {
            "records": self.catalog.purge_expired(),
            "clips": self._delete_older(CLIPS, self.clip_days),
            "uploads": self._delete_older(INBOX, INBOX_DAYS),
            "trash": sum(map(self.trash.expire, self.sources.libraries())),
        }

    def purge_parts(self) -> int:
        """Deletes the parts of uploads that were never finished. S3 does this by a lifecycle rule."""
        return self._delete_older(PARTS, 1)

    def mend(self, most_upgrades: int | None = None) -> dict[str, int]:
        """Checks and repairs. Counts the problems, and the outdated sources that were rebuilt or handed over."""
        hour, problems, upgrades = datetime.now(UTC).hour, 0, 0
        for library in self.sources.libraries():
            report = self.checker.check(library, repair=True, sample=lambda each: each.int % _HOURS == hour)
            problems += len(report.problems)
            for problem in report.problems:
                logger.warning("%s: %s%s", library, problem.message, " Repaired." * problem.repaired)
            outdated = self.checker.rebuilder.outdated(library)
            random.shuffle(outdated)  # So that sources which always fail don't use up every round.
            for source in outdated[: most_upgrades and most_upgrades - upgrades]:
                try:
                    self.checker.rebuilder.rebuild(source)
                    upgrades += 1
                except VidciteError as error:
                    logger.warning("%r could not be rebuilt: %s", source.title, error)
        return {"problems": problems, "upgrades": upgrades}

    def unfinished(self) -> Iterator[SourceRecord]:
        """The sources of every library that wait for, or are in, background processing."""
        for library in self.sources.libraries():
            yield from (s for s in self.sources.all(library) if s.pending and not s.pending.attended and not s.error)

    def _delete_older(self, prefix: str, days: float) -> int:
        oldest = datetime.now(UTC) - timedelta(days=days)
        keys = [blob.key for blob in self.blobs.list(prefix) if blob.modified_at < oldest]
        self.blobs.delete(keys)
        return len(keys)
