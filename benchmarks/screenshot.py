"""Remakes the README's picture from the demo: python -m benchmarks.screenshot"""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import GCB
from benchmarks.serving import chromium, serving, visit


def main() -> None:
    with (
        TemporaryDirectory() as home,
        chromium() as browser,
        serving([*GCB, "app"], {"GCB_HOME": home}) as server,
    ):
        page = visit(browser, server.address, (1440, 810))
        page.locator(".verdict .phrase").first.click()
        page.locator(".evidence").wait_for()
        page.mouse.move(0, 0)
        page.wait_for_timeout(2000)  # Plotly redraws after the text
        page.screenshot(path=Path(__file__).parents[1] / "docs" / "explore.png")


if __name__ == "__main__":
    main()
