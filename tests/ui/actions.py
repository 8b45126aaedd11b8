from playwright.sync_api import expect


def button(page, name, **options):
    return page.get_by_role("button", name=name, **options)


def go_to(page, title):
    page.get_by_role("link", name=title).click()
    expect(page).to_have_title(title)


def find(page, node):
    page.get_by_label("Find a node").fill(node)
    page.keyboard.press("Enter")
    expect_node(page, node)


def expect_node(page, node):
    expect(page.locator("[data-figure=ego]")).to_have_attribute("data-shows", node)


def expect_verdict(page, explanation):
    words = "".join(text for _, text in explanation.verdict.pieces())
    expect(page.locator(".verdict")).to_have_text(words)
