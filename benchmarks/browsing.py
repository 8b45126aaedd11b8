"""Clicks in a real browser, timed inside the page from the click to the frame that shows it."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Browser, Locator, Page

import gcb
from benchmarks import GCB
from benchmarks.library import sample_nodes
from benchmarks.serving import Server, serving, visit
from benchmarks.timing import PEERS, Cost, peak_memory, report

_REPEATS = 15
_UNTIL_CHANGED = """(target, [watched, typed]) => new Promise((resolve, reject) => {
  setTimeout(() => reject(new Error(`${watched[0]} did not change`)), 60000);
  const state = () => document.querySelector(watched[0])?.[watched[1]]
    ?? document.querySelector(watched[0])?.getAttribute(watched[1]);
  const before = state(), start = performance.now();
  const observer = new MutationObserver(() => {
    if (state() === before || state() === undefined) return;
    observer.disconnect();
    requestAnimationFrame(() => resolve((performance.now() - start) / 1000));
  });
  const changes = {subtree: true, childList: true, attributes: true, characterData: true};
  observer.observe(document.body, changes);
  if (typed === null) return target.click();
  target.value = typed;
  target.dispatchEvent(new Event("input", {bubbles: true}));
})"""
_SWITCH, _NODE = ("[role=switch]", "aria-checked"), ("[data-figure=ego]", "data-shows")
_RESULTS, _TABLE = ("[data-slot=results]", "innerHTML"), ("[data-slot=table]", "innerHTML")


def _timed(target: Locator, watched: tuple[str, str], typed: str | None = None) -> float:
    target.page.wait_for_timeout(150)
    return float(target.evaluate(_UNTIL_CHANGED, [list(watched), typed]))


@contextmanager
def _opened(
    browser: Browser, command: list[str | Path], ready: str, variables: dict[str, str]
) -> Iterator[tuple[Server, Page, Cost]]:
    start = time.perf_counter()
    flag = "--server.port" if "streamlit" in command else "--port"
    with serving(command, variables, port_flag=flag, folder=PEERS) as server:
        page = visit(browser, server.address)
        # A locator would look only every half second.
        page.wait_for_function(
            "q => document.querySelector(q)", arg=ready, polling=20, timeout=600_000
        )
        yield server, page, Cost(time.perf_counter() - start, peak_memory(server.pid))
        page.context.close()


def _streamlit(script: str) -> list[str | Path]:
    """With Streamlit's defaults, but on loopback and without usage statistics."""
    private = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    return [sys.executable, "-m", "streamlit", "run", PEERS / script, *private]


def _go(page: Page, node: str) -> float:
    page.get_by_label("Find a node").fill(node)
    found = page.locator(".results button", has=page.get_by_text(node, exact=True))
    return _timed(found.first, _NODE)


def time_browsing(browser: Browser, path: Path, *, with_peers: bool) -> None:
    model = gcb.load(path)
    graph, nodes, name = model.graph, sample_nodes(model, _REPEATS), path.stem
    hub = graph.ids[graph.degrees.argmax()]
    # Going to the node that is on the page already would change nothing.
    nodes = [node for node in nodes if node not in (hub, *(case.node for case in model.cases))]
    queries = [" ".join(graph.documents[graph.row(node)].split()[:3]) for node in nodes]
    del model, graph

    peers: dict[str, Cost] = {}
    if with_peers:
        with _opened(browser, _streamlit("import_page.py"), ".stMarkdown", {}) as (_, _, start):
            peers["start"] = start
        variables = {"GCB_MODEL": str(path), "NODES": "\n".join(nodes)}
        with _opened(browser, _streamlit("plain_page.py"), "#drawn", variables) as (
            server,
            page,
            _,
        ):
            controls = {"switch": "[data-testid=stCheckbox] input", "node": ".stButton button"}
            for what, control in controls.items():
                target = page.locator(control).first
                seconds = median(_timed(target, ("#drawn", "textContent")) for _ in nodes)
                peers[what] = Cost(seconds, peak_memory(server.pid))

    with _opened(browser, [*GCB, "app", path], ".verdict", {}) as (server, page, start):

        def show(what: str, seconds: list[float], peer: str = "") -> None:
            report(what, name, Cost(median(seconds), peak_memory(server.pid)), peers.get(peer))

        report("`gcb app MODEL` to first explanation", name, start, peers.get("start"))
        page.locator("[data-shows]").wait_for()
        switch, search = page.get_by_role("switch").first, page.get_by_label("Find a node")
        show("switch a concept", [_timed(switch, _SWITCH) for _ in nodes], "switch")
        show("search, with its 60 ms typing pause", [_timed(search, _RESULTS, q) for q in queries])
        show("go to another node, everything drawn", [_go(page, node) for node in nodes], "node")
        show("go to the largest hub", [_go(page, hub)])
        show("switch a concept on the hub", [_timed(switch, _SWITCH) for _ in nodes])
        links, evidence = page.locator(".concept .link"), ("[data-slot=concepts]", "innerHTML")
        show("select a concept on the hub", [_timed(links.nth(n), evidence) for n in range(2)])
        page.get_by_role("link", name="Overview").click()
        page.locator(".matrix").wait_for()
        page.locator(".busy").wait_for(state="detached", timeout=600_000)
        cells = page.locator(".matrix button")
        show("list a confusion cell's nodes", [_timed(cells.nth(n), _TABLE) for n in range(10)])


