"""Every control can be seen whole and pressed, on a phone, a tablet and a projector."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.samples import write_graph
from tests.ui.actions import button, downloaded, settled
from tests.ui.usability import FAULTS, SIZES, expect_usable, faults, faults_now

PAGES = {
    "?model=demo": "[data-shows]",
    "overview?model=topics": "[data-shows]",
    "concepts?model=demo": ".phrases",  # more concepts than the list has room for
    "leakage?model=topics": "[data-shows]",
    "train?model=topics": "[data-testid=stRadio]",
    "models?model=topics": ".models",
}


@pytest.mark.parametrize("address", PAGES)
def test_each_page_fits_any_screen_and_passes_axe(server, open_page, address, graph, tmp_path):
    """Label and Predict are checked in their own files, while in use."""
    page = open_page(f"{server}/concepts?{address.partition('?')[2]}")
    page.get_by_label("Gate of").first.fill("0.5")
    settled(page)
    page.goto(f"{server}/{address}")
    expect(page.locator(PAGES[address]).first).to_be_visible()
    if address.startswith("?"):
        page.locator(".concept .link").first.click()
        expect(page.locator(".evidence")).to_be_visible()
    elif address.startswith("train"):
        files = sorted(write_graph(graph, tmp_path).iterdir())
        page.locator("input[type=file]").set_input_files(files)
        expect(button(page, "Train", exact=True)).to_be_visible()
    expect_usable(page)


@pytest.mark.parametrize(
    ("style", "fault"),
    [
        (".gcb::after { content: ''; position: fixed; inset: 0 }", "covered"),
        (".gcb { min-width: 3000px }", "wider than the screen"),
        (".gcb .models { height: 20px; overflow: hidden }", "hidden"),
    ],
)
def test_the_check_sees_what_is_broken_on_purpose(open_page, style, fault):
    page = open_page("data:text/html,<div class=gcb><p class=models><br><br><button>Rename")
    assert page.evaluate(FAULTS) == []
    page.add_style_tag(content=style)
    assert fault in " ".join(page.evaluate(FAULTS))


def test_a_busy_explanation_and_its_export_fit(server, open_page, demo_model, tmp_path):
    node = "signal.butter"
    explanation, graph = demo_model.explain(node), demo_model.graph
    neighbours = [graph.ids[row] for row in graph.adjacency[[graph.row(node)]].indices[:4]]
    concept, rival = explanation.concepts[0].name, demo_model.classes[explanation.ranking[-1]]
    query = {"model": "demo", "node": node, "without": neighbours, "concept": concept}
    page = open_page(f"{server}/?{urlencode(query | {'why_not': rival}, doseq=True)}")
    expect(page.locator("[data-shows]")).to_be_visible()
    (tmp_path / "export.html").write_text(downloaded(page, "Export")[1])
    assert faults(page) == {}
    assert faults(open_page((tmp_path / "export.html").as_uri())) == {}


@pytest.mark.parametrize("size", SIZES[:2])
def test_a_small_screen_reaches_every_page_and_shows_a_preview(server, open_page, size):
    page = open_page(f"{server}/concepts?model=topics", size=size)
    page.get_by_label("A phrase of your own").fill("comets and meteors")
    button(page, "Preview").click()
    expect(page.get_by_role("heading", name="comets and meteors")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("heading", name="phrase")).to_be_in_viewport()
    if size[0] < 768:
        page.get_by_test_id("stExpandSidebarButton").click()
    page.get_by_role("link", name="Models").click()
    expect(page).to_have_title("Models")


def test_every_page_has_a_link_in_plain_sight_from_900_pixels(server, open_page):
    page = open_page(f"{server}/concepts?model=topics")
    page.get_by_label("Gate of").first.fill("0.5")
    expect(page.get_by_text("1 unsaved edit")).to_be_visible()
    links = page.get_by_test_id("stTopNav").get_by_role("link")
    for width in (900, 1001, 1024, 1201, 1561):  # the style sheet's steps, at their narrowest
        page.set_viewport_size({"width": width, "height": 768})
        assert faults_now(page) == []
        expect(links).to_have_count(8)


def test_no_word_of_a_cloud_is_under_twelve_pixels(server, open_page):
    page = open_page(f"{server}/?model=demo&node=signal.butter")
    expect(page.locator("[data-shows]")).to_be_visible()
    drawn = "words => words.map(word => word.getAttribute('font-size') * word.getScreenCTM().a)"
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        assert min(page.locator(".clouds text").evaluate_all(drawn)) >= 12
