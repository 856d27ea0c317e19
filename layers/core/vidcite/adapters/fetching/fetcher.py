"""HTTP downloads that are bounded in size and time, and can be kept to public addresses."""

import socket
import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from email.message import Message
from typing import Any
from urllib.parse import unquote, urljoin
from urllib.request import getproxies, proxy_bypass

import certifi
import urllib3
from urllib3.util import Url, parse_url

from vidcite.adapters.fetching.addresses import is_public
from vidcite.domain.errors import InvalidInputError, LimitExceededError, TransientError, VidciteError
from vidcite.ports import WebResponse

# A podcast's link often passes through half a dozen analytics services.
_MAX_REDIRECTS = 12
_IDLE_SECONDS = 30
_BLOCK_BYTES = 2**18
_HEADERS = {"User-Agent": "vidcite", "Accept": "*/*", "Accept-Encoding": "gzip"}


class HttpFetcher:
    def __init__(self, is_public: Callable[[str], bool] = is_public) -> None:
        self._is_public = is_public

    @contextmanager
    def open(self, url: str, *, public_only: bool, seconds: float, max_bytes: int) -> Iterator[WebResponse]:
        transfer = _Transfer(self._is_public if public_only else None, seconds, max_bytes)
        try:
            yield transfer.get(url)
        finally:
            transfer.close()


class _Transfer:
    """One download. Its messages name only the host, since a private feed has its secret in the rest of the link."""

    def __init__(self, allowed: Callable[[str], bool] | None, seconds: float, max_bytes: int) -> None:
        self._allowed, self._seconds, self._max_bytes = allowed, seconds, max_bytes
        self._host = ""
        self._sockets: list[socket.socket] = []
        self._to_close: list[Any] = []
        self._expired = False
        # A timeout on each read never fires for a server that sends a byte now and then.
        self._watchdog = threading.Timer(seconds, self._expire)
        self._watchdog.daemon = True
        self._watchdog.start()

    def get(self, url: str) -> WebResponse:
        for _ in range(_MAX_REDIRECTS + 1):
            link = _parse(url)
            self._host = link.host or ""
            with self._errors():
                response = self._request(link)
            if not (location := response.get_redirect_location()):
                return self._accept(url, response)
            response.close()
            try:
                url = urljoin(url, location)
            except ValueError:
                raise InvalidInputError(f"{self._host} redirects to a broken link. Check it in a browser.") from None
        raise InvalidInputError(f"{self._host} redirects over {_MAX_REDIRECTS} times. Check the link in a browser.")

    def close(self) -> None:
        self._watchdog.cancel()
        for each in (*self._to_close, *self._sockets):
            each.close()

    def _request(self, link: Url) -> urllib3.BaseHTTPResponse:
        context = None
        if link.scheme == "https":
            context = ssl.create_default_context()
            context.load_verify_locations(certifi.where())  # Some builds of Python find none of the system's.
        # A proxy would resolve the name itself, past the check.
        proxy = None if self._allowed or proxy_bypass(self._host) else getproxies().get(link.scheme or "")
        if proxy:
            through = parse_url(proxy if "://" in proxy else f"http://{proxy}")
            login = urllib3.make_headers(proxy_basic_auth=through.auth and unquote(through.auth))
            manager: urllib3.PoolManager = urllib3.ProxyManager(through.url, proxy_headers=login, ssl_context=context)
        else:
            manager = urllib3.PoolManager(ssl_context=context)
        pools: dict[str, Any] = manager.pool_classes_by_scheme
        manager.pool_classes_by_scheme = {scheme: self._guarded(pool) for scheme, pool in pools.items()}
        response = manager.request(
            "GET",
            link._replace(auth=None, fragment=None).url,
            headers=_HEADERS | urllib3.make_headers(basic_auth=link.auth and unquote(link.auth)),
            timeout=_IDLE_SECONDS,
            retries=False,
            redirect=False,
            preload_content=False,
        )
        self._to_close.append(response)
        return response

    def _guarded(self, pool: Any) -> type:
        """urllib3's pool class, with connections that open their sockets through `_connect`."""
        opening = {"_new_conn": lambda connection: self._connect(connection.host, connection.port)}
        return type(pool.__name__, (pool,), {"ConnectionCls": type("Connection", (pool.ConnectionCls,), opening)})

    def _connect(self, host: str, port: int) -> socket.socket:
        """Connects to the very address that was checked, so that a second DNS answer can't differ (DNS rebinding)."""
        addresses = [str(found[4][0]) for found in socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)]
        if self._allowed and not all(map(self._allowed, addresses)):
            raise InvalidInputError(
                f"{host} is not a public address, and this server fetches from no other. Upload the file instead."
            )
        for address in addresses:
            self._check_time()
            with suppress(OSError):
                connected = socket.create_connection((address, port), min(_IDLE_SECONDS, self._seconds))
                self._sockets.append(connected.dup())  # TLS takes over the original.
                self._to_close.append(connected)
                self._check_time()
                return connected
        raise ConnectionError

    def _accept(self, url: str, response: urllib3.BaseHTTPResponse) -> WebResponse:
        if response.status in (408, 429) or response.status >= 500:
            raise TransientError(f"{self._host} answered with error {response.status}. Try again later.")
        if response.status != 200:
            remedy = "It needs a login: download the file and add that" if response.status in (401, 403) else None
            raise InvalidInputError(
                f"{self._host} answered with error {response.status}. {remedy or 'Check the link'}."
            )
        headers = Message()
        for name, value in response.headers.items():
            headers[name] = value
        size = getattr(response, "length_remaining", None)
        self._check_size(size or 0)
        return WebResponse(
            url=url,
            media_type=headers.get_content_type(),
            file_name=headers.get_filename(),
            size=size,
            validator=headers.get("ETag") or headers.get("Last-Modified") or "",
            blocks=self._blocks(response),
        )

    def _blocks(self, response: urllib3.BaseHTTPResponse) -> Iterator[bytes]:
        """Full blocks however the server cuts its chunks, since the first tells what the content is."""
        size = 0
        with self._errors():
            while block := response.read(_BLOCK_BYTES):
                self._check_size(size := size + len(block))
                yield block

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (urllib3.exceptions.HTTPError, OSError, UnicodeError) as error:
            self._check_time()
            raise self._failure(error) from None
        self._check_time()  # With no stated length, a connection that the watchdog shut looks like the file's end.

    def _failure(self, error: Exception) -> VidciteError:
        if isinstance(error, urllib3.exceptions.SSLError):
            return InvalidInputError(f"{self._host} has no valid certificate for a secure connection. Check the link.")
        return TransientError(f"{self._host} can't be reached, or broke off. Check the link and the connection.")

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            raise LimitExceededError(
                f"The download is over the limit of {self._max_bytes / 2**20:,.0f} MiB. Download it and add the file."
            )

    def _check_time(self) -> None:
        if self._expired:
            raise LimitExceededError(
                f"The download from {self._host} took over {self._seconds:g} s. Download it and add the file."
            )

    def _expire(self) -> None:
        self._expired = True
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)


def _parse(url: str) -> Url:
    with suppress(urllib3.exceptions.LocationParseError):
        if (link := parse_url(url.strip())).scheme in ("http", "https") and link.host:
            return link
    raise InvalidInputError("Only whole links that start with http:// or https:// are fetched. Check the link.")
