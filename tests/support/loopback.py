"""A WSGI app served on loopback, by threads of this process."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass

from werkzeug.serving import WSGIRequestHandler, make_server


@dataclass(frozen=True)
class Sent:
    """A request as the product sent it."""

    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @classmethod
    def of(cls, request, *more):
        return cls(
            request.method, request.path, request.args.to_dict(), dict(request.headers), request.get_data(), *more
        )

    @property
    def json(self):
        return json.loads(self.body)


class _Quiet(WSGIRequestHandler):
    disable_nagle_algorithm = True

    def log(self, *arguments):
        pass


@contextmanager
def served(app, tls=None):
    """Gives the app's address."""
    server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=_Quiet, ssl_context=tls)
    thread = threading.Thread(target=server.serve_forever, args=[0.02], daemon=True)
    thread.start()
    try:
        yield f"{'https' if tls else 'http'}://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        thread.join()
