from contextlib import contextmanager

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


def settled(page):
    """Wait until the server has answered every action."""
    expect(page.locator(".gcb[aria-busy]")).to_have_count(0)


def finish_background_work(page):
    """Fails when progress stops. How long the whole takes depends on the machine's load."""
    expect(page.locator("[data-shows]").first).to_be_visible()
    progress = "document.querySelector('.busy')?.textContent"
    while shown := page.evaluate(progress):
        page.wait_for_function(f"shown => {progress} !== shown", arg=shown)


@contextmanager
def slow_network(page):
    """What the page sends meanwhile reaches the server only afterwards, and all at once."""
    page.evaluate(
        """() => {
          const send = WebSocket.prototype.send, held = window.held = [];
          WebSocket.prototype.send = function (message) { held.push([this, message.slice()]); };
          window.release = () => {
            WebSocket.prototype.send = send;
            held.forEach(([socket, message]) => socket.send(message));
          };
        }"""
    )
    yield
    page.evaluate("release()")


def downloaded(page, label):
    """The name and the text of the file that a button gives."""
    with page.expect_download() as download:
        button(page, label).click()
    return download.value.suggested_filename, download.value.path().read_text(errors="replace")
