from urllib.parse import urlencode

from playwright.sync_api import expect

import gcb
from benchmarks import GCB
from benchmarks.serving import serving
from gcb.views.templates import share as share_text
from tests.samples import MARKUP, MARKUP_CONCEPTS
from tests.ui.actions import button, expect_node, expect_verdict, find, go_to


def test_it_opens_on_a_case_that_one_switch_flips_and_fits_a_laptop(server, open_page, demo_model):
    case = demo_model.cases[0]
    page = open_page(f"{server}/explore?model=demo")
    expect_node(page, case.node)
    for essential in (
        ".verdict",
        ".prose",
        "[data-figure]",
        ".clouds",
        ".probabilities",
        ".concept",
    ):
        expect(page.locator(essential).first).to_be_in_viewport(ratio=1)
    switch = page.get_by_role("switch", name=case.concept, exact=True)
    switch.focus()
    page.keyboard.press("Space")
    flipped = demo_model.explain(case.node, off=[case.concept])
    expect_verdict(page, flipped)
    expect(page.locator(".change")).to_contain_text(f"Changed from {flipped.before.prediction}")
    expect(switch).to_be_focused()
    button(page, "Reset").click()
    expect_verdict(page, flipped.before)


def test_quick_switches_are_all_applied(server, open_page, demo_model):
    page = open_page(f"{server}/?model=demo")
    node = demo_model.cases[1].node
    find(page, node)
    names = page.get_by_role("switch").evaluate_all(
        "switches => switches.slice(0, 4).map(s => (s.click(), s.ariaLabel))"
    )
    expect(page.get_by_role("switch", checked=False)).to_have_count(len(names))
    expect_verdict(page, demo_model.explain(node, off=names))


def test_search_the_ego_net_and_back_lead_to_nodes(server, open_page, model):
    page = open_page(f"{server}/?model=topics&node=n1")
    page.get_by_label("Find a node").fill("note 47")
    page.locator(".results button").first.click()
    expect_node(page, "n47")
    page.locator(".scatterlayer .point").nth(1).click(force=True)
    expect_node(page, model.explain("n47").ego_net().data[2].customdata[1][1])
    page.go_back()
    expect_node(page, "n47")


def test_a_mistake_is_explained_down_to_a_quote(server, open_page, demo_model):
    mistakes = list(demo_model.select(gcb.Selection(misclassified=True))["id"])
    page = open_page(f"{server}/overview?model=demo")
    button(page, "Step through them").click()
    expect_node(page, mistakes[0])
    button(page, "Next").click()
    expect_node(page, mistakes[1])
    expect(page.locator(".facts")).to_contain_text("model disagrees")

    explanation = next(e for e in map(demo_model.explain, mistakes) if e.reasons)
    concept = explanation.reasons[0]
    find(page, explanation.node)
    page.locator(".verdict").get_by_role("button", name=concept, exact=True).click()
    source = explanation.sources(concept)[0]
    expect(page.locator(".source > .number").first).to_have_text(share_text(source.share))
    quote = next(each.quote for each in explanation.quotes(concept) if each.node == source.node)
    expect(page.locator(".source").first.locator("mark", has_text=quote).first).to_be_visible()


def test_interventions_match_the_library(server, open_page, model):
    explanation = next(e for e in map(model.explain, model.graph.ids) if e.flip)
    node, concept = explanation.node, explanation.concepts[0].name
    page = open_page(f"{server}/?model=topics&node={node}")
    page.locator(".answer button").click()
    expect(page.locator(".winner")).to_contain_text(explanation.runner_up)
    button(page, "Reset").click()
    expect(button(page, "Reset")).to_be_disabled()
    page.locator(".clouds").get_by_role("button", name=f"{concept}:").first.click()
    button(page.locator(".evidence"), "Leave out").first.click()
    gone = next(source.node for source in explanation.sources(concept) if source.node != node)
    expect(page.locator(".change")).to_contain_text("without")
    page.get_by_label("Set its strength").fill("0.05")
    expect_verdict(page, model.explain(node, without=[gone], activations={concept: 0.05}))

    button(page, "Reset").click()
    expect(button(page, "Reset")).to_be_disabled()
    button(page, "Edit text").click()
    page.locator("#edit-text textarea").fill("A tennis final")
    button(page, "Classify this text").click()
    expect_verdict(page, model.explain(node, text="A tennis final"))

    button(page, "New node").click()
    page.get_by_label("Its text").fill("Onion soup")
    page.get_by_label("Ids of the nodes").fill("n1, nope")
    button(page, "Classify the new node").click()
    expect(page.get_by_role("alert")).to_contain_text("no node with the id 'nope'")
    page.get_by_label("Ids of the nodes").fill("n1, n4")
    button(page, "Classify the new node").click()
    expect_verdict(page, model.explain(text="Onion soup", links=["n1", "n4"]))


