"""Several labels, typed links and columns, on each page."""

import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import gcb
from gcb.explain.overview import scorecard
from tests.ui.actions import button, downloaded, expect_node, expect_verdict, go_to
from tests.ui.tracker import MARKUP_COLUMN, MARKUP_TYPE, tracker_frames, with_two_classes
from tests.ui.usability import expect_usable


@pytest.fixture(scope="module")
def address(server, gcb_home, tracker):
    path = gcb_home / "models" / "tracker.gcb"
    tracker.save(path)
    yield lambda page="": f"{server}/{page}?model=tracker"
    path.unlink()


def upload(page, folder, **tables):
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    page.locator("input[type=file]").set_input_files([folder / f"{name}.csv" for name in tables])


def choose(page, menu, option):
    box = page.get_by_role("combobox", name=menu)
    box.hover()  # scrolling closes an open menu, so it comes first
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")


def test_explore_follows_each_class(address, open_page, tracker):
    explanation = with_two_classes(tracker)
    second = tracker.classes[explanation.given[1]]
    page = open_page(f"{address()}&node={explanation.node}")
    expect_node(page, explanation.node)
    expect_verdict(page, explanation)
    expect(page.locator(".probabilities .winner")).to_have_count(2)
    expect(page.locator(".probabilities .bar i")).to_have_count(3)
    expect(page.locator(".denial")).to_contain_text(f"Not {explanation.runner_up}")
    expect(page.locator(".links")).to_contain_text(MARKUP_TYPE)
    expect(page.locator(".cells")).to_contain_text(MARKUP_COLUMN)
    page.locator(".cells mark").click()
    expect(page.locator(".evidence")).to_contain_text("Its column “priority”")
    expect_usable(page)

    page.locator(".class-tabs").get_by_role("button", name=second).press("Enter")
    expect(page.locator(".concepts h3").first).to_contain_text(f"For {second}")
    expect(page.locator(".clouds > p")).to_contain_text(second)
    page.locator(".losing button").click()
    expect(page.locator(".change")).to_contain_text(f"Lost {second}")
    page.reload()
    expect(page.locator(".concepts h3").first).to_contain_text(f"For {second} not given")

    button(page, "Relabel").click()
    page.locator("#dialog").get_by_label(explanation.runner_up).check()
    button(page, "Set the label").click()
    expect(page.locator(".node .facts .chip")).to_have_text(list(tracker.classes))


def test_concepts_edits_links_and_values(address, open_page, tracker):
    page = open_page(address("concepts"))
    page.get_by_label("A phrase of your own").fill("priority is Urgent")
    button(page, "Preview").click()
    expect(page.locator("[data-slot=detail]")).to_contain_text("No node has such a value")
    button(page, "priority is High", exact=True).click()
    page.get_by_label("Another value for it").fill("Medium")
    button(page, "Add value").click()
    expect(page.locator(".adding")).to_contain_text("Its 2 values")
    button(page, "Thresholds").click()
    expect(page.locator("[data-slot=list] .bar i")).to_have_count(len(tracker.classes))

    button(page, "Links", exact=True).click()
    weight = page.get_by_label("Weight in percent: One that duplicates it")
    weight.fill("40")
    weight.press("Enter")
    expect(page.locator(".effect")).to_contain_text("incoming “duplicates” links to 40%")
    expect_usable(page)
    button(page, "Undo", exact=True).click()
    expect(weight).to_have_value("100")


def test_overview_is_sliced_by_a_column(address, open_page, tracker):
    page = open_page(address("overview"))
    expect(page.locator("[data-slot=scores]")).to_contain_text("Wholly right")
    page.get_by_label("Slice by the column").select_option(MARKUP_COLUMN)
    button(page, "Clear filters").click()
    for shown, value in (("(empty)", ""), ("<u>South</u>", "<u>South</u>")):
        button(page, shown).click()
        count = scorecard(tracker.classified, cell=(MARKUP_COLUMN, value)).overall.nodes
        expect(button(page, shown)).to_have_attribute("aria-pressed", "true")
        expect(page.locator("[data-slot=scores]")).to_contain_text(f"{count} validation nodes")
        expect(page.locator(".nodes")).to_contain_text(f"of {count} nodes")
    table = pd.read_csv(io.StringIO(downloaded(page, "Download the listed nodes")[1]))
    assert table[MARKUP_COLUMN].tolist() == ["<u>South</u>"] * count
    expect_usable(page)


def test_predict_reads_the_models_columns_and_carries_others(address, open_page, tmp_path):
    page, nodes = open_page(address("predict")), tracker_frames(40)[0]
    upload(page, tmp_path, rows=nodes.assign(id="new " + nodes.id))
    expect(page.get_by_text("Columns not used")).to_contain_text("prefix")
    choose(page, "Columns to keep", "prefix")
    expect(page.get_by_text("Columns not used")).not_to_contain_text("prefix")
    button(page, "Classify them").click()
    expect(page.locator(".predict")).to_contain_text("whole set of classes")
    table = pd.read_csv(io.StringIO(downloaded(page, "Download these predictions")[1]))
    assert table[["priority", "prefix"]].equals(nodes[["priority", "prefix"]])
    assert table.prediction.str.contains("; ").any()
    button(page, "Browse them").click()
    page.locator(".changed .link").first.click()
    expect(page.locator(".cells")).to_contain_text("prefix")


def test_train_takes_links_and_columns_and_warns_of_a_giveaway(
    address, open_page, tmp_path, gcb_home
):
    page, (nodes, edges) = open_page(address()), tracker_frames()
    go_to(page, "Train")
    upload(page, tmp_path, nodes=nodes, edges=edges.assign(bond=np.arange(len(edges)) % 3 + 1))
    expect(page.get_by_text("Links run from source")).to_contain_text("under “Direction”")
    choose(page, "Direction", "undirected")
    expect(page.get_by_text("Links run from source")).to_have_count(0)
    choose(page, "Link weight", "bond")
    expect(page.get_by_text("Read 'type'")).to_contain_text("bond")
    choose(page, "Columns as concepts", "prefix")
    expect(page.locator(".notice.warning")).to_contain_text("nearly gives the label away")
    choose(page, "Columns to keep", "priority")
    expect(page.get_by_text("Columns not used")).not_to_contain_text("priority")
    page.get_by_label("Name of the model").fill("from the form")
    page.keyboard.press("Enter")
    button(page, "Train", exact=True).click()
    expect(page).to_have_title("Explore")
    path = gcb_home / "models" / "from the form.gcb"
    graph = gcb.load(path).graph
    path.unlink()
    assert (graph.facts, set(graph.columns)) == (("prefix",), {"prefix", "priority"})
    assert graph.arcs.weights is not None
    assert not any(each.directed for each in graph.arcs.types)
