"""Serving the laptop home, with the background work that goes with it."""

import logging
import socket
import threading

import uvicorn

from vidcite.api.app import create_app
from vidcite.api.guards import is_loopback
from vidcite.bootstrap import LocalCore
from vidcite.domain.errors import InvalidInputError, VidciteError

logger = logging.getLogger(__name__)

_UPKEEP_SECONDS = 3600
_SHUTDOWN_SECONDS = 5


class LocalServer:
    """Listens from the moment that it is made. Port 0 takes a free one."""

    def __init__(self, core: LocalCore, host: str, port: int) -> None:
        if not core.keys.exist() and not is_loopback(host):
            raise InvalidInputError(
                f"Without keys the server binds to loopback only, not {host}. Make one with `vidcite keys create`."
            )
        try:
            self._socket = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            raise InvalidInputError(
                f"Can't listen on {host}:{port}: {error.strerror}. Choose another with --host or --port."
            ) from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.url = f"http://{f'[{shown}]' if ':' in shown else shown}:{self._socket.getsockname()[1]}/"
        self._core = core
        self._stopped = threading.Event()
        # No access log: it would hold signed links.
        config = uvicorn.Config(
            create_app(core),
            log_level="warning",
            access_log=False,
            ws="none",
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        threading.Thread(target=self._keep_up, daemon=True).start()
        try:
            with self._socket, self._core.announced(self.url):
                self._server.run([self._socket])
        finally:
            self._stopped.set()

    def stop(self) -> None:
        self._server.should_exit = True

    def _keep_up(self) -> None:
        for source in self._core.upkeep.unfinished():  # Uploads that the last server left.
            assert source.pending is not None
            self._core.runner.ingest(source.pending)
        while not self._stopped.is_set():
            try:
                self._core.upkeep.purge()
                self._core.upkeep.purge_parts()
            except VidciteError as error:
                logger.warning("%s", error)
            self._stopped.wait(_UPKEEP_SECONDS)
