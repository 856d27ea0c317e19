from uuid import UUID

from playwright.sync_api import expect

from tests.support.office import MISREAD, SAFETY_NOTES, as_read_before, epub, saved, slides, word_file, zipped
from tests.support.server import serving, settled, upload


def test_documents_open_as_text_at_the_cited_slide_or_heading(home, visit):
    files = {
        "deck.pptx": saved(
            slides(("Hello", "Welcome aboard."), ("Ferries", "The ferry leaves at nine every morning."))
        ),
        "handout.docx": word_file("# Lanterns", "The lighthouse lantern was built in 1884."),
        "course.zip": zipped({"book.epub": epub("<h1>Bees</h1><p>A queen lays two thousand eggs a day.</p>")}),
    }
    with serving(home) as server:
        for name, data in files.items():
            settled(server, upload(server, name, data).json()["id"])
        app = visit(server)
        for question, place, words in [
            ("When does the ferry leave?", "slide 2", "at nine"),
            ("When was the lighthouse lantern built?", "§ Lanterns", "1884"),
            ("How many eggs does a queen lay?", "book.epub, § Bees", "two thousand"),
        ]:
            app.ask(question)
            expect(app.cards.first).to_contain_text(place)
            app.marker().click()
            expect(app.viewer.locator("mark").last).to_contain_text(words)
        app.page.close()


def test_an_old_citation_marks_its_passage_after_the_document_is_read_again(home, visit):
    with serving(home) as server:
        source = settled(server, upload(server, "lab.docx", SAFETY_NOTES).json()["id"])
        as_read_before(server.core, UUID(source["id"]), MISREAD)
        app = visit(server)
        app.ask("How much enzyme is added to each tube?")
        expect(app.cards.first).to_contain_text("50 g")
        server.core.rebuilder.reindex("default")
        app.page.reload()
        app.marker().click()
        expect(app.viewer.locator("mark").first).to_have_text("Add 50 μg of enzyme to each tube.")
        app.page.close()


def test_a_link_marks_its_passage_and_a_saved_page_is_never_shown_as_the_apps_own(home, visit):
    with serving(home) as server:
        source = settled(server, upload(server, "club.html", b"<h1>Club</h1><p>We open at nine.").json()["id"])
        assert server.get(source["media_url"]).headers["content-type"] == "application/octet-stream"
        app = visit(server)
        app.page.goto(f"{server.root}?source={source['id']}&page=1&at=6")
        expect(app.viewer.locator("mark")).to_have_text(["We open at nine."])
        app.page.close()
