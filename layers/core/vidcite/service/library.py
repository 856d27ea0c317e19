"""One library's use cases, for one caller."""

from vidcite.bootstrap import Core
from vidcite.domain.access import Caller
from vidcite.service.admin import Admin
from vidcite.service.asking import Asking
from vidcite.service.content import Content
from vidcite.service.conversations import Conversations
from vidcite.service.corrections import Corrections
from vidcite.service.excerpts import Excerpts
from vidcite.service.links import Links
from vidcite.service.maintenance import Maintenance
from vidcite.service.mentions import Mentions
from vidcite.service.outline import Outline
from vidcite.service.reels import Reels
from vidcite.service.sources import Sources
from vidcite.service.uploads import Uploads


class Service:
    """Cheap to make: a server makes one for each request."""

    def __init__(self, core: Core, caller: Caller, request_url: str | None = None) -> None:
        context = core, caller, request_url
        self.sources = Sources(*context)
        self.uploads = Uploads(*context)
        self.links = Links(*context)
        self.content = Content(*context)
        self.excerpts = Excerpts(*context)
        self.reels = Reels(*context)
        self.corrections = Corrections(*context)
        self.outline = Outline(*context)
        self.asking = Asking(*context)
        self.mentions = Mentions(*context)
        self.conversations = Conversations(*context)
        self.admin = Admin(*context)
        self.maintenance = Maintenance(*context)
