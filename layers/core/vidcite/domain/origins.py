"""Web origins (RFC 6454), written as browsers send them."""

import re
from urllib.parse import urlsplit

from vidcite.domain.errors import InvalidInputError

_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9_.-]+|\[[0-9a-f:]+\]")


def origin_of(url: str) -> str | None:
    """None unless it is the address of a web page."""
    try:
        parts = urlsplit(url.strip())
        host, port = parts.hostname or "", parts.port
    except ValueError:
        return None
    host = f"[{host}]" if ":" in host else host
    if parts.scheme not in _DEFAULT_PORTS or not _HOST.fullmatch(host):
        return None
    return f"{parts.scheme}://{host}" + ("" if port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{port}")


def check_origin(typed: str) -> str:
    """A path is refused and not dropped, since whoever typed it expects the key to work only there."""
    if (origin := origin_of(typed)) is None:
        remedy = "Write a scheme and one host, as in https://example.org" if typed.isascii() else "Use its xn-- form"
        raise InvalidInputError(f"{typed[:200]!r} is not an origin. {remedy}.")
    if urlsplit(typed.strip()).path.strip("/"):
        raise InvalidInputError(
            f"Browsers tell a page's site but not its path, so a key works on all of {origin}. Give that."
        )
    return origin
