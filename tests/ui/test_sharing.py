from playwright.sync_api import expect

from tests.ui.actions import button, downloaded, expect_verdict, go_to


def test_a_link_to_a_long_text_opens_that_text(server, open_page, model):
    text = "Tennis rackets and gold medals in Zürich. " * 200
    page = open_page(f"{server}/?model=topics&node=n0")
    button(page, "Edit text").click()
    page.locator("#edit-text textarea").fill(text)
    button(page, "Classify this text").click()
    expect_verdict(page, model.explain("n0", text=text))
    button(page, "Share").click()
    link = page.locator("[data-address]").input_value()
    assert len(link) < 200
    other = open_page(link)
    expect_verdict(other, model.explain("n0", text=text))
    other.goto(f"{server}/?model=topics&view={'0' * 32}")
    expect(other.locator(".toast")).to_contain_text("text is not on this server")


def test_downloads_say_that_they_include_unsaved_edits(server, open_page):
    page = open_page(f"{server}/models?model=topics")
    name, content = downloaded(page, "Download all predictions")
    assert "unsaved" not in name + content
    go_to(page, "Concepts")
    button(page, "Remove").click()
    for title, label in {
        "Explore": "Export",
        "Overview": "Download the listed nodes",
        "Models": "Download all predictions",
    }.items():
        go_to(page, title)
        name, content = downloaded(page, label)
        assert "with unsaved edits" in name
        assert ("includes unsaved edits" if title == "Explore" else "unsaved_edits") in content
    assert downloaded(page, "Download the model")[0] == "topics with unsaved edits.gcb"
