import re

import pytest
from playwright.sync_api import expect

from benchmarks import GCB
from benchmarks.serving import chromium, serving, visit

expect.set_options(timeout=90_000)


@pytest.fixture(scope="package")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="package")
def quoting_markup(markup_model):
    """Its first concept has quotes, with markup around them, and a phrase of markup."""
    concept = markup_model.concepts[0]
    return markup_model.add_phrase(concept, "black holes").add_phrase(concept, "<u>x</u> &amp; y")


@pytest.fixture(scope="package")
def server(gcb_home, demo_model, model, paper_model, quoting_markup):
    folder = gcb_home / "models"
    folder.mkdir(exist_ok=True)
    models = {"demo": demo_model, "topics": model, "paper": paper_model, "markup": quoting_markup}
    for name, each in models.items():
        each.save(folder / f"{name}.gcb", overwrite=True)
    with serving([*GCB, "app"]) as running:
        yield running.address


@pytest.fixture
def open_page(browser):
    """Opens an address as a new visitor. Script errors and outside requests fail the test."""
    pages, faults = [], []

    def open_(address, **options):
        page = visit(browser, "about:blank", **options)
        origin = "/".join(address.split("/")[:3])
        allowed = (re.sub(r"(?<=:)\d+$", "", origin), "data:", "blob:")  # a restart moves the port
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith(allowed) or faults.append(sent.url))
        page.goto(address)
        pages.append(page)
        return page

    yield open_
    for page in pages:
        page.context.close()
    assert not faults
