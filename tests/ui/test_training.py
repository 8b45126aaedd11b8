import re
import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

import gcb
from benchmarks import GCB
from benchmarks.serving import serving
from gcb.errors import ModelError
from gcb.ui import saved_models, settings
from tests.concepts.fake_llm import KEY, fake_llm, sensible
from tests.samples import write_graph
from tests.ui.actions import button, go_to


def upload(page, folder, at=0):
    page.locator("input[type=file]").nth(at).set_input_files(sorted(folder.iterdir()))


def name_and_train(page, name):
    page.get_by_label("Name of the model").fill(name)
    page.keyboard.press("Enter")
    button(page, "Train", exact=True).click()
    expect(button(page, "Cancel", exact=True)).to_be_visible()


def pick(page, menu, option):
    box = page.get_by_role("combobox", name=menu, exact=True)
    box.hover()  # scrolling closes an open menu, so it comes first
    box.click()
    page.get_by_role("option", name=option, exact=True).click()


def ask_an_llm(page, folder):
    upload(page, folder)
    page.get_by_text("Proposed by an LLM").click()
    page.get_by_role("textbox", name="The LLM's name").fill("tiny")
    page.keyboard.press("Enter")


@pytest.fixture
def llm_app(model_file, monkeypatch, tmp_path):
    """An LLM's server, and the address of the Train page of an app that uses it."""
    monkeypatch.setenv("GCB_HOME", str(tmp_path / "home"))
    with fake_llm(monkeypatch) as llm, serving([*GCB, "app", model_file]) as server:
        yield llm, f"{server.address}/train"


def test_a_semicolon_csv_becomes_an_explanation_despite_a_reload(
    server, open_page, graph, tmp_path
):
    page = open_page(f"{server}/train?model=topics")
    upload(page, write_graph(replace(graph, classes=("0", "1", "2")), tmp_path / "up", ";"))
    expect(page.get_by_text("90 nodes")).to_be_visible()
    page.get_by_text("Name them (optional)").click()
    page.get_by_label("Class 0").fill("Sky")
    name_and_train(page, "uploaded")
    page.reload()
    expect(page).to_have_url(re.compile("model=uploaded"))
    expect(page.locator(".probabilities")).to_contain_text("Sky")


def test_cancelling_saves_nothing_and_others_browse_meanwhile(
    server, open_page, graph, gcb_home, tmp_path
):
    page = open_page(f"{server}/train?model=topics")
    slow = replace(graph, texts=[f"{text} " * 1500 for text in graph.texts])
    upload(page, write_graph(slow, tmp_path / "up"))
    name_and_train(page, "cancelled")
    expect(page.get_by_text("Embedding texts")).to_be_visible()
    expect(open_page(f"{server}/?model=topics").locator(".verdict")).to_be_visible()
    button(page, "Cancel", exact=True).click()
    expect(button(page, "Train", exact=True)).to_be_enabled()
    assert not (gcb_home / "models" / "cancelled.gcb").exists()


def test_a_graph_without_labels_needs_classes_but_can_be_predicted(
    server, open_page, graph, tmp_path
):
    unlabelled = write_graph(replace(graph, labels=np.full(len(graph), -1)), tmp_path / "up")
    page = open_page(f"{server}/train?model=topics")
    upload(page, unlabelled)
    expect(page.get_by_text("No node has a label")).to_be_visible()
    go_to(page, "Predict")
    expect(page.get_by_text("Classify new nodes")).to_be_visible()
    upload(page, unlabelled)
    button(page, "Classify them").click()
    with page.expect_download() as download:
        button(page, "Download these predictions").click()
    assert len(download.value.path().read_text().splitlines()) == 1 + len(graph)


@pytest.mark.parametrize("option", ["all labels", "a class's name"])
def test_an_llm_gets_only_what_was_announced_and_agreed(
    llm_app, open_page, graph, tmp_path, option
):
    llm, address = llm_app
    folder = write_graph(replace(graph, classes=("0", "1", "2")), tmp_path / "up")
    gcb.train(gcb.read_graph(folder), concepts=6, llm="tiny")
    llm.requests.clear()
    page = open_page(address)
    ask_an_llm(page, folder)
    expect(page.get_by_text("nothing will be sent")).to_be_visible()
    if option == "all labels":
        page.get_by_text("Learn from all labels").click()
    else:
        page.get_by_text("Name them (optional)").click()
        page.get_by_label("Class 0").fill("Sky")
        page.keyboard.press("Enter")
    estimate = page.get_by_text("will go to tiny at 127.0.0.1")
    expect(estimate).to_be_visible()
    expect(button(page, "Train", exact=True)).to_be_disabled()
    assert not llm.requests
    assert KEY not in page.content()
    announced = int(estimate.inner_text().split()[0])
    page.get_by_text("Send these texts").click()
    name_and_train(page, "asked")
    expect(page).to_have_url(re.compile("model=asked"))
    assert len(llm.requests) == announced


