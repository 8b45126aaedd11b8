"""What a visitor does while an answer is on its way is neither lost nor done twice."""

import ast
import re
import tomllib
from importlib.metadata import version

from playwright.sync_api import expect

from gcb.folders import APP_ROOT
from tests.ui.actions import (
    button,
    expect_node,
    expect_verdict,
    find,
    go_to,
    settled,
    slow_network,
)


def test_an_answer_leaves_alone_what_was_opened_or_typed_since(server, open_page):
    page = open_page(f"{server}/concepts?model=topics")
    button(page, "Remove").click()
    note, name = page.get_by_label("Note on this edit"), page.get_by_label("Name of the new model")
    note.fill("first")
    with slow_network(page):
        button(page, "Keep note").click()
        note.fill("second thoughts")
        button(page, "Save as").click()
        name.fill("half a na")
    expect(page.locator(".toast")).to_contain_text("The note is in the history")
    expect(name).to_be_focused()
    page.keyboard.type("me")
    expect(name).to_have_value("half a name")
    expect(note).to_have_value("second thoughts")


def test_a_click_survives_a_redraw_between_press_and_release(server, open_page):
    page = open_page(f"{server}/concepts?model=topics")
    expect(button(page, "Remove")).to_be_visible()
    with slow_network(page):
        button(page, "Remove").click()
        button(page, "Candidates").hover()
        page.mouse.down()
    expect(button(page, "History (1)")).to_be_visible()
    button(page, "Candidates").hover()
    page.mouse.up()
    expect(button(page, "Candidates")).to_have_attribute("aria-pressed", "true")


def test_an_edit_is_made_although_the_visitor_leaves_at_once(server, open_page):
    page = open_page(f"{server}/concepts?model=topics")
    expect(button(page, "Remove")).to_be_visible()
    with slow_network(page):
        button(page, "Remove").click()
        page.get_by_role("link", name="Explore").click()
    expect(page.locator("[data-shows]")).to_be_visible()
    expect(page.get_by_text("1 unsaved edit")).to_be_visible()


def test_a_double_click_acts_once(server, open_page, model):
    page = open_page(f"{server}/concepts?model=topics")
    expect(button(page, "Remove")).to_be_visible()
    with slow_network(page):
        button(page, "Remove").dblclick()
    settled(page)
    expect(page.get_by_role("alert")).to_have_count(0)
    # The second click comes after the answer, and finds another button under the pointer.
    button(page, "Add and refit").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.get_by_label("Number of concepts").fill("4")
    button(page, "Refit", exact=True).dblclick()
    settled(page)
    expect(button(page, "History (2)")).to_be_visible()
    button(page, "Undo", exact=True).dblclick()
    expect(button(page, "History (0)")).to_be_visible()

    explanation = next(e for e in map(model.explain, model.graph.ids) if e.flip)
    go_to(page, "Explore")
    find(page, explanation.node)
    with slow_network(page):
        page.locator(".answer button").click()
        page.locator(".answer button").press("Enter")
    settled(page)
    expect_verdict(page, model.explain(explanation.node, off=explanation.flip))


def test_a_switch_used_on_one_node_does_not_act_on_the_next(server, open_page, model):
    page = open_page(f"{server}/?model=topics&node=n1")
    expect_node(page, "n1")
    with slow_network(page):
        page.get_by_label("Find a node").fill("n4")
        page.keyboard.press("Enter")
        page.get_by_role("switch").first.click()
    settled(page)
    expect_verdict(page, model.explain("n4"))


def test_the_keyboard_alone_edits_and_saves(server, open_page, gcb_home):
    page = open_page(f"{server}/concepts?model=topics")
    gate = page.get_by_label("Gate of").first
    gate.focus()
    for _ in range(12):
        page.keyboard.press("ArrowLeft", delay=15)
    settled(page)
    expect(gate).to_have_value("0.4")
    expect(page.locator(".said strong")).to_contain_text("40%")
    expect(gate).to_be_focused()

    button(page, "Remove").press("Enter")
    expect(button(page, "Add and refit")).to_be_visible()
    expect(page.locator("[data-slot=detail] > header")).to_be_focused()
    page.keyboard.press("Tab")
    expect(button(page, "Add and refit")).to_be_focused()
    button(page, "Save as").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.type("by keyboard")
    page.keyboard.press("Enter")
    expect(page.locator(".toast")).to_contain_text("Saved as “by keyboard”")
    expect(page.locator("#save")).to_be_hidden()
    (gcb_home / "models" / "by keyboard.gcb").unlink()


def test_an_edit_that_changes_nothing_is_not_recorded(server, open_page):
    page = open_page(f"{server}/concepts?model=topics")
    button(page, "Refit", exact=True).click()
    button(page, "Rename…").click()
    button(page, "Rename", exact=True).click()
    expect(page.locator("#dialog")).to_be_hidden()
    page.get_by_label("Gate of").first.press("ArrowLeft")
    page.keyboard.press("ArrowRight")
    settled(page)
    expect(button(page, "History (0)")).to_be_visible()
    expect(button(page, "Undo", exact=True)).to_be_disabled()


def test_typing_a_confidence_range_gives_that_range(server, open_page):
    page = open_page(f"{server}/overview?model=topics")
    page.get_by_label("Confidence from").fill("40")
    page.keyboard.press("Tab")
    settled(page)
    page.keyboard.type("80")
    expect(page.get_by_label("Confidence to")).to_have_value("80")
    button(page, "Clear filters").click()
    expect(page.get_by_label("Confidence to")).to_have_value("100")
    expect(page.get_by_label("Misclassified")).not_to_be_checked()


def test_copied_is_said_only_of_the_link_shown(server, open_page):
    page = open_page(f"{server}/?model=topics&node=n1")
    expect_node(page, "n1")
    with slow_network(page):
        page.get_by_role("switch").first.click()
        button(page, "Share").click()
        button(page, "Copy link").click()
        expect(button(page, "Copied")).to_be_visible()
    expect(page.locator("[data-address]")).to_have_value(re.compile("off="))
    expect(button(page, "Copy link")).to_be_visible()


def test_streamlit_is_used_by_its_public_names_in_the_version_tested():
    for path in [*(APP_ROOT / "gcb").rglob("*.py"), *(APP_ROOT / "pages").glob("*.py")]:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", None) or "", *(each.name for each in node.names)]
                inner = [name for name in names if re.match(r"streamlit\.(?!typing$)", name)]
                assert not inner, path
    major, minor = map(int, version("streamlit").split(".")[:2])
    project = tomllib.loads((APP_ROOT / "pyproject.toml").read_text())["project"]
    assert f"streamlit>={major}.{minor},<{major}.{minor + 1}" in project["dependencies"]
