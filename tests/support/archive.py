"""Three invented meetings with named speakers, on three days."""

from datetime import UTC, datetime

from tests.support.captions import write_vtt

MEETINGS = {
    "Spring planning": (
        datetime(2025, 3, 4, tzinfo=UTC),
        """Mara Quill> Good morning, we start with the budget for the fair.
        Tom Reyes> The tents cost four hundred pounds.
        Ines Varga> The lighthouse lantern needs new glass before winter.
        Mara Quill> I think the posters should be blue.
        Tom Reyes> I think the posters should be yellow.
        Mara Quill> The rent is due on Friday.""",
    ),
    "Summer call": (
        datetime(2025, 7, 16, tzinfo=UTC),
        """Mara Quill> Welcome back to the planning of the fair.
        treyes> The tents cost six hundred pounds.
        Ines Varga> A glazier has seen the Lighthouse's lantern.
        Tom Reyes> Both lighthouses are closed on Sundays.
        Mara Quill> The storm in March cracked three panes.""",
    ),
    "Autumn review": (
        datetime(2025, 10, 2, tzinfo=UTC),
        """Tom Reyes> The tents cost nine hundred pounds.
        Mara Quill> The LIGHTHOUSE has opened again, and the lighthouse keeper is glad.
        Ines Varga> The annual report is due in March.""",
    ),
}


def add_meetings(library, folder):
    """The newest first, so that the order of adding is not the order of time."""
    for title, (day, text) in reversed(MEETINGS.items()):
        cues = [f"<v {line.strip().replace('> ', '>')}" for line in text.splitlines()]
        library.add(write_vtt(folder / f"{title}.vtt", *cues, seconds=6), recorded_at=day)
    return library
