"""Reading quotes, and teaching the model through its phrases."""

import re

import pytest
from playwright.sync_api import expect

from gcb.views.explanation_view import ExplanationView
from tests.ui.actions import button, downloaded, expect_node, expect_verdict, go_to, settled

SELECT_WORDS = """(prose, words) => {
  const texts = document.createTreeWalker(prose, NodeFilter.SHOW_TEXT);
  while (!texts.nextNode().data.includes(words));
  const text = texts.currentNode, at = text.data.indexOf(words);
  getSelection().setBaseAndExtent(text, at, text, at + words.length);
}"""


@pytest.fixture(scope="module")
def family(model):
    """The concept with the most phrases, and another concept."""
    by_size = sorted(model.concepts, key=lambda name: -len(model.phrases[name]))
    return by_size[0], by_size[1]


def last_edit(page):
    return page.locator(".said strong")


def test_a_tap_on_a_mark_selects_its_concept(server, open_page, model, quoting_node):
    view = ExplanationView(model.explain(quoting_node))
    marks = [part for part in (*view.text.title, *view.text.text) if part.concepts]
    concept = model.concepts[marks[0].concepts[0]]
    page = open_page(f"{server}/?model=topics&node={quoting_node}", size=(390, 844), touch=True)
    expect(page.locator(".node mark")).to_have_text([mark.text for mark in marks])
    page.locator(".node mark").first.tap()
    expect(page.locator(".concept.open .link")).to_have_text(concept)
    expect(page.locator(".node mark").first).to_have_class(re.compile("chosen"))
    expect(page.locator(".evidence mark").first).to_be_in_viewport()
    expect(page.locator(".effects")).to_contain_text("takes")

    button(page, "Read them").tap()
    expect(page.locator("#dialog .neighbour")).to_have_count(len(view.neighbours))
    other = page.locator("#dialog mark[aria-pressed=false]").first
    name = re.match("“(.*?)”", other.get_attribute("title"))[1]
    other.tap()
    expect(page.locator("#dialog")).to_be_hidden()
    expect(page.locator(".concept.open .link")).to_have_text(name)


def test_a_wrong_quote_is_struck_out_and_brought_back(server, open_page, model, family):
    concept = family[0]
    node = model.preview(concept).strongest[0].node
    phrase = ExplanationView(model.explain(node)).sources(concept)[0].quotes[0].phrases[0]
    edited = model.remove_phrase(concept, phrase)
    page = open_page(f"{server}/?model=topics&node={node}&concept={concept}")
    button(page, f"Strike out {phrase}", exact=True).first.click()
    expect(last_edit(page)).to_have_text(edited.history[-1].action)
    expect(button(page, f"Broke {edited.history[-1].broken}")).to_be_visible()
    expect_verdict(page, edited.explain(node))
    assert "with unsaved edits" in downloaded(page, "Export")[0]
    button(page, "History (1)").click()
    expect(page.locator("#dialog")).to_contain_text(edited.history[-1].action)
    button(page, "Close").click()
    button(page, "Undo").click()
    expect(button(page, "Redo")).to_be_enabled()
    expect_verdict(page, model.explain(node))


def test_selected_words_join_a_concept(server, open_page, model, quoting_node):
    concept = model.explain(quoting_node).reasons[0]
    page = open_page(f"{server}/?model=topics&node={quoting_node}&concept={concept}")
    expect_node(page, quoting_node)
    page.locator(".prose").evaluate(SELECT_WORDS, "We then")
    expect(button(page, "Add words")).to_have_attribute("value", "We then")
    button(page, "Add words").click()
    expect(page.get_by_label("Words, up to 8")).to_have_value("We then")
    button(page, "Add and refit").click()
    expect(last_edit(page)).to_have_text(f"Added “We then” to “{concept}”")
    expect_verdict(page, model.add_phrase(concept, "We then").explain(quoting_node))
    expect(page.locator("#dialog")).to_be_hidden()


