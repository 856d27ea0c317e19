"""Keys, roles, the rate limit and the admin page."""

import time

from playwright.sync_api import expect

from tests.web.app import WHERE_HIGHEST, WHY_TIDES
from vidcite.domain.access import Role


def sign_in(app, key):
    app.page.get_by_label("API key").fill(key)
    app.button("Sign in").click()


def test_a_key_is_asked_for_and_the_link_then_opens_where_it_points(visit, serve, ids):
    server = serve()
    key, secret = server.core.keys.create("default", Role.ASK)
    server.core.keys.create("default", Role.ADMIN)
    app = visit(server, {"source": ids["tides"], "t": 23, "view": "admin"})
    sign_in(app, "vc_wrong")
    expect(app.page.get_by_role("alert")).to_contain_text("unknown or revoked")

    sign_in(app, f" {secret} ")
    expect(app.media).to_have_js_property("currentTime", 23)
    app.ask(WHY_TIDES)
    expect(app.page.get_by_label("Add files")).to_have_count(0)
    expect(app.button("Admin")).to_have_count(0)
    assert app.page.evaluate("localStorage.length") == 0

    server.core.keys.revoke("default", key.id)
    app.button("History").click()
    expect(app.page.get_by_role("alert")).to_contain_text("no longer valid")


def test_a_request_past_the_rate_limit_is_sent_again_after_the_wait(app):
    times = []
    app.page.on("request", lambda sent: sent.url.endswith("/chat") and times.append(time.monotonic()))
    refusal = {"status": 429, "headers": {"Retry-After": "1"}, "json": {"detail": "Too many."}}
    app.page.route("**/chat", lambda route: route.fulfill(**refusal), times=1)
    app.ask(WHY_TIDES)
    assert times[1] - times[0] >= 1


def test_the_admin_page_shows_the_figures_and_every_conversation(visit, serve):
    app = visit(serve())
    app.ask(WHERE_HIGHEST)
    with app.page.expect_response("**/opened"):
        app.marker().click()
    app.button("Mark as wrong").click()
    expect(app.turn).to_contain_text("Flagged for a person")
    app.ask("Who won the football World Cup in 1998?")

    app.go_to("Admin")
    for term, figure in {
        "With a citation": "1 of 2 answers",
        "Citations opened": "1 of ",
        "Median latency": "p95",
    }.items():
        expect(app.admin.get_by_text(term, exact=True).locator("..")).to_contain_text(figure)
    for table, text in {"Most cited sources": "tides", "Most cited passages": "Canada", "Unanswered": "1998"}.items():
        expect(app.admin.get_by_role("table", name=table)).to_contain_text(text)
    app.admin.get_by_text("Needs a person").click()
    expect(app.admin.locator("blockquote").first).to_contain_text("Canada")
    expect(app.admin).to_contain_text("Marked as wrong")

    app.page.go_back()
    expect(app.question).to_be_visible()
