"""Checks of a whole page: its layout on each screen, and axe, in light and in dark."""

from pathlib import Path

from axe_playwright_python.sync_playwright import Axe

SIZES = [(390, 844), (900, 700), (1024, 768), (1920, 1080)]
FAULTS = Path(__file__).with_name("layout_faults.js").read_text()
_HAS_SCHEME = """scheme => [...document.querySelectorAll(".stApp")]
  .every(app => getComputedStyle(app).colorScheme === scheme)"""


def schemes(page):
    """Puts the page in each, and leaves it in light."""
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        page.wait_for_function(_HAS_SCHEME, arg=scheme)
        yield scheme


def faults_now(page):
    # Streamlit moves its navigation, and Plotly redraws, some frames after a change of size.
    for _ in range(20):
        page.wait_for_timeout(150)
        if not (seen := page.evaluate(FAULTS)):
            break
    return seen


def faults(page):
    found = {}
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        for scheme in schemes(page):
            if seen := faults_now(page):
                found[width, scheme] = seen[:8]
    return found


def expect_accessible(page, part=".gcb"):
    # Landmarks belong to Streamlit's frame.
    found = Axe().run(page, part, {"rules": {"region": {"enabled": False}}})
    assert found.violations_count == 0, found.generate_report()


def expect_usable(page):
    for _ in schemes(page):
        expect_accessible(page)
    assert faults(page) == {}
