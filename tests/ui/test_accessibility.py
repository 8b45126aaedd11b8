import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PAGES = {
    "?model=demo": "[data-shows]",
    "overview?model=topics": "[data-shows]",
    "concepts?model=topics": ".phrases",
    "leakage?model=topics": "[data-shows]",
    "train?model=topics": "[data-testid=stRadio]",
    "models?model=topics": ".listing",
}


@pytest.mark.parametrize("dark", [False, True])
@pytest.mark.parametrize("address", PAGES)
def test_axe_finds_nothing_in_what_we_draw(server, open_page, address, dark):
    page = open_page(f"{server}/{address}", dark=dark)
    expect(page.locator(PAGES[address]).first).to_be_visible()
    if address.startswith("?"):
        page.locator(".concept .link").first.click()
        expect(page.locator(".evidence")).to_be_visible()
    elif address.startswith("train"):
        page.get_by_text("A ready data set").click()
        expect(page.get_by_text("Data report")).to_be_visible()
    # Landmarks belong to Streamlit's frame.
    found = Axe().run(page, ".gcb", {"rules": {"region": {"enabled": False}}})
    assert found.violations_count == 0, found.generate_report()


@pytest.mark.parametrize(
    ("address", "controls"),
    [
        ("?model=topics", ["Read them", "Add words"]),
        ("concepts?model=topics", ["Rename…", "Merge…", "Split…"]),
        ("overview?model=demo", ["What tells them apart?"]),
    ],
)
def test_axe_finds_nothing_in_the_dialogs(server, open_page, address, controls):
    page = open_page(f"{server}/{address}")
    for control in controls:
        page.get_by_role("button", name=control).click()
        expect(page.locator("#dialog")).to_be_visible()
        found = Axe().run(page, "#dialog", {"rules": {"region": {"enabled": False}}})
        assert found.violations_count == 0, found.generate_report()
        page.keyboard.press("Escape")
        expect(page.get_by_role("button", name=control)).to_be_focused()
