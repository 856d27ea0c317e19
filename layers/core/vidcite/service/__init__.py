"""Every use case, written once, in a module for each subject.

The ways in import this package and `domain/`, and nothing between the two.
"""

from vidcite.bootstrap import Core
from vidcite.ingest.sources.names import SOURCES as SOURCE_EXTENSIONS
from vidcite.ingest.sources.requests import AddRequest, Outcome, Watch
from vidcite.service.base import DEFAULT_PORT
from vidcite.service.installation import Installation
from vidcite.service.library import SUBJECTS, Service

__all__ = [
    "DEFAULT_PORT",
    "SOURCE_EXTENSIONS",
    "SUBJECTS",
    "AddRequest",
    "Core",
    "Installation",
    "Outcome",
    "Service",
    "Watch",
]
