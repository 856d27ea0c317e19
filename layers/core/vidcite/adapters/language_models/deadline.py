"""A limit on a whole reply. An HTTP time-out limits only the silence between two bytes, so pings defeat it."""

import time
from collections.abc import Iterator
from typing import cast

import httpx2

from vidcite.domain.errors import UnavailableError


class Deadline:
    def __init__(self, seconds: float, message: str) -> None:
        self._end = time.monotonic() + seconds
        self._message = message

    def check(self) -> None:
        if time.monotonic() >= self._end:
            raise UnavailableError(self._message)

    def watch(self, response: httpx2.Response) -> None:
        """Has the deadline checked for each block of a body that is yet to be read."""
        response.stream = _Watched(cast(httpx2.SyncByteStream, response.stream), self)


class _Watched(httpx2.SyncByteStream):
    def __init__(self, body: httpx2.SyncByteStream, deadline: Deadline) -> None:
        self._body = body
        self._deadline = deadline

    def __iter__(self) -> Iterator[bytes]:
        for block in self._body:
            self._deadline.check()
            yield block

    def close(self) -> None:
        self._body.close()
