from dataclasses import replace

import pandas as pd
import pytest
from playwright.sync_api import expect

import gcb
from benchmarks import GCB
from benchmarks.serving import serving
from tests.labelling.simulation import labelled, several_topics, unlabelled
from tests.samples import topic_graph
from tests.ui.actions import button, downloaded, go_to, settled
from tests.ui.usability import expect_usable

TRUTH = topic_graph(per_class=70)


@pytest.fixture(scope="module")
def home(tmp_path_factory, markup_model, paper_model):
    home = tmp_path_factory.mktemp("labelling")
    (home / "models").mkdir()
    named = gcb.train(unlabelled(TRUTH), classes=TRUTH.classes, concepts=15)
    many = [*TRUTH.classes, *(f"Law of {year}" for year in range(1990, 1998))]
    sets = several_topics()
    tags = gcb.train(unlabelled(sets), classes=sets.classes, concepts=15)
    models = {
        "tags": gcb.train(unlabelled(sets), classes=many, concepts=15),
        "noisy-tags": labelled(tags, sets, 210).with_labels({"n1": ["Cooking", "Sport"], "n2": []}),
        "named": named,
        "noisy": labelled(named, TRUTH, 210).with_labels({"n1": "Sport", "n22": "Astronomy"}),
        "many": gcb.train(unlabelled(TRUTH), classes=many, concepts=15),
        "markup": markup_model.with_labels({markup_model.graph.ids[0]: None}),
        "paper": paper_model,
    }
    for name, model in models.items():
        model.save(home / "models" / f"{name}.gcb")
    return home


@pytest.fixture(scope="module")
def app(home):
    with serving([*GCB, "app"], {"GCB_HOME": str(home)}) as running:
        yield running.address


def shown(page):
    return page.locator(".question").get_attribute("data-node")


def press(page, key):
    """Returns the node that the key was about, once the next one shows."""
    node = shown(page)
    page.keyboard.press(key)
    expect(page.locator(".question")).not_to_have_attribute("data-node", node)
    return node


def expect_labels(page, count):
    expect(page.locator(".count")).to_have_text(f"{count:,} label{'s' * (count != 1)}")


def test_one_key_accepts_picks_skips_or_undoes(app, open_page, home):
    page = open_page(f"{app}/label?model=named")
    expect(page.locator(".question mark").first).to_be_visible()
    expect(page.locator(".status")).to_contain_text("too few to tell")
    suggested = page.locator(".accept bdi").inner_text()
    accepted, skipped, picked, undone = (press(page, key) for key in "as32")
    expect_labels(page, 3)
    press(page, "u")
    assert shown(page) == undone
    expect_labels(page, 2)
    table = downloaded(page, "Download the labels")[1]
    assert f"{accepted},{suggested},edited" in table
    assert f"{picked},Sport,edited" in table
    assert f"{skipped}," not in table

    button(page, "Save as…").click()
    page.get_by_label("Name of the new model").fill("sat")
    page.keyboard.press("Enter")
    expect(page.locator(".toast")).to_contain_text("Saved as “sat”")
    saved = gcb.load(home / "models" / "sat.gcb")
    assert [edit.action for edit in saved.history] == ["Labelled 2 nodes"]


def test_labels_outlive_a_killed_read_only_server(open_page, home, tmp_path):
    model = home / "models" / "named.gcb"
    command, variables = [*GCB, "app", model, "--writing", "off"], {"GCB_HOME": str(tmp_path)}
    before = model.read_bytes()
    with serving(command, variables) as first:
        page = open_page(f"{first.address}/label")
        for key in "123":
            press(page, key)
        page.goto("about:blank")
    with serving(command, variables) as second:
        page.goto(f"{second.address}/label")
        expect_labels(page, 3)
        expect_labels(open_page(f"{second.address}/label"), 0)
    assert model.read_bytes() == before


def test_one_of_many_classes_is_typed(app, open_page):
    page = open_page(f"{app}/label?model=many")
    expect(page.locator(".choices button")).to_have_count(9)
    page.keyboard.press("/")
    page.keyboard.type("sausages\n")
    expect(page.get_by_role("alert")).to_contain_text("no class 'sausages'")
    expect_labels(page, 0)
    page.get_by_label("Another class").fill("law of 1994")
    press(page, "Enter")
    expect(page.locator(".last")).to_have_text("Last: Law of 1994")
    press(page, "a")


def test_several_classes_are_ticked_by_key_or_search_and_none_may_apply(app, open_page):
    page = open_page(f"{app}/label?model=tags")
    ticked = page.locator(".choices [aria-pressed=true] bdi")
    expect(ticked.first).to_be_visible()
    suggested = page.locator(".accept bdi").inner_text()
    accepted, empty = press(page, "a"), press(page, "n")
    expect(page.locator(".last")).to_have_text("Last: no class")
    page.keyboard.press("/")
    page.keyboard.type("1997\n")
    expect(page.locator(".accept")).to_contain_text("Law of 1997")
    expected = {*ticked.all_inner_texts()} ^ {page.locator(".choices bdi").first.inner_text()}
    for key in "199":  # faster than the page answers
        page.keyboard.press(key)
    changed = press(page, "Enter")
    assert set(page.locator(".last bdi").inner_text().split("; ")) == expected
    press(page, "u")
    assert (shown(page), set(ticked.all_inner_texts())) == (changed, expected)
    page.reload()
    expect(page.locator(".count")).to_have_text("2 labelled nodes")
    table = downloaded(page, "Download the labels")[1]
    assert f"{accepted},{suggested},edited" in table
    assert f"{empty},,edited" in table


