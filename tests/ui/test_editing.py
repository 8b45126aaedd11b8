import re

from playwright.sync_api import expect

import gcb
from tests.ui.actions import (
    button,
    downloaded,
    expect_node,
    expect_verdict,
    find,
    finish_background_work,
    go_to,
)


def test_add_a_concept_see_what_it_fixed_undo_redo_and_save(
    server, open_page, demo_model, gcb_home
):
    additions = (demo_model.add_concept(profile.phrase) for profile in demo_model.rejected)
    added = next(edited for edited in additions if edited.history[-1].fixed)
    phrase, fixed = added.concepts[-1], added.fixed_and_broken()[0]
    original = (gcb_home / "models" / "demo.gcb").read_bytes()

    page = open_page(f"{server}/concepts?model=demo")
    page.get_by_label("A phrase of your own").fill(phrase)
    button(page, "Preview").click()
    button(page, "Add and refit").click()
    scores = added.history[-1]
    expected = [f"{score:.1f}" for score in (scores.before, scores.before, scores.after)]
    expect(page.locator(".stat strong")).to_have_text(expected)
    page.get_by_label("Note on this edit").fill("seen in a mistake")
    button(page, "Keep note").click()
    button(page, f"Fixed {len(fixed)}").click()
    page.locator("#Fixed .link").first.click()
    expect_node(page, fixed[0])
    page.reload()
    expect_verdict(page, added.explain(fixed[0]))
    button(page, "Share").click()
    expect(page.get_by_text("Save your edits first")).to_be_visible()
    page.keyboard.press("Escape")

    stranger = open_page(page.url)
    expect_verdict(stranger, demo_model.explain(fixed[0]))

    go_to(page, "Concepts")
    button(page, "Undo", exact=True).click()
    expect(button(page, "History (0)")).to_be_visible()
    button(page, "Redo").click()
    expect(button(page, "History (1)")).to_be_visible()
    button(page, "Save as").click()
    page.get_by_label("Name of the new model").fill("demo")
    button(page, "Save", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("named 'demo' already")
    page.get_by_label("Name of the new model").fill("mended")
    button(page, "Save", exact=True).dblclick()
    expect(page.locator(".toast")).to_contain_text("Saved as “mended”")
    expect(page.get_by_role("alert")).to_have_count(0)  # a second save would find the name taken

    saved = gcb.load(gcb_home / "models" / "mended.gcb")
    assert saved.history[0].note == "seen in a mistake"
    assert (gcb_home / "models" / "demo.gcb").read_bytes() == original
    go_to(page, "Explore")
    find(page, fixed[0])
    expect_verdict(page, saved.explain(fixed[0]))
    assert "model=mended" in page.url


def test_gates_rewording_removal_candidates_and_k(server, open_page, model):
    first = model.concepts[model.classified.concepts_by_class[0]]
    page = open_page(f"{server}/concepts?model=topics")
    last_edit = page.locator(".said strong")
    page.get_by_label(f"Gate of {first}").fill("0.7")
    expect(last_edit).to_contain_text("70%")
    page.get_by_label(f"Gate of {first}").fill("0.5")
    expect(last_edit).to_have_text(f"Set the gate of “{first}” to 50%")
    expect(button(page, "History (1)")).to_be_visible()
    button(page, "Rename…").click()
    page.get_by_role("textbox", name="New name").fill("comets")
    page.get_by_label("Also replace its phrases").check()
    button(page, "Rename", exact=True).click()
    expect(last_edit).to_have_text(f"Reworded “{first}” as “comets”")
    expect(page.get_by_label("Gate of comets")).to_have_value("0.5")
    button(page, "Remove").click()
    expect(last_edit).to_have_text("Removed “comets”")
    button(page, "Candidates").click()
    button(page.locator("[data-slot=list]"), "Add ").first.click()
    expect(last_edit).to_contain_text("Added")
    page.get_by_label("Number of concepts").fill("4")
    button(page, "Refit", exact=True).click()
    expect(button(page, "In the model (4)")).to_be_visible()
    go_to(page, "Overview")
    expect(page.locator("[data-slot=scores]")).to_contain_text("validation nodes")
    expect(page.locator("[data-slot=scores]")).not_to_contain_text("test nodes")


def test_a_confusion_cell_lists_its_nodes_beside_black_boxes(server, open_page, model):
    page = open_page(f"{server}/overview?model=topics")
    page.locator(".matrix button").first.click()
    count = len(model.select(gcb.Selection(label="Astronomy", prediction="Astronomy")))
    expect(page.locator(".nodes .listing tbody tr")).to_have_count(count)
    expect(page.locator("[data-slot=scores] strong")).to_have_count(6)


def test_leakage_curves_appear_download_and_go_stale(server, open_page, model):
    page = open_page(f"{server}/leakage?model=topics")
    finish_background_work(page)
    expect(page.locator(".verdict")).to_have_text(model.leakage().summary)
    expect(page.locator(".caveat")).to_have_text(model.leakage().caveat)
    for control in ("random words", "random phrases", "random numbers (GCB-RC)"):
        expect(page.locator(".legend").first).to_contain_text(control)
    _, table = downloaded(page, "Download the curves")
    assert len(table.splitlines()) == 1 + len(model.leakage().means)
    button(page, "Compare with the paper recipe").click()
    expect(
        page.locator(".beside").get_by_text("unrelated phrases", exact=True).first
    ).to_be_visible()
    unfinished = page.locator(".stApp:has(.busy) .st-key-downloads button:enabled")
    expect(unfinished).to_have_count(0)
    go_to(page, "Concepts")
    button(page, "Remove").click()
    expect(button(page, "Undo", exact=True)).to_be_enabled()
    go_to(page, "Leakage")
    expect(page.get_by_text("These curves are stale")).to_be_visible()
    name, table = downloaded(page, "Download the curves")
    assert name == "leakage before the latest edits.csv"
    assert [line.split(",")[-1] for line in table.splitlines()[:2]] == ["stale", "True"]


def test_each_tab_keeps_its_model_and_back_is_not_trapped(server, open_page):
    page = open_page(f"{server}/overview?model=topics")
    page.locator(".matrix button").first.click()
    go_to(page, "Explore")
    expect(page).to_have_url(re.compile("model=topics&node="))
    page.go_back()
    expect(page.locator(".matrix")).to_be_visible()
    go_to(page, "Concepts")
    expect(page).to_have_url(re.compile("model=topics"))
    other_tab = page.context.new_page()
    other_tab.goto(f"{server}/?model=demo")
    expect(other_tab.locator(".verdict")).to_be_visible()
    page.reload()
    expect(button(page, "In the model (9)")).to_be_visible()

    go_to(page, "Overview")
    page.locator(".matrix button").first.click()
    # The click scrolls to its nodes, and scrolling would close the menu.
    expect(page.locator(".matrix [aria-pressed=true]")).to_have_count(1)
    page.get_by_role("combobox", name="Model").hover()
    page.get_by_role("combobox", name="Model").fill("demo")
    page.get_by_role("option", name="demo", exact=True).click()
    expect(page.locator(".matrix")).to_contain_text("Statistics")
    page.locator(".matrix .wrong").first.click()
    page.locator(".notice .phrase").first.click()
    expect(page).to_have_title("Concepts")