def time_pages(browser: Browser, path: Path) -> None:
    """From the click on a page's link until its content shows, on a visitor's first visit."""
    shows = {
        "Concepts": "[data-slot=list] button",
        "Overview": ".matrix",
        "Label": "[data-slot=body] *",
        "Models": ".gcb .models",
        "Predict": "input[type=file]",
    }
    with _opened(browser, [*GCB, "app", path], ".verdict", {}) as (server, page, start):
        report("`gcb app MODEL` to first explanation", path.stem, start)
        for name, content in shows.items():
            page.wait_for_timeout(1000)
            begun = time.perf_counter()
            page.get_by_role("link", name=name, exact=True).first.click()
            page.wait_for_function("q => document.querySelector(q)", arg=content, polling=20)
            cost = Cost(time.perf_counter() - begun, peak_memory(server.pid))
            report(f"open {name}", path.stem, cost)


def time_labelling(browser: Browser, path: Path) -> None:
    """Answers in quick succession, so that refits run behind them."""
    with _opened(browser, [*GCB, "app", path], ".verdict", {}) as (_, page, _):
        page.locator("[data-shows]").wait_for()
        switch = page.get_by_role("switch").first
        peer = Cost(median(_timed(switch, _SWITCH) for _ in range(_REPEATS)))
        page.get_by_role("link", name="Label").click()
        accept, node = page.locator(".accept"), (".question", "data-node")
        ours = Cost(median(_timed(accept, node) for _ in range(_REPEATS)))
    report("answer to next node, against a concept switch", path.stem, ours, peer)


def try_load(browser: Browser, path: Path, sessions: int = 20, clicks: int = 2000) -> None:
    """Visitors each make an edit of their own, then all click at once."""
    model = gcb.load(path)
    nodes = sample_nodes(model, clicks // 2)
    with serving([*GCB, "app", path]) as server:

        def memory() -> str:
            return f"{psutil.Process(server.pid).memory_info().rss / 2**20:,.0f} MiB"

        pages, sizes = [], []
        for number in range(sessions):
            page = visit(browser, f"{server.address}/concepts")
            page.get_by_label("A phrase of your own").fill(model.concepts[number])
            page.keyboard.press("Enter")
            page.get_by_label(f"Gate of {model.concepts[number]}", exact=True).fill("0.5")
            page.get_by_role("button", name="History (1)").wait_for()
            page.get_by_role("link", name="Explore").click()
            page.locator("[data-shows]").wait_for()
            pages.append(page)
            sizes += [f"{number + 1} sessions {memory()}"] * (number in (0, sessions - 1))
        errors = 0
        for done in range(0, clicks, sessions):
            for number, page in enumerate(pages):
                step = (
                    ["toggle", model.concepts[0]]
                    if done // sessions % 2
                    else ["go", nodes[done // 2 + number]]
                )
                page.locator(".gcb:has(.explore)").evaluate("(root, act) => root.send(act)", step)
            for page in pages:
                page.locator("[aria-busy].gcb").wait_for(state="detached")
                errors += page.get_by_role("alert").count()
            if (done + sessions) % (clicks // 4) == 0:
                sizes.append(f"{done + sessions:,} clicks {memory()}")
        private = 0
        for number, page in enumerate(pages):
            page.get_by_role("link", name="Concepts").click()
            page.get_by_role("button", name="History (1)").wait_for()
            private += f"“{model.concepts[number]}”" in page.locator(".said strong").inner_text()
            page.context.close()
    print(
        f"\nLoad on {path.stem}: {errors} errors; {private} of {sessions} saw only their own edit."
    )
    print(f"Server memory: {', '.join(sizes)}.")
