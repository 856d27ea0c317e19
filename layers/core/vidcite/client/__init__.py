"""The methods of `service/`, over HTTP: for `vidcite serve` on another computer, or a deployment."""

from collections.abc import Callable

from vidcite.client.admin import Admin
from vidcite.client.asking import Asking
from vidcite.client.connection import Connection
from vidcite.client.content import Content
from vidcite.client.conversations import Conversations
from vidcite.client.corrections import Corrections
from vidcite.client.excerpts import Excerpts
from vidcite.client.links import Links
from vidcite.client.maintenance import Maintenance
from vidcite.client.mentions import Mentions
from vidcite.client.outline import Outline
from vidcite.client.reels import Reels
from vidcite.client.sources import Sources


class Client:
    def __init__(
        self, url: str, key: str | None, library: str, on_pause: Callable[[float], None] | None = None
    ) -> None:
        server = Connection(url, key, library, on_pause)
        self.sources = Sources(server)
        self.links = Links(server)
        self.content = Content(server)
        self.excerpts = Excerpts(server)
        self.reels = Reels(server)
        self.corrections = Corrections(server)
        self.outline = Outline(server)
        self.asking = Asking(server)
        self.mentions = Mentions(server)
        self.conversations = Conversations(server)
        self.admin = Admin(server)
        self.maintenance = Maintenance(server)
