import re

from playwright.sync_api import expect

from tests.samples import write_graph
from tests.ui.actions import button, go_to


def test_models_are_listed_renamed_and_deleted(server, open_page, model, gcb_home):
    folder = gcb_home / "models"
    model.save(folder / "first try.gcb")
    (folder / "torn.gcb").write_text("not a model")
    page = open_page(f"{server}/concepts?model=first try")
    button(page, "Remove").click()
    go_to(page, "Models")
    row = page.locator(".models li.open")
    scores = [f"{model.scores[part].f1:.1f}" for part in ("validation", "test")]
    expect(row.locator(".stat strong")).to_have_text(scores)
    expect(row).to_contain_text("too few to tell")
    expect(row.locator("time")).to_contain_text(re.compile(r"\d{4}, \d\d:\d\d"))
    expect(page.locator(".models li", has_text="torn")).to_contain_text("damaged")

    button(page, "Rename first try").click()
    row.get_by_label("New name").fill("topics")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("named 'topics' already")
    row.get_by_label("New name").fill("second try")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("model=second"))
    expect(row).to_contain_text("second try")
    expect(page.get_by_text("1 unsaved edit")).to_be_visible()

    for name in ("torn", "second try"):
        button(page, f"Delete {name}").click()
        button(page, "Delete for good").click()
        expect(page.locator(".toast")).to_contain_text(f"“{name}” is deleted")
    expect(row).to_have_count(1)
    assert not [*folder.glob("* try.gcb"), *folder.glob("torn.gcb")]


def test_the_end_of_a_training_run_shows_on_another_page(
    server, open_page, graph, gcb_home, tmp_path
):
    page = open_page(f"{server}/train?model=topics")
    files = sorted(write_graph(graph, tmp_path / "up").iterdir())
    page.locator("input[type=file]").first.set_input_files(files)
    page.get_by_label("Name of the model").fill("elsewhere")
    page.keyboard.press("Enter")
    button(page, "Train", exact=True).click()
    expect(button(page, "Cancel", exact=True)).to_be_visible()
    go_to(page, "Concepts")
    page.get_by_label("A phrase of your own").fill("half typed")
    expect(page.get_by_text("“elsewhere” is trained and saved")).to_be_visible()
    expect(page.get_by_label("A phrase of your own")).to_have_value("half typed")
    button(page, "Open it").click()
    expect(page).to_have_url(re.compile("model=elsewhere"))
    expect(button(page, "Open it")).to_have_count(0)


def test_a_failed_run_shows_on_another_page(server, open_page, graph, gcb_home, tmp_path):
    page = open_page(f"{server}/train?model=topics")
    page.get_by_text("Name a file on this computer").click()
    page.get_by_label("File or folder of nodes").fill(str(write_graph(graph, tmp_path)))
    page.keyboard.press("Enter")
    page.get_by_text("My own list").click()
    page.get_by_label("Phrases, one a line").fill("...")  # no word, which only the run finds out
    page.keyboard.press("Control+Enter")
    page.get_by_label("Name of the model").fill("doomed")
    page.keyboard.press("Enter")
    button(page, "Train", exact=True).click()
    expect(page.locator(".st-key-progress")).to_be_visible()
    go_to(page, "Concepts")
    expect(page.get_by_role("alert")).to_contain_text("Training “doomed” failed. No candidate")
    button(page, "Dismiss").click()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert not (gcb_home / "models" / "doomed.gcb").exists()
