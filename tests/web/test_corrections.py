"""Correcting a transcript in the browser."""

from playwright.sync_api import expect

from tests.support.captions import write_vtt
from vidcite import Library


def test_a_name_is_replaced_spelling_by_spelling_and_a_sentence_is_edited(visit, server, tmp_path):
    said = "Tim Bako opens the call.", "The fork ships in March.", "Thanks, Bayko."
    (source,) = Library("names", home=server.core.home).add(write_vtt(tmp_path / "call.vtt", *said))
    app = visit(server, {"library": "names", "source": source.id})
    transcript, dialog = app.page.get_by_role("group", name="Transcript"), app.page.get_by_role("dialog")

    app.page.get_by_label("Find in the transcript").fill("Bako")
    app.button("Find and replace").click()
    dialog.get_by_label("Find", exact=True).press("Enter")
    expect(dialog.get_by_role("status").first).to_have_text("1 place in 1 source will change.")
    app.button("Delete all").click()
    expect(dialog.last).to_contain_text("“Bako” will be deleted from every source")
    app.button("Cancel").click()
    assert Library("names", home=server.core.home).corrections() == []
    dialog.get_by_label("Replace with").fill("<i>Beiko")
    expect(dialog.get_by_role("insertion")).to_have_text("<i>Beiko")
    dialog.get_by_label("Replace with").fill("Beiko")
    app.button("Replace all").click()
    expect(transcript).to_contain_text("Tim Beiko opens")
    app.button("Bayko (1)").click()
    expect(dialog.get_by_role("status").first).to_have_text("1 place in 1 source will change.")
    app.button("Replace all").click()
    expect(transcript).to_contain_text("Thanks, Beiko.")
    app.button("Undo Bako → Beiko").click()
    expect(transcript).to_contain_text("Tim Bako opens")
    app.button("Close", dialog).click()

    transcript.get_by_text(said[1]).hover()
    app.button("Edit this sentence").click()
    dialog.get_by_role("textbox").fill("The fork ships in May.")
    app.page.keyboard.press("Enter")
    expect(transcript).to_contain_text("The fork ships in May.")
    app.button("Edit this sentence").click()
    expect(dialog).to_contain_text(f"Transcribed as: {said[1]}")
