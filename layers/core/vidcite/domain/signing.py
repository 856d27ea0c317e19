"""Our own expiring links: an HMAC over a path and its query."""

import hashlib
import hmac
import math
import time
from collections.abc import Callable, Mapping
from urllib.parse import quote, urlencode

from vidcite.domain.errors import AccessDeniedError


class Signer:
    def __init__(self, secret: Callable[[], str]) -> None:
        self._secret = secret

    def sign(self, path: str, seconds: int, query: Mapping[str, str] | None = None) -> str:
        signed = {**(query or {}), "expires": str(math.ceil(time.time()) + seconds)}
        return f"{quote(path)}?{urlencode({**signed, 'signature': self._signature(path, signed)})}"

    def verify(self, path: str, query: Mapping[str, str]) -> None:
        """`path` and `query` as a server hands them over, already decoded."""
        signed = {name: value for name, value in query.items() if name != "signature"}
        if not hmac.compare_digest(query.get("signature", "").encode(), self._signature(path, signed).encode()):
            raise AccessDeniedError("This link is not valid. Ask again, or reload the page, for a new one.")
        if int(signed["expires"]) < time.time():
            raise AccessDeniedError("This link has expired. Ask again, or reload the page, for a new one.")

    def _signature(self, path: str, query: Mapping[str, str]) -> str:
        message = f"{quote(path)}?{urlencode(sorted(query.items()))}"
        return hmac.new(self._secret().encode(), message.encode(), hashlib.sha256).hexdigest()[:32]


def absolute(base_url: str, link: str) -> str:
    """Unlike urljoin, this keeps the path under which a proxy serves the app."""
    return base_url.rstrip("/") + link if link.startswith("/") else link