def test_a_strength_of_zero_keeps_the_warning_of_no_evidence(server, open_page):
    page = open_page(f"{server}/?model=topics")
    button(page, "New node").click()
    page.get_by_label("Its text").fill("Lorem ipsum")
    button(page, "Classify the new node").click()
    expect(page.locator(".verdict")).to_contain_text("too little evidence")
    button(page, "not present here").click()
    page.locator("#dialog .link").first.click()
    page.get_by_label("Set its strength").fill("0.1")
    expect(page.locator(".verdict")).not_to_contain_text("too little evidence")
    page.get_by_label("Set its strength").fill("0")
    expect(page.locator(".verdict")).to_contain_text("too little evidence")


def test_a_link_opens_the_same_view_for_another_visitor_on_a_new_server(server, open_page):
    page = open_page(f"{server}/?model=paper&node=n2")
    page.locator(".concept .link").first.click()
    button(page.locator(".evidence"), "Leave out").first.click()
    expect(page.locator(".change")).to_contain_text("without")
    page.get_by_role("switch").last.click()
    expect(page.get_by_role("switch", checked=False)).to_have_count(1)
    expect(page.locator(".evidence")).to_contain_text("do not add up")
    button(page, "Share").click()
    link = page.locator("[data-address]").input_value()
    with serving([*GCB, "app"]) as fresh:
        other = open_page(link.replace(server, f"{fresh.address}/explore"))
        for part in (".verdict", ".side"):
            expect(other.locator(part)).to_have_text(page.locator(part).text_content())


def test_a_stale_link_says_so_and_shows_something(server, open_page):
    page = open_page(f"{server}/?model=topics&node=gone")
    expect(page.locator(".toast")).to_contain_text("no node with the id 'gone'")
    expect(page.locator(".verdict")).to_be_visible()
    page = open_page(f"{server}/?model=../topics")
    expect(page.get_by_text("no model named “../topics”")).to_be_visible()


def test_markup_shows_as_typed_everywhere(server, open_page, quoting_markup, tmp_path):
    concept = quoting_markup.concepts[0]
    node = quoting_markup.preview(concept).strongest[0].node
    explanation = quoting_markup.explain(node)
    query = urlencode({"model": "markup", "node": node, "concept": concept})
    page = open_page(f"{server}/?{query}")
    expect_node(page, node)
    page.locator(".scatterlayer .point").nth(1).hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text("<script>window.ran=1</script>")
    with page.expect_download() as download:
        button(page, "Export").click()
    download.value.save_as(tmp_path / "report.html")
    report = open_page((tmp_path / "report.html").as_uri())
    expect(report.locator(".scatterlayer .point").first).to_be_visible()
    for shown in (page, report):
        expect(shown.locator(".prose")).to_contain_text(MARKUP)
        expect(shown.locator(".node .facts")).to_contain_text(node)
        expect(shown.locator(".winner")).to_contain_text(explanation.prediction)
        expect(shown.locator(".clouds")).to_contain_text(concept)
        expect(shown.locator(".evidence").first).to_contain_text("black holes")

    button(page, "Read them").click()
    expect(page.locator("#dialog")).to_contain_text(MARKUP)
    page.keyboard.press("Escape")
    button(page, "Edit this concept").click()
    expect(page.locator(".phrases")).to_contain_text("<u>x</u> &amp; y")
    for name in MARKUP_CONCEPTS:
        expect(button(page, name, exact=True)).to_be_visible()
    go_to(page, "Overview")
    button(page, "Clear filters").click()
    expect(page.locator(".nodes .listing")).to_contain_text("<script>window.ran=1</script>")
    with page.expect_download() as download:
        button(page, "Download the listed nodes").click()
    assert download.value.path().read_text().splitlines()[1].startswith("\"'=<u>n")
    go_to(page, "Models")
    expect(page.get_by_text("<b>markup</b>").last).to_be_visible()
    assert [shown.evaluate("window.ran") for shown in (page, report)] == [None, None]
