import io
import time

import pytest
from rich.console import Console

from vidcite.cli import terminal
from vidcite.cli.time_left import TimeLeft


def test_the_time_left_counts_down_between_bursts_of_progress():
    left = TimeLeft()
    left.note(0, 0.5)  # As after resuming.
    assert left.at(10) is None
    for now, done in (200, 0.55), (200.1, 0.6), (250, 0.6):
        left.note(now, done)
    assert (left.at(200), left.at(300), left.at(5000)) == pytest.approx((800, 700, 1), abs=1)
    left.note(900, 1)
    assert left.at(900) is None


def test_a_slow_start_is_forgotten():
    left = TimeLeft()
    left.note(0, 0)
    for step in range(1, 31):
        left.note(600 + 10 * step, step / 100)
    assert left.at(900) == pytest.approx(700)


def test_a_terminal_shows_it_beside_the_stage(monkeypatch):
    screen, now = io.StringIO(), [0]
    monkeypatch.setattr(terminal, "err", Console(file=screen, force_terminal=True, width=120, _environ={}))
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    with terminal.progress_bars() as watch:
        progress = watch("talk.mp4")
        progress("Transcribing", 0)
        now[0] = 30
        progress("Transcribing", 0.25)
    assert "talk.mp4: Transcribing" in screen.getvalue()
    assert "01:30 left" in screen.getvalue()
