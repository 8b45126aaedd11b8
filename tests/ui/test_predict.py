"""New rows and their drift, copies without texts, and comparing models, in a browser."""

import csv
import io
import re

from playwright.sync_api import expect

import gcb
from tests.samples import markup_graph, write_graph
from tests.serving.rows import next_month
from tests.ui.actions import button, downloaded, expect_node, expect_verdict, go_to, settled
from tests.ui.usability import expect_usable

NEW = next_month(unseen=24)


def classify(page, graph, folder):
    page.locator("input[type=file]").set_input_files(sorted(write_graph(graph, folder).iterdir()))
    button(page, "Classify them").click()
    expect(page.get_by_text("unlike what the model learned from")).to_be_visible()


def press(page, name, **options):
    button(page, name, **options).first.focus()
    page.keyboard.press("Enter")
    settled(page)


def test_new_rows_are_scored_browsed_and_explained_by_keyboard(server, open_page, model, tmp_path):
    page, drift = open_page(f"{server}/predict?model=topics"), model.drift(NEW)
    classify(page, NEW, tmp_path)
    scores = [f"{card.f1:.1f}" for card in (drift.scores.overall, model.scores["test"])]
    expect(page.locator(".totals strong")).to_have_text(scores)
    expect(page.get_by_text("no class 'Law'")).to_be_visible()
    page.get_by_label("Unreviewed rows").select_option("80%")
    expect(page.locator(".lead[role=status]")).to_contain_text("80% right")
    expect_usable(page)

    press(page, "List the unfamiliar rows")
    expect(page.get_by_text(f"of {drift.is_flagged.sum()} rows")).to_be_visible()
    page.get_by_label("Rows").first.select_option("all")
    page.get_by_label("With these words").fill("later note 4 on")
    page.keyboard.press("Enter")
    expect(page.get_by_text("of 1 rows")).to_be_visible()
    expect_usable(page)

    press(page, "Later Note 4")
    expect_node(page, "m4")
    expect(button(page, "Relabel")).to_have_count(0)  # it is no node of the model
    expect_verdict(page, plain := model.explain("m4", graph=NEW))
    page.get_by_role("switch", name=plain.reasons[0], exact=True).press("Space")
    expect_verdict(page, model.explain("m4", graph=NEW, off=plain.reasons[:1]))
    expect_usable(page)

    table = list(csv.DictReader(io.StringIO(downloaded(page, "Download these predictions")[1])))
    assert (table[4]["reason"], table[-1]["review"]) == (str(plain.verdict), "True")


def test_one_click_makes_a_new_phrase_a_concept(server, open_page, tmp_path):
    page = open_page(f"{server}/predict?model=topics")
    classify(page, NEW, tmp_path)
    button(page, "Make a concept of supreme court").dblclick()
    expect(page.get_by_text("1 unsaved edit")).to_be_visible()
    expect(page.locator(".shifts").last).to_contain_text("supreme court")
    expect(page.get_by_text("Its own test nodes")).to_have_count(0)
    expect_usable(page)
    go_to(page, "Concepts")
    go_to(page, "Predict")
    press(page, "Undo")
    expect(button(page, "Make a concept of supreme court")).to_be_visible()


def test_a_named_file_is_classified_and_read_again_once_corrected(server, open_page, tmp_path):
    page = open_page(f"{server}/predict?model=topics")
    page.get_by_text("Name a file on this computer").click()
    field = page.get_by_label("File or folder of nodes")
    field.press_sequentially("~nobody at all/*a*.csv\n")
    expect(page.get_by_role("alert")).to_contain_text("no file or folder '~nobody at all/*a*.csv'")
    field.fill(f'"{write_graph(NEW, tmp_path)}"')
    field.press("Enter")
    expect(page.get_by_text(f"{len(NEW)} nodes and {len(NEW.edges)} ")).to_be_visible()
    expect_usable(page)
    with (tmp_path / "nodes.csv").open("a") as file:
        file.write("extra,One more,A late note on comets,\n")
    button(page, "Classify them").click()
    press(page, "Browse them")
    expect(page.get_by_text(f"of {len(NEW) + 1} rows")).to_be_visible()


def test_markup_in_new_rows_stays_text(server, open_page, tmp_path):
    page = open_page(f"{server}/predict?model=markup")
    classify(page, markup_graph(), tmp_path)
    press(page, "Browse them")
    expect(page.locator(".changed").first).to_contain_text("<script>")
    assert page.locator(".gcb :is(script, img, u:not([style]))").count() == 0


def test_a_copy_without_texts_is_downloaded_and_used(server, open_page, gcb_home, tmp_path):
    page = open_page(f"{server}/models?model=topics")
    button(page, "Make a copy without texts").click()
    expect(page.get_by_text("The copy holds no text")).to_be_visible()
    with page.expect_download() as download:
        button(page, "Download the copy").click()
    download.value.save_as(path := gcb_home / "models" / "bare.gcb")
    try:
        page.goto(f"{server}/?model=bare")
        expect(page.get_by_role("alert")).to_contain_text("saved without its texts")
        go_to(page, "Models")
        expect(page.get_by_text("it has no nodes to explore")).to_be_visible()
        go_to(page, "Predict")
        expect(page.get_by_text("Classify new nodes")).to_be_visible()
        classify(page, NEW, tmp_path / "new")
        press(page, "Browse them")
        page.get_by_label("With these words").fill("m4 later")
        page.keyboard.press("Enter")
        press(page, "Later Note 4")
        expect_verdict(page, gcb.load(path).explain("m4", graph=NEW))
        page.locator(".concept .link").first.click()
        button(page, "Edit this concept").click()
        expect(page.get_by_role("alert")).to_contain_text("cannot be edited")
    finally:
        path.unlink()


def test_two_models_are_compared(server, open_page, model, gcb_home):
    later = model.rename_concept(model.concepts[0], "<b>renamed</b>")
    for name in model.concepts[2:]:
        later = later.set_gate(name, 0)
    later.save(path := gcb_home / "models" / "later.gcb")
    try:
        page, changed = open_page(f"{server}/models?model=later"), model.compare(later)
        page.get_by_label("From (A)").select_option("topics")
        press(page, "Compare")
        expect(page.locator(".lead")).to_contain_text(f"for {len(changed.changed_rows)} of 90")
        expect(page.locator(".compare")).to_contain_text("<b>renamed</b>")
        for reason in changed.changed(0, 1)[0].reasons:
            expect(page.locator(".changed").first).to_contain_text(reason)
        expect_usable(page)
        press(page, "More ›")
        expect(page.locator(".paging")).to_contain_text(re.compile("9 to"))
    finally:
        path.unlink()
