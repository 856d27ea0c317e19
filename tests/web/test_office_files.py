from playwright.sync_api import expect

from tests.support.office import saved, slides, word_file
from tests.support.server import serving, settled, upload


def test_office_files_open_as_text_at_the_cited_slide_or_heading(home, visit):
    files = {
        "deck.pptx": saved(
            slides(("Hello", "Welcome aboard."), ("Ferries", "The ferry leaves at nine every morning."))
        ),
        "handout.docx": word_file("# Lanterns", "The lighthouse lantern was built in 1884."),
    }
    with serving(home) as server:
        for name, data in files.items():
            settled(server, upload(server, name, data).json()["id"])
        app = visit(server)
        for question, place, words in [
            ("When does the ferry leave?", "slide 2", "at nine"),
            ("When was the lighthouse lantern built?", "§ Lanterns", "1884"),
        ]:
            app.ask(question)
            expect(app.cards.first).to_contain_text(place)
            app.marker().click()
            expect(app.viewer.locator("mark").last).to_contain_text(words)
        app.page.close()
