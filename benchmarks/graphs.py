"""The single-label graphs that quality is measured on."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import DATA
from gcb import Columns, Graph, read_graph

GRAPHS = (
    "cora", "citeseer", "demo", "debian", "wikispeedia", "goodreads", "banking77", "arxiv_cs",
    "wikispeedia-titles", "goodreads-titles",
)  # fmt: skip
# The largest that name a subject, as "utils" and "doc" do not.
_DEBIAN_SECTIONS = (
    "games", "net", "text", "sound", "admin", "science", "devel", "graphics", "mail", "web", "math",
    "editors", "lisp",
)  # fmt: skip


def graph_named(name: str) -> Graph:
    """One of `GRAPHS`, or any graph that GCB reads."""
    if name.endswith("-titles"):
        whole = graph_named(name.removesuffix("-titles"))
        return replace(whole, texts=[""] * len(whole), name=name)
    if name != "debian":
        return read_graph(DATA / name if (DATA / name).is_dir() else name)
    whole = read_graph(DATA / name, columns=Columns(label="section", keywords="works_with"))
    classes = tuple(sorted(_DEBIAN_SECTIONS))
    number = {section: at for at, section in enumerate(classes)}
    labels = np.array([number.get(whole.label(row) or "", -1) for row in range(len(whole))])
    return replace(whole, labels=labels, classes=classes).subgraph(np.flatnonzero(labels >= 0))


def write_csv(graph: Graph, folder: Path) -> None:
    """As nodes.csv and edges.csv."""
    labels = [graph.label(row) for row in range(len(graph))]
    nodes = {"id": graph.ids, "title": graph.titles, "text": graph.texts, "label": labels}
    pd.DataFrame(nodes).to_csv(folder / "nodes.csv", index=False)
    edges = pd.DataFrame(np.array(graph.ids, object)[graph.edges], columns=["source", "target"])
    edges.to_csv(folder / "edges.csv", index=False)
