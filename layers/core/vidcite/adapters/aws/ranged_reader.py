"""A seekable file over something that is read by range, such as a 10 GB video in S3."""

import io
import os
from collections.abc import Callable
from types import TracebackType
from typing import TYPE_CHECKING

from cachetools import LRUCache

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

# A request waits about 30 ms for its first byte, then brings about 80 MB a second. So one block costs little more
# than one byte, and a run of 8 MiB spends most of its time on the transfer.
BLOCK_BYTES = 256 * 2**10
_LONGEST_RUN = 32
_KEPT_BLOCKS = 4 * _LONGEST_RUN
# A demuxer that reads only the sound skips a second or so of video at a time, which is cheaper to read through.
_NEAR_BLOCKS = 4
# It may also alternate between tracks that lie far apart.
_FOLLOWED_RUNS = 4


class RangedReader(io.RawIOBase):
    """Fetches little after a jump, and twice as much each time that the reading carries on.

    `fetch(start, stop)` gives the bytes from `start` up to `stop`.
    """

    def __init__(self, size: int, fetch: Callable[[int, int], bytes]) -> None:
        self._size = size
        self._fetch = fetch
        self._position = 0
        self._blocks = LRUCache[int, bytes](_KEPT_BLOCKS)
        self._runs = LRUCache[int, int](_FOLLOWED_RUNS)  # The block after each recent run, and the run's length.
        self._failure: Exception | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}[whence]
        if position < 0:
            raise OSError("A position can't lie before the start of the file.")
        self._position = position
        return position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        target = memoryview(buffer).cast("B")
        wanted, done = min(len(target), max(0, self._size - self._position)), 0
        while done < wanted:
            number, offset = divmod(self._position + done, BLOCK_BYTES)
            piece = memoryview(self._block(number))[offset : offset + wanted - done]
            target[done : done + len(piece)] = piece
            done += len(piece)
        self._position += done
        return done

    def close(self) -> None:
        self._blocks.clear()
        super().close()

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.close()
        # FFmpeg and PDFium read through callbacks, and take a failed read for the file's end or for damage.
        if self._failure and self._failure is not error:
            raise self._failure

    def _block(self, number: int) -> bytes:
        if number not in self._blocks:
            carried_on = next((end for end in self._runs if 0 <= number - end <= _NEAR_BLOCKS), None)
            length = 1 if carried_on is None else min(2 * self._runs.pop(carried_on), _LONGEST_RUN)
            try:
                data = self._fetch(number * BLOCK_BYTES, min((number + length) * BLOCK_BYTES, self._size))
            except Exception as error:
                self._failure = error
                raise
            self._runs[number + length] = length
            for start in range(0, len(data), BLOCK_BYTES):
                self._blocks[number + start // BLOCK_BYTES] = data[start : start + BLOCK_BYTES]
        return self._blocks[number]