def test_the_keyboard_alone_explains_intervenes_teaches_and_saves(
    server, open_page, gcb_home, quoting_node
):
    page = open_page(f"{server}/?model=topics&node={quoting_node}")
    expect_node(page, quoting_node)
    keys = page.keyboard

    def tab_to(control):
        for _ in range(80):
            if control.evaluate("control => control === document.activeElement"):
                return
            keys.press("Tab")
        pytest.fail("Tab does not reach the control")

    page.get_by_label("Find a node").focus()
    tab_to(page.locator(".node mark").first)
    keys.press("Enter")
    expect(page.locator(".evidence")).to_be_visible()
    tab_to(button(page, "Add words"))
    keys.press("Enter")
    words = page.get_by_label("Words, up to 8")
    expect(words).to_be_focused()
    for key in ("Tab", "Control+Home", "x", "Control+Shift+ArrowRight"):
        keys.press(key)
    expect(words).to_have_value(re.compile("^Note ?$"))
    for key in ("Tab", "Home", "Tab", "Enter"):
        keys.press(key)
    expect(last_edit(page)).to_have_text("Added “Note”", ignore_case=True)
    tab_to(page.get_by_role("switch").first)
    keys.press("Space")
    expect(page.locator(".change")).to_be_visible()
    page.get_by_label("Find a node").focus()
    tab_to(button(page, "Save as"))
    for key in ("Enter", "Tab"):
        keys.press(key)
    keys.type("taught")
    keys.press("Enter")
    expect(page.locator(".toast")).to_contain_text("Saved as “taught”")
    (gcb_home / "models" / "taught.gcb").unlink()


def test_phrases_are_added_moved_split_off_and_merged(server, open_page, model, family):
    concept, other = family
    page = open_page(f"{server}/concepts?model=topics")
    expect(page.locator(".group h2 .chip")).to_have_text(model.classes)
    expect(page.get_by_role("slider")).to_have_count(1)
    button(page.locator("[data-slot=list]"), concept, exact=True).click()
    commonest = model.preview(concept).phrases[0]
    expect(page.locator(".phrases li").first).to_contain_text(f"counts in {commonest.texts} text")
    expect(page.locator(".example").first).to_have_text("".join(commonest.example))
    expect(page.get_by_role("heading", name="Speaks against")).to_be_visible()

    page.get_by_label("Another phrase for it").fill("shooting stars")
    button(page, "Add phrase").click()
    expect(last_edit(page)).to_have_text(f"Added “shooting stars” to “{concept}”")
    expect(page.get_by_label("Another phrase for it")).to_have_value("")
    button(page, f"Move {commonest.phrase}", exact=True).click()
    page.get_by_label("Move it to").select_option(other)
    button(page, "Move and refit").click()
    expect(last_edit(page)).to_contain_text(f"from “{concept}” to “{other}”")

    button(page, "Split…").click()
    page.get_by_label("Name of the new concept").fill("meteors")
    button(page, "Split and refit").click()
    expect(page.get_by_role("alert")).to_contain_text("Tick the phrases")
    page.get_by_role("checkbox", name="shooting stars").check()
    button(page, "Split and refit").click()
    expect(page.locator(".phrases strong")).to_have_text(["shooting stars"])
    button(page, "Merge…").click()
    page.get_by_label("Merge it with").select_option(other)
    button(page, "Merge and refit").click()
    expect(last_edit(page)).to_have_text(f"Merged “meteors” and “{other}” as “meteors”")
    button(page, "Rename…").click()
    page.get_by_role("textbox", name="New name").fill("night sky")
    page.keyboard.press("Enter")
    expect(page.locator("[data-slot=detail] h2")).to_have_text("night sky")
    button(page, "Undo", exact=True).click()
    expect(page.locator("[data-slot=detail] h2")).to_have_text("meteors")

    page.get_by_label("Find a concept or phrase").fill("shooting")
    expect(page.locator(".group .concept .link")).to_have_text(["meteors"])
    go_to(page, "Explore")
    expect(button(page, "History (4)")).to_be_visible()


def test_a_suggestion_is_added_with_one_click(server, open_page, demo_model):
    concept = next(name for name in demo_model.concepts if demo_model.suggest_phrases(name))
    phrase = demo_model.suggest_phrases(concept)[0]
    page = open_page(f"{server}/concepts?model=demo")
    page.get_by_label("A phrase of your own").fill(concept)
    button(page, "Preview").click()
    expect(page.locator("[data-slot=detail] h2")).to_have_text(concept)
    button(page, f"Add the phrase {phrase}", exact=True).click()
    expect(last_edit(page)).to_have_text(f"Added “{phrase}” to “{concept}”")


def test_a_model_without_quotes_shows_sentences_and_is_reworded(server, open_page, paper_model):
    explanation = next(e for e in map(paper_model.explain, paper_model.graph.ids) if e.reasons)
    page = open_page(f"{server}/?model=paper&node={explanation.node}")
    expect(page.locator(".verdict")).to_contain_text("resembles")
    page.locator(".verdict .phrase").first.click()
    expect(page.locator(".evidence")).to_contain_text("most resembles it")
    expect(page.locator(".strike, mark.quote, [data-takes-words]")).to_have_count(0)
    button(page, "Edit this concept").click()
    button(page, "Reword…").click()
    page.get_by_label("New wording").fill("comets")
    page.keyboard.press("Enter")
    settled(page)
    expect(last_edit(page)).to_have_text(f"Reworded “{explanation.reasons[0]}” as “comets”")
