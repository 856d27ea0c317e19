"""How long a stage will still take, from its recent speed.

Rich's own estimate suits steady progress. Whisper's comes in bursts, which with a large model are minutes apart.
"""

from collections import deque

# The speed is taken over this long, so that a download at the start is soon forgotten, and over this many reports.
_RECENT_SECONDS, _RECENT_REPORTS = 120, 12
_SHORTEST_SECONDS = 2


class TimeLeft:
    def __init__(self) -> None:
        self._reports: deque[tuple[float, float]] = deque()
        self._end: float | None = None

    def note(self, now: float, done: float) -> None:
        """`done` runs from 0 to 1."""
        reports = self._reports
        if reports and done <= reports[-1][1]:
            return
        reports.append((now, done))
        while len(reports) > _RECENT_REPORTS and now - reports[0][0] > _RECENT_SECONDS:
            reports.popleft()
        since, then = reports[0]
        known = now - since >= _SHORTEST_SECONDS and done < 1
        self._end = now + (now - since) * (1 - done) / (done - then) if known else None

    def at(self, now: float) -> float | None:
        """Seconds, counting down between reports. None until there is a speed, and once the stage is done."""
        return None if self._end is None else max(self._end - now, 1)
