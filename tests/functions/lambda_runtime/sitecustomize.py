"""Loaded by each function's Python: allows loopback only, and lets a test's proxy stand in for YouTube."""

import os
import sys


def _guard(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo"):
        host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        if host != "127.0.0.1":
            raise RuntimeError(f"A function tried to reach {host}.")
    # Its uploader is native code, whose sockets no audit hook sees.
    if event == "import" and arguments[0] == "onnxruntime" and os.environ.get("ORT_DISABLE_TELEMETRY") != "1":
        raise RuntimeError("A function loaded ONNX Runtime with its telemetry on.")


sys.addaudithook(_guard)

if "VIDCITE_YOUTUBE_PROXY_SECRET" in os.environ:
    import httpx2

    _send = httpx2.HTTPTransport.handle_request

    def _straight_to_the_proxy(transport, request):
        if request.url.host != "www.youtube.com":
            return _send(transport, request)
        proxy = transport._pool._proxy_url
        url = request.url.copy_with(scheme="http", host=proxy.host.decode(), port=proxy.port)
        moved = httpx2.Request(request.method, url, headers=request.headers, stream=request.stream)
        return _send(httpx2.HTTPTransport(), moved)

    httpx2.HTTPTransport.handle_request = _straight_to_the_proxy
