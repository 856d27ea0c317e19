"""Every use case, written once, in a module for each subject. `client/` has the same methods over HTTP.

The ways in import this package and `domain/`, and nothing between the two.
"""

from vidcite.bootstrap import Core
from vidcite.bootstrap.local import DEFAULT_PORT
from vidcite.ingest.sources.names import SOURCES as SOURCE_EXTENSIONS
from vidcite.ingest.sources.requests import AddRequest, Outcome, Watch
from vidcite.service.installation import Installation
from vidcite.service.library import Service

__all__ = ["DEFAULT_PORT", "SOURCE_EXTENSIONS", "AddRequest", "Core", "Installation", "Outcome", "Service", "Watch"]
