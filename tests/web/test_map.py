"""The mind map in the browser."""

import json
from urllib.parse import parse_qsl, urlsplit
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.support.claude import Failure


@pytest.fixture
def branches(server, ids):
    return server.get(f"sources/{ids['tides']}/mindmap").json()["children"]


@pytest.fixture
def app(visit, server, ids):
    return visit(server, {"source": ids["tides"], "view": "map"})


def node(app, branch):
    return app.button(f"{branch['label']} 00:{int(branch['source_location']):02}", app.map).first


def test_choosing_a_node_sets_the_players_time_and_shows_its_quote(app, branches):
    last = branches[-1]
    node(app, last).click()
    app.until(lambda: int(app.media_state("currentTime")) == int(last["source_location"]) > 0)
    panel = app.page.get_by_role("region", name="Source panel")
    expect(panel.locator("blockquote")).to_have_text(last["source_quote"])
    expect(app.button(f"00:{last['source_location']}", panel)).to_be_visible()


def test_the_node_being_played_is_marked(app, branches):
    second = branches[1]
    app.page.get_by_role("slider", name="Timeline").fill(str(int(second["source_location"]) + 1))
    expect(app.map.locator("[aria-current]")).to_contain_text((second["children"] or [second])[0]["label"])


def test_a_node_is_explained_with_citations_or_asked_about_in_one_click(app, branches):
    node(app, branches[-1]).click()
    app.button("Explain").click()
    app.button("Citation [1]", app.map).first.click()
    app.until(app.played)
    app.button("Ask about this").click()
    expect(app.turn.get_by_role("heading")).to_contain_text(branches[-1]["label"])
    expect(app.marker()).to_be_visible()


def test_the_map_pans_zooms_and_folds(app, branches):
    target = node(app, branches[1])
    app.button("Fit to view").click()
    fitted = target.bounding_box()
    app.page.mouse.move(fitted["x"] + 10, fitted["y"] + 10)
    app.page.mouse.down()
    app.page.mouse.move(fitted["x"] + 90, fitted["y"] + 50, steps=3)
    app.page.mouse.up()
    dragged = target.bounding_box()
    assert (dragged["x"] - fitted["x"], dragged["y"] - fitted["y"]) == pytest.approx((80, 40), abs=1)
    expect(target).to_have_attribute("aria-pressed", "false")

    app.page.mouse.wheel(0, 300)
    app.until(lambda: target.bounding_box()["width"] < fitted["width"] - 1)
    app.button("Fit to view").click()
    app.button("Zoom in").click()
    assert target.bounding_box()["width"] == pytest.approx(fitted["width"] * 1.25, abs=1)

    app.map.get_by_role("button", name="Branches of").first.click()
    expect(target).to_be_hidden()
    app.button("Expand all").click()
    expect(target).to_be_visible()


def test_the_outline_works_by_keyboard(app, branches):
    app.button("Outline").click()
    node(app, branches[0]).focus()
    for key in ("End", "Enter"):
        app.page.keyboard.press(key)
    app.until(lambda: app.media_state("currentTime") >= int(branches[-1]["source_location"]))
    for key in ("Home", "ArrowLeft"):
        app.page.keyboard.press(key)
    expect(node(app, branches[0])).to_be_hidden()


def test_the_map_exports_in_four_formats(app, branches, ids):
    files = dict(app.download("Export map", name) for name in ("SVG", "Markdown", "Mermaid", "JSON"))
    assert ElementTree.fromstring(files["tides.svg"]).tag.endswith("svg")
    assert f"source={ids['tides']}&t={branches[-1]['source_location']}".encode() in files["tides.md"]
    assert branches[-1]["url"].encode() in files["tides.mmd"]
    assert [each["url"] for each in json.loads(files["tides.json"])["children"]] == [each["url"] for each in branches]


def test_a_documents_node_opens_its_page(visit, server, ids):
    last = server.get(f"sources/{ids['bees']}/mindmap?depth=1").json()["children"][-1]
    app = visit(server, {"view": "map"})
    app.page.get_by_label("Source to map").select_option("bees")
    app.page.get_by_label("Depth").select_option("1 level")
    app.map.get_by_role("button", name=f"{last['label']} p.").click()
    expect(app.viewer).to_contain_text(f"{last['source_location']} of 3")


def test_a_map_that_is_still_being_drawn_is_waited_for_and_so_is_its_export(visit, server, ids, branches):
    def drawing(page):
        later = {"status": 202, "headers": {"Retry-After": "1"}, "json": {"status": "drawing"}}
        page.route("**/mindmap?*", lambda route: route.fulfill(**later), times=1)

    app = visit(server, {"source": ids["tides"], "view": "map"}, drawing)
    expect(node(app, branches[0])).to_be_visible()
    drawing(app.page)
    assert app.download("Export map", "SVG")[1].startswith(b"<svg")


def test_an_exported_link_marks_its_own_node_though_it_counts_whole_seconds(visit, server, branches):
    late = next(each for each in branches[1:] if each["citation"]["timestamp_range"]["start_time"] % 1 > 0.1)
    app = visit(server, {**dict(parse_qsl(urlsplit(late["url"]).query)), "view": "map"})
    app.page.get_by_label("Depth").select_option("1 level")
    expect(app.map.locator("[aria-current]")).to_contain_text(late["label"])


def test_explain_says_so_when_the_model_fails(visit, serve, claude, ids):
    claude.script(*[Failure(401)] * 3)
    app = visit(serve(), {"source": ids["tides"], "view": "map"})
    app.map.get_by_role("button", name="00:").last.click()
    app.button("Explain").click()
    panel = app.page.get_by_role("region", name="Source panel")
    expect(panel.get_by_text("the sources' own words instead")).to_be_in_viewport()
