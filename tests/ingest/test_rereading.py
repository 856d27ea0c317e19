"""What an earlier release read wrongly is read again from the stored file, and its citations still open."""

from datetime import UTC, date

from tests.support.server import serving
from vidcite import Library
from vidcite.ingest import dates, steps
from vidcite.ingest.captions import layouts, tidying
from vidcite.ingest.sources import labels

WORDS = "The lighthouse lantern needs new glass.".split()
HIGHLIGHTED = "".join(
    f"{at + 1}\n00:01:05,{at}00 --> 00:01:05,{at + 1}00\n{' '.join(WORDS).replace(word, f'<u>{word}</u>')}\n\n"
    for at, word in enumerate(WORDS)
)
INTERVIEW = "I: Who taught you to fish? #00:00:03-2#\n\nB: My uncle taught me to catch crabs. #00:00:07-0#\n"
CHAT = (
    "10:02:11 Von Ann Lee an Alle:\n\tThe agenda is pinned. Read it first\n"
    "10:04:40 Von Bo Dijk an Ann Lee(Direktnachricht):\n\tthe ferry leaves at noon\n"
)


def test_reindex_reads_captions_texts_and_dates_again(tmp_path, home, monkeypatch):
    files = {"Harbour (2026-03-04 18_30 GMT-8).srt": HIGHLIGHTED, "interview.txt": INTERVIEW}
    library = Library()
    with monkeypatch.context() as earlier:
        earlier.setattr(steps, "RECIPE", 2)
        earlier.setattr(tidying, "without_repeats", list)
        earlier.setattr(layouts, "_from_hash_marks", list)
        earlier.setattr(labels, "date_in", lambda text: (found := dates.date_in(text)) and found.astimezone(UTC))
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        meeting, interview = (library.add(tmp_path / name)[0] for name in files)
    assert (len(library.transcript(meeting)), meeting.day, interview.kind) == (6, date(2026, 3, 5), "document")
    before = [library.search(query)[0] for query in ("lighthouse lantern", "uncle crabs")]

    library.reindex()

    assert [each.text for each in library.transcript(meeting)] == [" ".join(WORDS)]
    assert library.source(meeting.id).day == date(2026, 3, 4)
    assert [(each.speaker, each.start_time) for each in library.transcript(interview)] == [("I", 0), ("B", 3.2)]
    assert library.check().problems == []
    with serving(home) as client:
        spoken, written = client.core.linker.attach("default", before, str(client.base_url.join("/")))
        assert "lantern" in client.get(spoken.source_urls["transcript"]).text
        assert client.get(written.source_urls["document"]).text == INTERVIEW


def test_zooms_chat_is_cited_by_message_with_its_writer_and_time(tmp_path, home):
    (tmp_path / "chat.txt").write_text(CHAT)
    library = Library()
    (source,) = library.add(tmp_path / "chat.txt")
    found = library.search("When does the ferry leave?")[0]
    assert (source.kind, source.notices) == ("document", ())
    assert (found.place, "agenda" in found.quote) == ("chat at 10:04:40, Bo Dijk", False)
