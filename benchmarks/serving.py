"""A real server on loopback and a real browser, for benchmarks, screenshots and tests."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

LAPTOP = (1366, 768)


@dataclass(frozen=True)
class Server:
    address: str
    pid: int


@contextmanager
def serving(
    command: Sequence[str | Path],
    environment: Mapping[str, str] | None = None,
    *,
    port_flag: str = "--port",
    folder: Path | None = None,
) -> Iterator[Server]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    variables = {**os.environ, "STREAMLIT_SERVER_HEADLESS": "true", **(environment or {})}
    arguments = [*command, port_flag, str(port)]
    process = subprocess.Popen(arguments, env=variables, cwd=folder, stdout=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + 300
        while not _is_listening(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{arguments} did not start")
            time.sleep(0.02)
        yield Server(f"http://127.0.0.1:{port}", process.pid)
    finally:
        process.kill()
        process.wait()


def _is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium() -> Iterator[Browser]:
    """The one on PATH, or else Playwright's own."""
    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    with sync_playwright() as playwright:
        path = next(filter(None, found), None)
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


def visit(
    browser: Browser,
    address: str,
    size: tuple[int, int] = LAPTOP,
    *,
    dark: bool = False,
    touch: bool = False,
) -> Page:
    """As a new visitor, with no cookies."""
    context = browser.new_context(
        viewport={"width": size[0], "height": size[1]},
        color_scheme="dark" if dark else "light",
        has_touch=touch,
    )
    context.set_default_timeout(120_000)
    page = context.new_page()
    page.goto(address, wait_until="commit")
    return page
