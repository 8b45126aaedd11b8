import pytest
from playwright.sync_api import expect

from tests.ui.usability import expect_accessible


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
        expect_accessible(page, "#dialog")
        page.keyboard.press("Escape")
        expect(page.get_by_role("button", name=control)).to_be_focused()
