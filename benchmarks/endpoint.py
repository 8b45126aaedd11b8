"""`gcb serve` against the usual endpoint, on loopback: python -m benchmarks.endpoint

Each request holds one row that neither server learned from, and neither keeps a cache. GCB's
answers include reasons. `--soak 10000` sends that many to GCB alone, and watches its memory.
"""

import json
import sys
import time
from argparse import ArgumentParser
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import psutil
from sklearn.linear_model import LogisticRegression

import gcb
from benchmarks import GCB
from benchmarks.later_rows import model_and_later_rows
from benchmarks.serving import Server, serving
from benchmarks.timing import PEERS
from gcb.graph.graph import Graph, Part

CLIENTS = (1, 16)
_WARM_UP, _SOAK_STEPS = 32, 10


def bodies_of(later: Graph, *, links: bool) -> list[bytes]:
    """One request for each row."""
    nodes = [
        {"id": node, "title": title, "text": text}
        | (
            {"links": [other for at, other, *_ in later.outside_links if at == row]}
            if links
            else {}
        )
        for row, (node, title, text) in enumerate(
            zip(later.ids, later.titles, later.texts, strict=True)
        )
    ]
    return [json.dumps({"nodes": [node]}).encode() for node in nodes]


def send(server: Server, bodies: Sequence[bytes], count: int, clients: int) -> float:
    """Requests a second, over `count` of them. Any answer but 200 is an error."""

    def client(number: int) -> None:
        address = server.address.removeprefix("http://")
        with closing(HTTPConnection(address, timeout=120)) as connection:
            for at in range(number, count, clients):
                headers = {"Content-Type": "application/json"}
                connection.request("POST", "/predict", bodies[at % len(bodies)], headers)
                response = connection.getresponse()
                content = response.read()
                if response.status != 200:
                    raise RuntimeError(f"request {at} gave {response.status}: {content!r}")

    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(client, range(clients)))
    return count / (time.perf_counter() - start)


def compare(name: str, folder: Path, requests: int) -> None:
    model, later = model_and_later_rows(name, requests)
    model.save(folder / "model.gcb", overwrite=True)
    joblib.dump(_logistic_regression(model), folder / "peer.joblib")
    plain, linked = (bodies_of(later, links=links) for links in (False, True))
    with serving([sys.executable, PEERS / "endpoint.py", folder / "peer.joblib"]) as server:
        peer = _rates(server, plain, requests)
    cases = {name: plain} | ({f"{name}, with links": linked} if later.outside_links else {})
    with serving([*GCB, "serve", folder / "model.gcb"]) as server:
        for case, bodies in cases.items():
            rates = zip(CLIENTS, _rates(server, bodies, requests), peer, strict=True)
            for clients, ours, theirs in rates:
                print(f"| {case} | {clients} | {ours:.0f} | {theirs:.0f} | {ours / theirs:.1f}× |")


def soak(name: str, folder: Path, requests: int) -> None:
    model, later = model_and_later_rows(name, requests)
    model.save(folder / "model.gcb", overwrite=True)
    bodies, step = bodies_of(later, links=True), -(-requests // _SOAK_STEPS)
    print("| requests without an error | memory |\n|---|---|")
    with serving([*GCB, "serve", folder / "model.gcb"]) as server:
        for done in range(0, requests, step):
            start = done % len(bodies)
            send(server, bodies[start:] + bodies[:start], step, max(CLIENTS))
            memory = psutil.Process(server.pid).memory_info().rss
            print(f"| {done + step:,} | {memory / 2**20:.0f} MiB |", flush=True)


def _rates(server: Server, bodies: list[bytes], requests: int) -> list[float]:
    send(server, bodies, _WARM_UP, max(CLIENTS))
    return [send(server, bodies, requests, clients) for clients in CLIENTS]


def _logistic_regression(model: gcb.Model) -> LogisticRegression:
    """On GCB's int8 vectors, which saves the set-up a minute and changes no request's work."""
    rows = model.graph.labelled_rows(Part.TRAIN)
    features = model.classified.embedded.features[rows].astype("float32")
    return LogisticRegression().fit(features, [model.graph.label(row) for row in rows])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", help="by default banking77 and cora")
    parser.add_argument("--requests", type=int, default=240, help="for each figure")
    parser.add_argument("--soak", type=int, metavar="N", help="on the first graph")
    options = parser.parse_args()
    graphs = options.graphs or ["banking77", "cora"]
    with TemporaryDirectory() as folder:
        if options.soak:
            soak(graphs[0], Path(folder), options.soak)
            return
        print("| rows | clients | GCB, requests a second | peer | ratio |\n|---|---|---|---|---|")
        for name in graphs:
            compare(name, Path(folder), options.requests)


if __name__ == "__main__":
    main()