def test_consent_ends_when_the_data_or_the_plan_changes(llm_app, open_page, graph, tmp_path):
    page = open_page(llm_app[1])
    ask_an_llm(page, write_graph(graph, tmp_path / "up"))
    for change in (
        lambda: pick(page, "Title", "none"),
        page.get_by_text("Learn from all labels").click,
        lambda: page.get_by_role("textbox", name="The LLM's name").press_sequentially("er\n"),
    ):
        page.get_by_text("Send these texts").click()
        expect(button(page, "Train", exact=True)).to_be_enabled()
        change()
        expect(button(page, "Train", exact=True)).to_be_disabled()
        expect(page.get_by_label("Send these texts")).not_to_be_checked()


def test_two_runs_with_one_name_are_both_kept(llm_app, open_page, graph, tmp_path):
    llm, address = llm_app
    both_started = threading.Event()
    llm.reply = lambda request: both_started.wait(120) and sensible(request)
    pages = [open_page(address), open_page(address)]
    for page in pages:
        ask_an_llm(page, write_graph(graph, tmp_path / "up"))
        page.get_by_text("Send these texts").click()
        name_and_train(page, "twin")
    both_started.set()
    for page in pages:
        expect(page).to_have_url(re.compile("model=twin"))
    assert {path.stem for path in (tmp_path / "home" / "models").iterdir()} == {"twin", "twin 2"}
    assert sum(bool(re.search(r"model=twin(\+|%20)2", page.url)) for page in pages) == 1


def test_a_column_that_no_menu_shows_is_not_read(server, open_page, graph, gcb_home, tmp_path):
    folder = write_graph(graph, tmp_path / "up")
    nodes = pd.read_csv(folder / "nodes.csv").rename(columns={"title": "summary"})
    # "summary" is taken for the text, and would be taken for the title once it is free.
    nodes.rename(columns={"text": "story"}).to_csv(folder / "nodes.csv", index=False)
    page = open_page(f"{server}/train?model=topics")
    upload(page, folder)
    understood = page.get_by_role("region", name="as they were understood")
    expect(understood.locator("td").nth(1)).to_have_text(graph.titles[0])
    pick(page, "Text", "story")
    expect(understood.locator("th")).to_have_text(["Id", "Text", "Label"])
    expect(understood.locator("td").nth(1)).to_contain_text(graph.texts[0][:40])
    expect(page.get_by_text("Columns not used: 'summary'")).to_be_visible()
    name_and_train(page, "as shown")
    expect(page).to_have_url(re.compile("model=as"))
    assert not any(gcb.load(gcb_home / "models" / "as shown.gcb").graph.titles)


def test_a_workbook_gets_a_sheet_menu_and_labels_can_be_read_whole(
    server, open_page, graph, tmp_path
):
    (tmp_path / "up").mkdir()
    labels = [("a; b", "a", "b")[label] for label in graph.labels]
    table = pd.DataFrame({"id": graph.ids, "text": graph.texts, "label": labels})
    with pd.ExcelWriter(tmp_path / "up" / "book.xlsx") as book:
        table.to_excel(book, sheet_name="spring", index=False)
        table[:60].to_excel(book, sheet_name="autumn", index=False)
    page = open_page(f"{server}/train?model=topics")
    upload(page, tmp_path / "up")
    pick(page, "Sheet", "autumn")
    expect(page.get_by_text("60 nodes")).to_be_visible()
    pick(page, "A label such as “a; b” is", "one class")
    expect(page.get_by_text("in 3 classes")).to_be_visible()


def test_mask_columns_show_in_the_split_menu(server, open_page, graph, tmp_path):
    folder = write_graph(graph, tmp_path / "up")
    is_test = np.arange(len(graph)) % 5 == 0
    nodes = pd.read_csv(folder / "nodes.csv").assign(train_mask=~is_test, test_mask=is_test)
    nodes.to_csv(folder / "nodes.csv", index=False)
    page = open_page(f"{server}/train?model=topics")
    upload(page, folder)
    expect(page.get_by_text("The given split has")).to_be_visible()
    expect(page.get_by_role("combobox", name="Split")).to_have_value("masks: train_mask, test_mask")
    pick(page, "Split", "none")
    expect(page.get_by_text("The given split has")).to_have_count(0)