def test_a_wrong_label_among_several_is_removed_and_a_missing_one_added(app, open_page):
    page = open_page(f"{app}/label?model=noisy-tags")
    button(page, "Look for wrong labels").click()
    for title, action, now in (("1", "Remove Sport", "Cooking"), ("2", "Add Sport", "Sport")):
        suspect = page.locator(".suspects > li", has_text=f"Note {title} on")
        button(suspect, action).click()
        expect(suspect).to_contain_text(f"Now {now}")


def test_suspects_are_accepted_or_dismissed_and_the_curve_is_drawn(app, open_page):
    page = open_page(f"{app}/label?model=noisy")
    button(page, "Look for wrong labels").click()
    first, second = (page.locator(".suspects > li").nth(at) for at in (0, 1))
    expect(first).to_contain_text("Looks like Cooking because of “")
    button(first, "Change to").click()
    expect(first).to_contain_text("Now Cooking")
    button(second, "Keep the label").click()
    expect(second).to_contain_text("Kept")
    button(page, "Check again").click()
    expect(page.get_by_role("heading", name="No labels look wrong")).to_be_visible()
    button(page, "Progress").click()
    expect(page.locator("[data-figure=learning][data-shows]")).to_be_visible()


def test_classes_are_renamed_merged_and_added(app, open_page):
    page = open_page(f"{app}/label?model=named")
    button(page, "Classes").click()
    rows = page.locator(".listing .chip")
    page.get_by_label("Its new name").fill("Sport")
    button(page, "Rename").click()
    expect(page.get_by_role("alert")).to_contain_text("already has the class")
    page.get_by_label("Its new name").fill("Sky")
    button(page, "Rename").click()
    expect(rows).to_have_text(["Sky", "Cooking", "Sport"])
    button(page, "Merge").click()
    expect(rows).to_have_text(["Sky", "Sport"])
    page.get_by_label("Name of the new class").fill("Baking")
    button(page, "Add").click()
    expect(rows).to_have_text(["Sky", "Sport", "Baking"])
    button(page, "Undo").click()
    expect(rows).to_have_text(["Sky", "Sport"])


def test_a_model_without_labels_works_on_every_page_and_explore_labels_a_node(app, open_page):
    page = open_page(f"{app}/?model=named&node=n1")
    button(page, "Label…").click()
    page.get_by_label("Its class").select_option("Sport")
    button(page, "Set the label").click()
    expect(page.locator(".facts")).to_contain_text("Labelled Sport")
    for title, ready in {"Overview": ".listing", "Concepts": ".gate", "Label": ".question"}.items():
        go_to(page, title)
        expect(page.locator(ready).first).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)
    expect_labels(page, 1)
    go_to(page, "Leakage")
    expect(page.get_by_text("label more nodes first")).to_be_visible()


def test_markup_stays_text_and_the_papers_recipe_is_refused(app, open_page):
    page = open_page(f"{app}/label?model=markup")
    expect(page.locator(".question .title")).to_contain_text("<script>window.ran=1</script>")
    page.keyboard.press("1")
    expect(page.get_by_text("No node is left")).to_be_visible()
    assert page.evaluate("window.ran") is None
    page.goto(f"{app}/label?model=paper")
    expect(page.get_by_text("Only a model of the default recipe")).to_be_visible()


@pytest.mark.parametrize(
    ("model", "tab", "ready"),
    [
        ("many", "Queue", ".question"),
        ("tags", "Queue", ".question"),
        ("noisy", "Check labels", ".suspects"),
        ("noisy-tags", "Check labels", ".suspects"),
        ("noisy", "Classes", ".listing"),
        ("noisy", "Progress", "[data-shows]"),
    ],
)
def test_every_tab_fits_any_screen_and_passes_axe(app, open_page, model, tab, ready):
    page = open_page(f"{app}/label?model={model}")
    button(page, tab).click()
    expect(page.locator(ready)).to_be_visible()
    settled(page)
    expect_usable(page)


def test_a_phone_labels_by_touch(app, open_page):
    page = open_page(f"{app}/label?model=named", size=(390, 844), touch=True)
    for count, control in enumerate((".accept", ".choices button"), 1):
        expect(page.locator(control).last).to_be_in_viewport(ratio=1)
        page.locator(control).last.tap()
        expect_labels(page, count)


def test_concepts_are_gathered_into_classes_on_the_train_page(app, open_page, home, tmp_path):
    graph = replace(TRUTH, titles=[""] * len(TRUTH))
    pd.DataFrame({"id": graph.ids, "text": graph.texts}).to_csv(tmp_path / "notes.csv", index=False)
    page = open_page(f"{app}/train?model=named")
    page.locator("input[type=file]").set_input_files(tmp_path / "notes.csv")
    page.get_by_label("One class a line").fill("Sport")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("single class")
    page.get_by_text("Show me what the texts are about").click()
    for number, name, so_far in ((1, "One", "One."), (2, "Two", "One, Two."), (3, "one", "Two.")):
        page.get_by_label(f"Class of concept {number}", exact=True).fill(name)
        page.keyboard.press("Enter")
        expect(page.get_by_text("Classes so far")).to_contain_text(so_far)
    button(page, "Train", exact=True).click()
    expect(page).to_have_title("Explore")
    assert gcb.load(home / "models" / "notes.gcb").classes == ("One", "Two")
