"""The hourly round that keeps every library whole and up to date, with nobody watching."""

import logging
import random
from dataclasses import dataclass
from datetime import UTC, datetime

from vidcite.domain.errors import VidciteError
from vidcite.ingest.checking import Checker

logger = logging.getLogger(__name__)

_HOURS = 24  # Each round reads the blobs of this share of the sources, so all are read once a day.


@dataclass(frozen=True)
class Mending:
    checker: Checker

    def run(self, most_upgrades: int | None = None) -> dict[str, int]:
        """Counts the problems found, and the outdated sources that were rebuilt or handed to the runner."""
        hour, problems, upgrades = datetime.now(UTC).hour, 0, 0
        for library in self.checker.sources.libraries():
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