def test_a_corrected_table_replaces_the_one_of_the_same_name(server, open_page, graph, tmp_path):
    page = open_page(f"{server}/train?model=topics")
    upload(page, write_graph(graph, tmp_path / "up"))
    expect(page.get_by_text("90 nodes")).to_be_visible()
    corrected = write_graph(graph, tmp_path / "corrected") / "nodes.csv"
    with corrected.open("a") as file:
        file.write("extra,One more,A late note on comets,\n")
    page.locator("input[type=file]").set_input_files(corrected)
    expect(page.get_by_text("the last upload replaces")).to_be_visible()
    expect(page.get_by_text(f"91 nodes and {len(graph.edges)} ")).to_be_visible()


def test_a_typed_list_gives_the_concepts(server, open_page, graph, gcb_home, tmp_path):
    page = open_page(f"{server}/train?model=topics")
    upload(page, write_graph(graph, tmp_path / "up"))
    page.get_by_text("My own list").click()
    page.get_by_label("Phrases, one a line").fill("- galaxies\n\n- soup\n- tennis\n")
    page.keyboard.press("Control+Enter")
    name_and_train(page, "listed")
    expect(page).to_have_url(re.compile("model=listed"))
    trained = gcb.load(gcb_home / "models" / "listed.gcb")
    assert (set(trained.concepts), trained.graph.name) == (
        {"galaxies", "soup", "tennis"},
        "my graph",
    )


def test_models_download_and_upload_as_one_file(server, open_page, tmp_path):
    page = open_page(f"{server}/models?model=topics")
    with page.expect_download() as download:
        button(page, "Download the model").click()
    download.value.save_as(tmp_path / "topics.gcb")
    (tmp_path / "bad.gcb").write_text("not a model")
    page.locator("input[type=file]").last.set_input_files(tmp_path / "bad.gcb")
    expect(page.get_by_role("alert")).to_contain_text("bad.gcb is damaged")
    page.locator("input[type=file]").last.set_input_files(tmp_path / "topics.gcb")
    expect(page.get_by_text("saved here as “topics 2”")).to_be_visible()


def test_a_public_server_allows_edits_but_no_writing_and_no_other_model(
    server, open_page, model_file
):
    with serving([*GCB, "app", model_file, "--public-host", "gcb.example"]) as public:
        page = open_page(f"{public.address}/concepts?model=demo")
        expect(page.get_by_text("no model named “demo”")).to_be_visible()
        button(page, "Remove").click()
        button(page, "Save as").click()
        expect(page.locator("#save")).to_contain_text("read-only")
        page.keyboard.press("Escape")
        for title in ("Train", "Models"):
            go_to(page, title)
            expect(page.get_by_text("This server is read-only, so")).to_be_visible()
            expect(page.locator("input[type=file]")).to_have_count(0)


@pytest.mark.parametrize(
    ("address", "writable"),
    [("127.0.0.1", True), ("localhost", True), ("::1", True), ("0.0.0.0", False), (None, False)],
)
def test_only_loopback_is_writable_by_default(monkeypatch, model, address, writable):
    monkeypatch.setattr("streamlit.get_option", {"server.address": address}.get)
    assert settings.may_write() == settings.may_name_files() == writable
    if not writable:
        with pytest.raises(ModelError, match="read-only"):
            saved_models.save(model, "refused")


@pytest.mark.parametrize("writing", ["on", "off"])
def test_no_file_can_be_named_on_a_shared_server(monkeypatch, writing):
    def form():
        from gcb.ui.graph_form import ask_for_graph

        ask_for_graph("train", ready=True)

    monkeypatch.setenv(settings.WRITING_VARIABLE, writing)  # as --public-host does, on loopback
    monkeypatch.setattr(settings, "is_loopback", lambda _: True)
    shown = AppTest.from_function(form).run(timeout=60)
    assert shown.radio[0].options == ["Upload files", "A ready data set"]


@pytest.mark.parametrize("name", ["../up", "a/b", "a\\b", "", ".hidden", "nul", "x.gcb", "c:d"])
def test_a_name_is_never_a_path(name):
    with pytest.raises(ModelError, match="cannot be a model's name"):
        saved_models.free_path(name)
